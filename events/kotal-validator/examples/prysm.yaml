apiVersion: ethereum2.kotal.io/v1alpha1
kind: Validator
metadata:
  name: prysm
  namespace: default
spec:
  client: prysm
  network: hoodi
  image: registry.example/prysm-validator:v7.1.6 # Put Prysm's own validator image here.
  command: [/validator] # It does not have the client on PATH.
  beaconEndpoints: # gRPC, so no scheme
    - beacon:4000
    - fallback-beacon:4000
  keystores:
    - secretName: prysm-key-1
    - secretName: prysm-key-2
  walletPasswordSecret: prysm-wallet
  feeRecipient: "0x1111111111111111111111111111111111111111" # Put your own address here.
  doppelgangerProtection: true
