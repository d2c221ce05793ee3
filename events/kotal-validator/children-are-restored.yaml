format: torpor.dev/recording/v1
function: kotal-validator
description: Someone deletes the ConfigMap and scales the StatefulSet to zero.
namespace: children-are-restored
steps:
- apply:
    apiVersion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    metadata:
      name: nimbus
      namespace: children-are-restored
    spec:
      client: nimbus
      network: hoodi
      image: statusim/nimbus-validator-client:multiarch-latest
      command:
      - /home/user/nimbus_validator_client
      beaconEndpoints:
      - http://beacon:5052
      keystores:
      - secretName: nimbus-key
      feeRecipient: '0x1111111111111111111111111111111111111111'
      resources:
        cpu: 500m
        memory: 1Gi
        storage: 10Gi
- event:
    specversion: '1.0'
    id: 999f4e3b-cfbd-475a-a3d4-e986fac909b1
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:53.303763Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/children-are-restored/validators/nimbus
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        resourceVersion: '254'
- event:
    specversion: '1.0'
    id: fef69cfa-6fec-4773-bdaf-bf355005a794
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:54.680876Z'
    subject: /apis/v1/namespaces/children-are-restored/configmaps/nimbus
    apiversion: v1
    kind: ConfigMap
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: 26ad59b4-7b6f-49c8-979b-096ef87133c9
        resourceVersion: '255'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/hash: 2585cbcf91e523d8fe7f125684318a2b
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: ed42b643-0926-4989-a6a8-f2e695ca9e47
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:54.703103Z'
    subject: /apis/v1/namespaces/children-are-restored/persistentvolumeclaims/nimbus
    apiversion: v1
    kind: PersistentVolumeClaim
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: bd731ee8-4944-4236-a565-84f937b5128c
        resourceVersion: '256'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/hash: ac24f296564670e730a7d4663b99acf0
          torpor.dev/keep: 'true'
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
- event:
    specversion: '1.0'
    id: 6cc56575-3ae3-4f69-a6da-260efa72e508
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:54.713518Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/children-are-restored/validators/nimbus
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        resourceVersion: '257'
- event:
    specversion: '1.0'
    id: 6313915d-1178-4a5d-ac20-1977be44303f
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:54.737008Z'
    subject: /apis/v1/namespaces/children-are-restored/configmaps/torpor-claim-e2d9d82718069ef28c84c65bd38beb62
    apiversion: v1
    kind: ConfigMap
    name: torpor-claim-e2d9d82718069ef28c84c65bd38beb62
    namespace: children-are-restored
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: torpor-claim-e2d9d82718069ef28c84c65bd38beb62
        namespace: children-are-restored
        uid: 95e76a2d-5e57-42fb-bb2e-a165ad5c29d1
        resourceVersion: '258'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/holder: nimbus
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/fence: e9a8db03-600f-45d3-83bd-b2b217a1b3a4/1
          torpor.dev/hash: 511855fc81a5a97974c2a41f89045dbd
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
- event:
    specversion: '1.0'
    id: 2322dcbb-30c0-498b-a0b9-8d8fb9ec4c71
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:54.754870Z'
    subject: /apis/apps/v1/namespaces/children-are-restored/statefulsets/nimbus
    apiversion: apps/v1
    kind: StatefulSet
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: b6924cc1-aacc-465e-a760-f4480e4a2c23
        resourceVersion: '259'
        labels:
          torpor.dev/claim-e2d9d82718069ef28c84c65bd38beb62: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/fence: e9a8db03-600f-45d3-83bd-b2b217a1b3a4/1
          torpor.dev/hash: b7b7d27fb7cfdc503f53eeb4a01b97e6
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 24676022-e42d-4150-9f70-a889271dad1a
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:54.779261Z'
    subject: /apis/apps/v1/namespaces/children-are-restored/statefulsets/nimbus
    apiversion: apps/v1
    kind: StatefulSet
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: b6924cc1-aacc-465e-a760-f4480e4a2c23
        resourceVersion: '261'
        labels:
          torpor.dev/claim-e2d9d82718069ef28c84c65bd38beb62: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/fence: e9a8db03-600f-45d3-83bd-b2b217a1b3a4/1
          torpor.dev/hash: b7b7d27fb7cfdc503f53eeb4a01b97e6
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: f9e3158b-946d-457e-add3-07e6d22f943c
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:54.862082Z'
    subject: /apis/apps/v1/namespaces/children-are-restored/statefulsets/nimbus
    apiversion: apps/v1
    kind: StatefulSet
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: b6924cc1-aacc-465e-a760-f4480e4a2c23
        resourceVersion: '262'
        labels:
          torpor.dev/claim-e2d9d82718069ef28c84c65bd38beb62: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/fence: e9a8db03-600f-45d3-83bd-b2b217a1b3a4/1
          torpor.dev/hash: fefb0b13a7c7584ffe57a4e9ef70123a
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 312b0fe2-c46e-44cb-a872-b31bbdbd1749
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:54.868251Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/children-are-restored/validators/nimbus
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        resourceVersion: '263'
- event:
    specversion: '1.0'
    id: b6ef8707-6773-4ba4-b360-374079e29068
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:54.925449Z'
    subject: /apis/apps/v1/namespaces/children-are-restored/statefulsets/nimbus
    apiversion: apps/v1
    kind: StatefulSet
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: b6924cc1-aacc-465e-a760-f4480e4a2c23
        resourceVersion: '267'
        labels:
          torpor.dev/claim-e2d9d82718069ef28c84c65bd38beb62: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/fence: e9a8db03-600f-45d3-83bd-b2b217a1b3a4/1
          torpor.dev/hash: fefb0b13a7c7584ffe57a4e9ef70123a
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: c7b0ccbd-df38-4774-a94a-2716803fc573
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:54.950890Z'
    subject: /apis/apps/v1/namespaces/children-are-restored/statefulsets/nimbus
    apiversion: apps/v1
    kind: StatefulSet
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: b6924cc1-aacc-465e-a760-f4480e4a2c23
        resourceVersion: '268'
        labels:
          torpor.dev/claim-e2d9d82718069ef28c84c65bd38beb62: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/fence: e9a8db03-600f-45d3-83bd-b2b217a1b3a4/1
          torpor.dev/hash: fefb0b13a7c7584ffe57a4e9ef70123a
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 6abd2ab7-8357-4ada-b1ef-d93463fe71f0
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:55.025439Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/children-are-restored/validators/nimbus
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        resourceVersion: '269'
- delete:
    apiVersion: v1
    kind: ConfigMap
    metadata:
      name: nimbus
      namespace: children-are-restored
