apiVersion: ethereum2.kotal.io/v1alpha1
kind: Validator
metadata:
  name: nimbus
  namespace: default
spec:
  client: nimbus
  network: hoodi
  image: statusim/nimbus-validator-client:multiarch-latest # Pin a version.
  command: [/home/user/nimbus_validator_client] # This image does not have the client on PATH.
  beaconEndpoints:
    - http://beacon:5052
  keystores:
    - secretName: nimbus-key
  feeRecipient: "0x1111111111111111111111111111111111111111" # Put your own address here.
  resources:
    cpu: 500m
    memory: 1Gi
    storage: 10Gi
