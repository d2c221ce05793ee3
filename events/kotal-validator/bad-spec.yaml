format: torpor.dev/recording/v1
function: kotal-validator
description: An edit makes the spec invalid. The validator runs on as it was.
namespace: bad-spec
steps:
- apply:
    apiVersion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    metadata:
      name: lighthouse
      namespace: bad-spec
    spec:
      client: lighthouse
      network: hoodi
      image: sigp/lighthouse:latest
      beaconEndpoints:
      - http://beacon:5052
      keystores:
      - secretName: lighthouse-key
        publicKey: '0x222222222222222222222222222222222222222222222222222222222222222222222222222222222222222222222222'
      feeRecipient: '0x1111111111111111111111111111111111111111'
      extraArgs:
        --metrics: ''
        --metrics-port: '5064'
- event:
    specversion: '1.0'
    id: 0659fe39-eeb8-49fd-8a6f-7d327a970242
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:59.610566Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/bad-spec/validators/lighthouse
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        resourceVersion: '289'
- event:
    specversion: '1.0'
    id: 96db02e9-8e4a-47fe-8fe4-eeee7ac7a5e1
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.565331Z'
    subject: /apis/v1/namespaces/bad-spec/configmaps/lighthouse
    apiversion: v1
    kind: ConfigMap
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: 8db5d2ce-f58a-4f2f-93fe-91588f23400f
        resourceVersion: '290'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        annotations:
          torpor.dev/hash: 4802ea047809011f778d9763fbfe8c0f
          torpor.dev/parent: Validator.ethereum2.kotal.io/lighthouse
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: lighthouse
          uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 90dc49f1-61e6-41c6-84a2-69e61197c88e
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.579589Z'
    subject: /apis/v1/namespaces/bad-spec/persistentvolumeclaims/lighthouse
    apiversion: v1
    kind: PersistentVolumeClaim
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: e6473f6c-1c21-48fd-944a-d676f3a8968f
        resourceVersion: '291'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        annotations:
          torpor.dev/hash: d26df9b3ae3652cb324e7b7c2f052f70
          torpor.dev/keep: 'true'
          torpor.dev/parent: Validator.ethereum2.kotal.io/lighthouse
- event:
    specversion: '1.0'
    id: e91d2ac8-5fde-479b-9571-28db661acdc8
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.589520Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/bad-spec/validators/lighthouse
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        resourceVersion: '292'
- event:
    specversion: '1.0'
    id: 4b62d889-49d9-416a-ba41-ee1e7479ad6f
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.613832Z'
    subject: /apis/v1/namespaces/bad-spec/configmaps/torpor-claim-3115108c02e9530b90aacb6aada234d2
    apiversion: v1
    kind: ConfigMap
    name: torpor-claim-3115108c02e9530b90aacb6aada234d2
    namespace: bad-spec
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: torpor-claim-3115108c02e9530b90aacb6aada234d2
        namespace: bad-spec
        uid: e2731abd-ec1e-4625-a62a-e6abd544cbe3
        resourceVersion: '293'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/holder: lighthouse
          torpor.dev/parent-uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        annotations:
          torpor.dev/fence: c018bb97-eac1-4258-9ad7-c803eb29d0d3/1
          torpor.dev/hash: b8ec2c147e71fc54bc8db3940b70f1cf
          torpor.dev/parent: Validator.ethereum2.kotal.io/lighthouse
- event:
    specversion: '1.0'
    id: a803fd84-b370-45de-98cc-4ec4601fda5a
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.618862Z'
    subject: /apis/v1/namespaces/bad-spec/configmaps/torpor-claim-b0e49f07ce6c042fbb4490e0253a07e6
    apiversion: v1
    kind: ConfigMap
    name: torpor-claim-b0e49f07ce6c042fbb4490e0253a07e6
    namespace: bad-spec
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: torpor-claim-b0e49f07ce6c042fbb4490e0253a07e6
        namespace: bad-spec
        uid: c10ac4d6-f2f0-49ca-8bcc-88594c9685b4
        resourceVersion: '294'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/holder: lighthouse
          torpor.dev/parent-uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        annotations:
          torpor.dev/fence: c018bb97-eac1-4258-9ad7-c803eb29d0d3/1
          torpor.dev/hash: cd9c8d225cd5dcbbbd9b10125bab7458
          torpor.dev/parent: Validator.ethereum2.kotal.io/lighthouse