- event:
    specversion: '1.0'
    id: 615bd7ca-a6cd-429d-8890-55f6b5ca3c41
    type: dev.knative.apiserver.resource.delete
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:56.231827Z'
    subject: /apis/v1/namespaces/children-are-restored/configmaps/nimbus
    apiversion: v1
    kind: ConfigMap
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: 26ad59b4-7b6f-49c8-979b-096ef87133c9
        resourceVersion: '271'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/hash: 2585cbcf91e523d8fe7f125684318a2b
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 12a8756d-3b68-4539-80cc-2894ea02de15
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:56.266677Z'
    subject: /apis/v1/namespaces/children-are-restored/configmaps/nimbus
    apiversion: v1
    kind: ConfigMap
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: 2c7f1c18-6d12-4092-b89a-1317b53f90f0
        resourceVersion: '272'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/hash: 2585cbcf91e523d8fe7f125684318a2b
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- patch:
    apiVersion: apps/v1
    kind: StatefulSet
    metadata:
      name: nimbus
      namespace: children-are-restored
    spec:
      replicas: 0
- event:
    specversion: '1.0'
    id: 367017c3-6471-42fb-a746-53a7a1814f51
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:57.360430Z'
    subject: /apis/apps/v1/namespaces/children-are-restored/statefulsets/nimbus
    apiversion: apps/v1
    kind: StatefulSet
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: b6924cc1-aacc-465e-a760-f4480e4a2c23
        resourceVersion: '273'
        labels:
          torpor.dev/claim-e2d9d82718069ef28c84c65bd38beb62: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/fence: e9a8db03-600f-45d3-83bd-b2b217a1b3a4/1
          torpor.dev/hash: fefb0b13a7c7584ffe57a4e9ef70123a
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 40f86e19-1e29-4737-b52b-7ff2efc55b4c
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:57.384038Z'
    subject: /apis/apps/v1/namespaces/children-are-restored/statefulsets/nimbus
    apiversion: apps/v1
    kind: StatefulSet
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: b6924cc1-aacc-465e-a760-f4480e4a2c23
        resourceVersion: '277'
        labels:
          torpor.dev/claim-e2d9d82718069ef28c84c65bd38beb62: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/fence: e9a8db03-600f-45d3-83bd-b2b217a1b3a4/1
          torpor.dev/hash: fefb0b13a7c7584ffe57a4e9ef70123a
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: ff5141ce-217d-4425-90b6-ed3f3925146c
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:57.401061Z'
    subject: /apis/apps/v1/namespaces/children-are-restored/statefulsets/nimbus
    apiversion: apps/v1
    kind: StatefulSet
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: b6924cc1-aacc-465e-a760-f4480e4a2c23
        resourceVersion: '278'
        labels:
          torpor.dev/claim-e2d9d82718069ef28c84c65bd38beb62: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/fence: e9a8db03-600f-45d3-83bd-b2b217a1b3a4/1
          torpor.dev/hash: fefb0b13a7c7584ffe57a4e9ef70123a
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 87c0f032-7b1c-4275-9b31-f4fc6bab04b4
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:57.468285Z'
    subject: /apis/apps/v1/namespaces/children-are-restored/statefulsets/nimbus
    apiversion: apps/v1
    kind: StatefulSet
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: b6924cc1-aacc-465e-a760-f4480e4a2c23
        resourceVersion: '279'
        labels:
          torpor.dev/claim-e2d9d82718069ef28c84c65bd38beb62: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/fence: e9a8db03-600f-45d3-83bd-b2b217a1b3a4/1
          torpor.dev/hash: fefb0b13a7c7584ffe57a4e9ef70123a
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: f087750b-9902-4814-9bc7-4d4bcb69e5ec
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:57.487353Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/children-are-restored/validators/nimbus
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        resourceVersion: '281'
- event:
    specversion: '1.0'
    id: fd22f502-f44e-4118-9a1f-e00cdf950fa8
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:57.504926Z'
    subject: /apis/apps/v1/namespaces/children-are-restored/statefulsets/nimbus
    apiversion: apps/v1
    kind: StatefulSet
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: b6924cc1-aacc-465e-a760-f4480e4a2c23
        resourceVersion: '284'
        labels:
          torpor.dev/claim-e2d9d82718069ef28c84c65bd38beb62: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/fence: e9a8db03-600f-45d3-83bd-b2b217a1b3a4/1
          torpor.dev/hash: fefb0b13a7c7584ffe57a4e9ef70123a
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 7edada13-901e-46d9-adb2-e2c8c105b200
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:57.537034Z'
    subject: /apis/apps/v1/namespaces/children-are-restored/statefulsets/nimbus
    apiversion: apps/v1
    kind: StatefulSet
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: b6924cc1-aacc-465e-a760-f4480e4a2c23
        resourceVersion: '285'
        labels:
          torpor.dev/claim-e2d9d82718069ef28c84c65bd38beb62: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        annotations:
          torpor.dev/fence: e9a8db03-600f-45d3-83bd-b2b217a1b3a4/1
          torpor.dev/hash: fefb0b13a7c7584ffe57a4e9ef70123a
          torpor.dev/parent: Validator.ethereum2.kotal.io/nimbus
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: nimbus
          uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 9e205d57-6dbd-4ffa-9dd3-4b0feb3561c3
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:57.572301Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/children-are-restored/validators/nimbus
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: nimbus
    namespace: children-are-restored
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: nimbus
        namespace: children-are-restored
        uid: e9a8db03-600f-45d3-83bd-b2b217a1b3a4
        resourceVersion: '286'
