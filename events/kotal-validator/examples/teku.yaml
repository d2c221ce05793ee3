apiVersion: ethereum2.kotal.io/v1alpha1
kind: Validator
metadata:
  name: teku
  namespace: default
spec:
  client: teku
  network: hoodi
  image: consensys/teku:latest # Pin a version.
  beaconEndpoints:
    - http://beacon:5051
  keystores:
    - secretName: teku-key
  feeRecipient: "0x1111111111111111111111111111111111111111" # Put your own address here.