- event:
    specversion: '1.0'
    id: bbc9a00e-e462-4593-8521-af83fb884e6d
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.634980Z'
    subject: /apis/apps/v1/namespaces/bad-spec/statefulsets/lighthouse
    apiversion: apps/v1
    kind: StatefulSet
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: 0c6c6100-8dc9-4c15-9893-605fca6b28fe
        resourceVersion: '295'
        labels:
          torpor.dev/claim-3115108c02e9530b90aacb6aada234d2: 'true'
          torpor.dev/claim-b0e49f07ce6c042fbb4490e0253a07e6: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        annotations:
          torpor.dev/fence: c018bb97-eac1-4258-9ad7-c803eb29d0d3/1
          torpor.dev/hash: 7341b6f1ff65082393e10a8e062906ec
          torpor.dev/parent: Validator.ethereum2.kotal.io/lighthouse
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: lighthouse
          uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 1eb682ea-4200-498f-af26-1925d1d83f31
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.651642Z'
    subject: /apis/apps/v1/namespaces/bad-spec/statefulsets/lighthouse
    apiversion: apps/v1
    kind: StatefulSet
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: 0c6c6100-8dc9-4c15-9893-605fca6b28fe
        resourceVersion: '297'
        labels:
          torpor.dev/claim-3115108c02e9530b90aacb6aada234d2: 'true'
          torpor.dev/claim-b0e49f07ce6c042fbb4490e0253a07e6: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        annotations:
          torpor.dev/fence: c018bb97-eac1-4258-9ad7-c803eb29d0d3/1
          torpor.dev/hash: 7341b6f1ff65082393e10a8e062906ec
          torpor.dev/parent: Validator.ethereum2.kotal.io/lighthouse
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: lighthouse
          uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: cf9c5cdf-7be1-42ff-9f5e-18e2baefcfbc
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.685038Z'
    subject: /apis/apps/v1/namespaces/bad-spec/statefulsets/lighthouse
    apiversion: apps/v1
    kind: StatefulSet
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: 0c6c6100-8dc9-4c15-9893-605fca6b28fe
        resourceVersion: '298'
        labels:
          torpor.dev/claim-3115108c02e9530b90aacb6aada234d2: 'true'
          torpor.dev/claim-b0e49f07ce6c042fbb4490e0253a07e6: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        annotations:
          torpor.dev/fence: c018bb97-eac1-4258-9ad7-c803eb29d0d3/1
          torpor.dev/hash: b9553a7806aeef6e3515f40d4d48491f
          torpor.dev/parent: Validator.ethereum2.kotal.io/lighthouse
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: lighthouse
          uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 4e985363-7560-45c8-87e9-5edb86fb30e2
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.699032Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/bad-spec/validators/lighthouse
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        resourceVersion: '300'
- event:
    specversion: '1.0'
    id: 255f1f21-fd57-457b-bb6e-4d8ff0b3ea6d
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.708659Z'
    subject: /apis/apps/v1/namespaces/bad-spec/statefulsets/lighthouse
    apiversion: apps/v1
    kind: StatefulSet
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: 0c6c6100-8dc9-4c15-9893-605fca6b28fe
        resourceVersion: '301'
        labels:
          torpor.dev/claim-3115108c02e9530b90aacb6aada234d2: 'true'
          torpor.dev/claim-b0e49f07ce6c042fbb4490e0253a07e6: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        annotations:
          torpor.dev/fence: c018bb97-eac1-4258-9ad7-c803eb29d0d3/1
          torpor.dev/hash: b9553a7806aeef6e3515f40d4d48491f
          torpor.dev/parent: Validator.ethereum2.kotal.io/lighthouse
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: lighthouse
          uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: c52da225-eabf-4603-bc95-db0ef6ec3811
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.721905Z'
    subject: /apis/apps/v1/namespaces/bad-spec/statefulsets/lighthouse
    apiversion: apps/v1
    kind: StatefulSet
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: 0c6c6100-8dc9-4c15-9893-605fca6b28fe
        resourceVersion: '304'
        labels:
          torpor.dev/claim-3115108c02e9530b90aacb6aada234d2: 'true'
          torpor.dev/claim-b0e49f07ce6c042fbb4490e0253a07e6: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        annotations:
          torpor.dev/fence: c018bb97-eac1-4258-9ad7-c803eb29d0d3/1
          torpor.dev/hash: b9553a7806aeef6e3515f40d4d48491f
          torpor.dev/parent: Validator.ethereum2.kotal.io/lighthouse
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: lighthouse
          uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: cadfb497-1f94-4ff1-bcb9-a0e378aa1d08
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.737589Z'
    subject: /apis/apps/v1/namespaces/bad-spec/statefulsets/lighthouse
    apiversion: apps/v1
    kind: StatefulSet
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: 0c6c6100-8dc9-4c15-9893-605fca6b28fe
        resourceVersion: '305'
        labels:
          torpor.dev/claim-3115108c02e9530b90aacb6aada234d2: 'true'
          torpor.dev/claim-b0e49f07ce6c042fbb4490e0253a07e6: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        annotations:
          torpor.dev/fence: c018bb97-eac1-4258-9ad7-c803eb29d0d3/1
          torpor.dev/hash: b9553a7806aeef6e3515f40d4d48491f
          torpor.dev/parent: Validator.ethereum2.kotal.io/lighthouse
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: lighthouse
          uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 8ccbec38-f598-46c0-bd8e-bad4f09aeafb
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:00.806466Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/bad-spec/validators/lighthouse
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        resourceVersion: '306'
- patch:
    apiVersion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    metadata:
      name: lighthouse
      namespace: bad-spec
    spec:
      logging: panic
      graffiti: not applied