result:
  ConfigMap/children-are-restored/nimbus:
    owners:
    - Validator/nimbus
    dataKeys:
    - nimbus_copy_validators.sh
  ConfigMap/children-are-restored/torpor-claim-e2d9d82718069ef28c84c65bd38beb62:
    owners: []
    dataKeys:
    - claimed
    - holder
  PersistentVolumeClaim/children-are-restored/nimbus:
    owners: []
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 10Gi
      volumeMode: Filesystem
  StatefulSet/children-are-restored/nimbus:
    owners:
    - Validator/nimbus
    spec:
      replicas: 1
      selector:
        matchLabels:
          app.kubernetes.io/component: ethereum2-validator
          app.kubernetes.io/created-by: ethereum2-validator-controller
          app.kubernetes.io/instance: nimbus
          app.kubernetes.io/managed-by: kotal-operator
          app.kubernetes.io/name: nimbus
          kotal.io/network: hoodi
          kotal.io/protocol: ethereum2
      template:
        metadata:
          labels:
            app.kubernetes.io/component: ethereum2-validator
            app.kubernetes.io/created-by: ethereum2-validator-controller
            app.kubernetes.io/instance: nimbus
            app.kubernetes.io/managed-by: kotal-operator
            app.kubernetes.io/name: nimbus
            kotal.io/network: hoodi
            kotal.io/protocol: ethereum2
        spec:
          volumes:
          - name: data
            persistentVolumeClaim:
              claimName: nimbus
          - name: config
            configMap:
              name: nimbus
              defaultMode: 420
          - name: nimbus-key
            secret:
              secretName: nimbus-key
              items:
              - key: keystore
                path: keystore.json
              defaultMode: 420
          - name: validator-secrets
            projected:
              sources:
              - secret:
                  name: nimbus-key
                  items:
                  - key: password
                    path: nimbus-key
              defaultMode: 420
          initContainers:
          - name: copy-validators
            image: statusim/nimbus-validator-client:multiarch-latest
            command:
            - /bin/sh
            args:
            - /home/nimbus/kotal-config/nimbus_copy_validators.sh
            env:
            - name: KOTAL_SECRETS_PATH
              value: /home/nimbus/.kotal-secrets
            - name: KOTAL_VALIDATORS_PATH
              value: /home/nimbus/kotal-data/kotal-validators
            resources: {}
            volumeMounts:
            - name: data
              mountPath: /home/nimbus/kotal-data
            - name: config
              mountPath: /home/nimbus/kotal-config
            - name: nimbus-key
              mountPath: /home/nimbus/.kotal-secrets/validator-keys/nimbus-key
            - name: validator-secrets
              mountPath: /home/nimbus/.kotal-secrets/validator-secrets
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            imagePullPolicy: IfNotPresent
          containers:
          - name: validator
            image: statusim/nimbus-validator-client:multiarch-latest
            command:
            - /home/user/nimbus_validator_client
            args:
            - --non-interactive
            - --log-level=info
            - --data-dir=/home/nimbus/kotal-data
            - --suggested-fee-recipient=0x1111111111111111111111111111111111111111
            - --validators-dir=/home/nimbus/kotal-data/kotal-validators/validator-keys
            - --secrets-dir=/home/nimbus/kotal-data/kotal-validators/validator-secrets
            - --beacon-node=http://beacon:5052
            - --graffiti=Powered by Kotal
            resources:
              limits:
                cpu: '8'
                memory: 16Gi
              requests:
                cpu: 500m
                memory: 1Gi
            volumeMounts:
            - name: data
              mountPath: /home/nimbus/kotal-data
            - name: config
              mountPath: /home/nimbus/kotal-config
            - name: nimbus-key
              mountPath: /home/nimbus/.kotal-secrets/validator-keys/nimbus-key
            - name: validator-secrets
              mountPath: /home/nimbus/.kotal-secrets/validator-secrets
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            imagePullPolicy: IfNotPresent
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
  Validator/children-are-restored/nimbus:
    ready:
      status: 'True'
      reason: Reconciled
      message: ''