- event:
    specversion: '1.0'
    id: 7d81bb70-d461-452a-969e-138376a1b61a
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:01.933394Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/bad-spec/validators/lighthouse
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        resourceVersion: '307'
- event:
    specversion: '1.0'
    id: 6368d562-5fda-4bff-8876-dafbf96771af
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:01.969198Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/bad-spec/validators/lighthouse
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: lighthouse
    namespace: bad-spec
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: lighthouse
        namespace: bad-spec
        uid: c018bb97-eac1-4258-9ad7-c803eb29d0d3
        resourceVersion: '308'
result:
  ConfigMap/bad-spec/lighthouse:
    owners:
    - Validator/lighthouse
    dataKeys:
    - lighthouse_import_keystore.sh
  ConfigMap/bad-spec/torpor-claim-3115108c02e9530b90aacb6aada234d2:
    owners: []
    dataKeys:
    - claimed
    - holder
  ConfigMap/bad-spec/torpor-claim-b0e49f07ce6c042fbb4490e0253a07e6:
    owners: []
    dataKeys:
    - claimed
    - holder
  PersistentVolumeClaim/bad-spec/lighthouse:
    owners: []
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 200Gi
      volumeMode: Filesystem
  StatefulSet/bad-spec/lighthouse:
    owners:
    - Validator/lighthouse
    spec:
      replicas: 1
      selector:
        matchLabels:
          app.kubernetes.io/component: ethereum2-validator
          app.kubernetes.io/created-by: ethereum2-validator-controller
          app.kubernetes.io/instance: lighthouse
          app.kubernetes.io/managed-by: kotal-operator
          app.kubernetes.io/name: lighthouse
          kotal.io/network: hoodi
          kotal.io/protocol: ethereum2
      template:
        metadata:
          labels:
            app.kubernetes.io/component: ethereum2-validator
            app.kubernetes.io/created-by: ethereum2-validator-controller
            app.kubernetes.io/instance: lighthouse
            app.kubernetes.io/managed-by: kotal-operator
            app.kubernetes.io/name: lighthouse
            kotal.io/network: hoodi
            kotal.io/protocol: ethereum2
        spec:
          volumes:
          - name: data
            persistentVolumeClaim:
              claimName: lighthouse
          - name: config
            configMap:
              name: lighthouse
              defaultMode: 420
          - name: lighthouse-key
            secret:
              secretName: lighthouse-key
              items:
              - key: keystore
                path: keystore-0.json
              - key: password
                path: password.txt
              defaultMode: 420
          initContainers:
          - name: import-keystore-lighthouse-key
            image: sigp/lighthouse:latest
            command:
            - /bin/sh
            args:
            - /home/lighthouse/kotal-config/lighthouse_import_keystore.sh
            env:
            - name: KOTAL_NETWORK
              value: hoodi
            - name: KOTAL_DATA_PATH
              value: /home/lighthouse/kotal-data
            - name: KOTAL_KEY_DIR
              value: /home/lighthouse/.kotal-secrets/validator-keys/lighthouse-key
            - name: KOTAL_KEYSTORE_INDEX
              value: '0'
            resources: {}
            volumeMounts:
            - name: data
              mountPath: /home/lighthouse/kotal-data
            - name: config
              mountPath: /home/lighthouse/kotal-config
            - name: lighthouse-key
              mountPath: /home/lighthouse/.kotal-secrets/validator-keys/lighthouse-key
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            imagePullPolicy: Always
          containers:
          - name: validator
            image: sigp/lighthouse:latest
            command:
            - lighthouse
            - vc
            args:
            - --datadir
            - /home/lighthouse/kotal-data
            - --debug-level
            - info
            - --network
            - hoodi
            - --suggested-fee-recipient
            - '0x1111111111111111111111111111111111111111'
            - --beacon-nodes
            - http://beacon:5052
            - --graffiti
            - Powered by Kotal
            - --metrics
            - --metrics-port
            - '5064'
            resources:
              limits:
                cpu: '8'
                memory: 16Gi
              requests:
                cpu: '4'
                memory: 8Gi
            volumeMounts:
            - name: data
              mountPath: /home/lighthouse/kotal-data
            - name: config
              mountPath: /home/lighthouse/kotal-config
            - name: lighthouse-key
              mountPath: /home/lighthouse/.kotal-secrets/validator-keys/lighthouse-key
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            imagePullPolicy: Always
          restartPolicy: Always
          terminationGracePeriodSeconds: 30
          dnsPolicy: ClusterFirst
          securityContext:
            runAsUser: 1000
            runAsGroup: 3000
            runAsNonRoot: true
            fsGroup: 2000
            fsGroupChangePolicy: OnRootMismatch
          schedulerName: default-scheduler
      serviceName: ''
      podManagementPolicy: OrderedReady
      updateStrategy:
        type: RollingUpdate
        rollingUpdate:
          partition: 0
      revisionHistoryLimit: 10
      persistentVolumeClaimRetentionPolicy:
        whenDeleted: Retain
        whenScaled: Retain
  Validator/bad-spec/lighthouse:
    ready:
      status: 'False'
      reason: InvalidSpec
      message: 'spec.logging: lighthouse supports only trace, debug, info, warn, error, crit'
