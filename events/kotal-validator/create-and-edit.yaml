format: torpor.dev/recording/v1
function: kotal-validator
description: A Prysm validator is created, then gets new graffiti.
namespace: create-and-edit
steps:
- apply:
    apiVersion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    metadata:
      name: prysm
      namespace: create-and-edit
    spec:
      client: prysm
      network: hoodi
      image: registry.example/prysm-validator:v7.1.6
      command:
      - /validator
      beaconEndpoints:
      - beacon:4000
      - fallback-beacon:4000
      keystores:
      - secretName: prysm-key-1
      - secretName: prysm-key-2
      walletPasswordSecret: prysm-wallet
      feeRecipient: '0x1111111111111111111111111111111111111111'
      doppelgangerProtection: true
- event:
    specversion: '1.0'
    id: 2015491c-9588-42ff-bb51-82916be75434
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:48.010660Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/create-and-edit/validators/prysm
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        resourceVersion: '216'
- event:
    specversion: '1.0'
    id: 7adca6ec-6bc6-4b28-bb9e-5b4ca29e8cff
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.200359Z'
    subject: /apis/v1/namespaces/create-and-edit/configmaps/prysm
    apiversion: v1
    kind: ConfigMap
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: a61af1ec-0f9d-419b-9963-658078366958
        resourceVersion: '217'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/hash: 6321655cedc7e03d94067e21d2707a84
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: prysm
          uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 47bff398-0059-41d8-84d8-00db0eac34bc
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.221773Z'
    subject: /apis/v1/namespaces/create-and-edit/persistentvolumeclaims/prysm
    apiversion: v1
    kind: PersistentVolumeClaim
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: 62c54871-69d0-4962-81b0-082621b79e30
        resourceVersion: '218'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/hash: 5962610615317bce1cf8f5b24a73fd14
          torpor.dev/keep: 'true'
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
- event:
    specversion: '1.0'
    id: 40dbcc9a-fbb8-457b-aa99-6a5973d3e2cd
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.229660Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/create-and-edit/validators/prysm
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        resourceVersion: '219'
- event:
    specversion: '1.0'
    id: dab5da2a-f907-4cb5-93d8-28377b61da77
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.264126Z'
    subject: /apis/v1/namespaces/create-and-edit/configmaps/torpor-claim-6d330f72fb3fea498d0d8ee42005ba91
    apiversion: v1
    kind: ConfigMap
    name: torpor-claim-6d330f72fb3fea498d0d8ee42005ba91
    namespace: create-and-edit
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: torpor-claim-6d330f72fb3fea498d0d8ee42005ba91
        namespace: create-and-edit
        uid: f5e3cb3e-70e1-44af-ac50-a0c5a6fc4847
        resourceVersion: '220'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/holder: prysm
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/1
          torpor.dev/hash: 95b89ca785bf048e4e2376ac8337944e
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
- event:
    specversion: '1.0'
    id: ead366e5-abdb-4905-a23b-73b44b531d8b
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.271482Z'
    subject: /apis/v1/namespaces/create-and-edit/configmaps/torpor-claim-6d8f9591800214f4f9368e623e54f7f1
    apiversion: v1
    kind: ConfigMap
    name: torpor-claim-6d8f9591800214f4f9368e623e54f7f1
    namespace: create-and-edit
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: torpor-claim-6d8f9591800214f4f9368e623e54f7f1
        namespace: create-and-edit
        uid: fa0b0985-150a-45c7-90da-c088fc12f574
        resourceVersion: '221'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/holder: prysm
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/1
          torpor.dev/hash: 991d8c3dfc118cae657bd2b309c6d8d4
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
- event:
    specversion: '1.0'
    id: f7fd0fa9-468e-4141-8cfb-72177e8898d4
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.308465Z'
    subject: /apis/apps/v1/namespaces/create-and-edit/statefulsets/prysm
    apiversion: apps/v1
    kind: StatefulSet
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: d5dc6cbb-9df7-4bce-80da-07adb7d021aa
        resourceVersion: '222'
        labels:
          torpor.dev/claim-6d330f72fb3fea498d0d8ee42005ba91: 'true'
          torpor.dev/claim-6d8f9591800214f4f9368e623e54f7f1: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/1
          torpor.dev/hash: 43c13172eb2b591b590e25439567e2bf
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: prysm
          uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 78d2886a-d821-4d58-bab4-9a844b858806
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.347564Z'
    subject: /apis/apps/v1/namespaces/create-and-edit/statefulsets/prysm
    apiversion: apps/v1
    kind: StatefulSet
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: d5dc6cbb-9df7-4bce-80da-07adb7d021aa
        resourceVersion: '224'
        labels:
          torpor.dev/claim-6d330f72fb3fea498d0d8ee42005ba91: 'true'
          torpor.dev/claim-6d8f9591800214f4f9368e623e54f7f1: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/1
          torpor.dev/hash: 0694eb9ad64ed5e71928ed5e0bc8ce8a
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: prysm
          uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 4b6912b4-65b7-462b-a64f-ffbee2c471c9
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.367529Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/create-and-edit/validators/prysm
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        resourceVersion: '225'
- event:
    specversion: '1.0'
    id: 6b8742b6-224a-488b-877d-309c2331c4a7
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.389447Z'
    subject: /apis/apps/v1/namespaces/create-and-edit/statefulsets/prysm
    apiversion: apps/v1
    kind: StatefulSet
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: d5dc6cbb-9df7-4bce-80da-07adb7d021aa
        resourceVersion: '226'
        labels:
          torpor.dev/claim-6d330f72fb3fea498d0d8ee42005ba91: 'true'
          torpor.dev/claim-6d8f9591800214f4f9368e623e54f7f1: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/1
          torpor.dev/hash: 0694eb9ad64ed5e71928ed5e0bc8ce8a
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: prysm
          uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 49026a01-c30a-4de2-9016-c30f1e859d34
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.425284Z'
    subject: /apis/apps/v1/namespaces/create-and-edit/statefulsets/prysm
    apiversion: apps/v1
    kind: StatefulSet
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: d5dc6cbb-9df7-4bce-80da-07adb7d021aa
        resourceVersion: '228'
        labels:
          torpor.dev/claim-6d330f72fb3fea498d0d8ee42005ba91: 'true'
          torpor.dev/claim-6d8f9591800214f4f9368e623e54f7f1: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/1
          torpor.dev/hash: 0694eb9ad64ed5e71928ed5e0bc8ce8a
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: prysm
          uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: d2e6b89e-c56d-449d-96b9-dfa15ac2e896
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.449930Z'
    subject: /apis/apps/v1/namespaces/create-and-edit/statefulsets/prysm
    apiversion: apps/v1
    kind: StatefulSet
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: d5dc6cbb-9df7-4bce-80da-07adb7d021aa
        resourceVersion: '231'
        labels:
          torpor.dev/claim-6d330f72fb3fea498d0d8ee42005ba91: 'true'
          torpor.dev/claim-6d8f9591800214f4f9368e623e54f7f1: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/1
          torpor.dev/hash: 0694eb9ad64ed5e71928ed5e0bc8ce8a
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: prysm
          uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: ad2afdac-b509-4dd6-8160-7c290057bcd1
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.483829Z'
    subject: /apis/apps/v1/namespaces/create-and-edit/statefulsets/prysm
    apiversion: apps/v1
    kind: StatefulSet
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: d5dc6cbb-9df7-4bce-80da-07adb7d021aa
        resourceVersion: '232'
        labels:
          torpor.dev/claim-6d330f72fb3fea498d0d8ee42005ba91: 'true'
          torpor.dev/claim-6d8f9591800214f4f9368e623e54f7f1: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/1
          torpor.dev/hash: 0694eb9ad64ed5e71928ed5e0bc8ce8a
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: prysm
          uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 00f52bd0-3ff8-4ec3-9e4d-84b20f7aab6d
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.523136Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/create-and-edit/validators/prysm
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        resourceVersion: '233'
- event:
    specversion: '1.0'
    id: 31cc349e-de63-47ed-b24f-b0b8c8f86abf
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:49.576648Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/create-and-edit/validators/prysm
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        resourceVersion: '234'
- patch:
    apiVersion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    metadata:
      name: prysm
      namespace: create-and-edit
    spec:
      graffiti: edited
- event:
    specversion: '1.0'
    id: 55fae225-2234-41a5-90b2-bb512475d87f
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:50.742563Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/create-and-edit/validators/prysm
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        resourceVersion: '235'
- event:
    specversion: '1.0'
    id: 1cf4fad7-a50a-478a-b5fb-86ff8bb51424
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:50.790240Z'
    subject: /apis/v1/namespaces/create-and-edit/configmaps/torpor-claim-6d330f72fb3fea498d0d8ee42005ba91
    apiversion: v1
    kind: ConfigMap
    name: torpor-claim-6d330f72fb3fea498d0d8ee42005ba91
    namespace: create-and-edit
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: torpor-claim-6d330f72fb3fea498d0d8ee42005ba91
        namespace: create-and-edit
        uid: f5e3cb3e-70e1-44af-ac50-a0c5a6fc4847
        resourceVersion: '236'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/holder: prysm
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/2
          torpor.dev/hash: cfa6cc653f4dea36365196ee3a52f213
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
- event:
    specversion: '1.0'
    id: 0dcaa597-f274-4db9-972b-ea8d5b084d95
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:50.800302Z'
    subject: /apis/v1/namespaces/create-and-edit/configmaps/torpor-claim-6d8f9591800214f4f9368e623e54f7f1
    apiversion: v1
    kind: ConfigMap
    name: torpor-claim-6d8f9591800214f4f9368e623e54f7f1
    namespace: create-and-edit
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: torpor-claim-6d8f9591800214f4f9368e623e54f7f1
        namespace: create-and-edit
        uid: fa0b0985-150a-45c7-90da-c088fc12f574
        resourceVersion: '237'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/holder: prysm
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/2
          torpor.dev/hash: 3841e53351ff40bdda0cecbd65eaf772
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
- event:
    specversion: '1.0'
    id: 13851026-d5ca-4b96-bc26-5e175c03d970
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:50.821838Z'
    subject: /apis/apps/v1/namespaces/create-and-edit/statefulsets/prysm
    apiversion: apps/v1
    kind: StatefulSet
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: d5dc6cbb-9df7-4bce-80da-07adb7d021aa
        resourceVersion: '238'
        labels:
          torpor.dev/claim-6d330f72fb3fea498d0d8ee42005ba91: 'true'
          torpor.dev/claim-6d8f9591800214f4f9368e623e54f7f1: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/2
          torpor.dev/hash: f4c7f2c8d84680be3817fea75f498b7e
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: prysm
          uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 414d63d4-eff7-4768-a12e-61eb5e57c36b
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:50.833307Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/create-and-edit/validators/prysm
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        resourceVersion: '240'
- event:
    specversion: '1.0'
    id: 1e0c469b-6d8d-4f9c-a211-1aa853586890
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:50.869203Z'
    subject: /apis/apps/v1/namespaces/create-and-edit/statefulsets/prysm
    apiversion: apps/v1
    kind: StatefulSet
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: d5dc6cbb-9df7-4bce-80da-07adb7d021aa
        resourceVersion: '244'
        labels:
          torpor.dev/claim-6d330f72fb3fea498d0d8ee42005ba91: 'true'
          torpor.dev/claim-6d8f9591800214f4f9368e623e54f7f1: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/2
          torpor.dev/hash: f4c7f2c8d84680be3817fea75f498b7e
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: prysm
          uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: d8e22301-8e6e-416e-b5f5-3829c16652c3
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:50.927307Z'
    subject: /apis/apps/v1/namespaces/create-and-edit/statefulsets/prysm
    apiversion: apps/v1
    kind: StatefulSet
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: d5dc6cbb-9df7-4bce-80da-07adb7d021aa
        resourceVersion: '248'
        labels:
          torpor.dev/claim-6d330f72fb3fea498d0d8ee42005ba91: 'true'
          torpor.dev/claim-6d8f9591800214f4f9368e623e54f7f1: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/2
          torpor.dev/hash: f4c7f2c8d84680be3817fea75f498b7e
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: prysm
          uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 61c63b95-6557-448a-899e-781a512dcde6
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:50.973042Z'
    subject: /apis/apps/v1/namespaces/create-and-edit/statefulsets/prysm
    apiversion: apps/v1
    kind: StatefulSet
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: d5dc6cbb-9df7-4bce-80da-07adb7d021aa
        resourceVersion: '249'
        labels:
          torpor.dev/claim-6d330f72fb3fea498d0d8ee42005ba91: 'true'
          torpor.dev/claim-6d8f9591800214f4f9368e623e54f7f1: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        annotations:
          torpor.dev/fence: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833/2
          torpor.dev/hash: f4c7f2c8d84680be3817fea75f498b7e
          torpor.dev/parent: Validator.ethereum2.kotal.io/prysm
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: prysm
          uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: d7951582-86c7-4e3e-99af-9d0716b074d8
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:50.994611Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/create-and-edit/validators/prysm
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        resourceVersion: '250'
- event:
    specversion: '1.0'
    id: 7cb1fbfc-f491-4b24-8b62-f6e4c7ae7fc4
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:20:51.041036Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/create-and-edit/validators/prysm
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: prysm
    namespace: create-and-edit
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: prysm
        namespace: create-and-edit
        uid: 0e6f455e-0dd8-43ea-8bf5-e0e90e155833
        resourceVersion: '251'
result:
  ConfigMap/create-and-edit/prysm:
    owners:
    - Validator/prysm
    dataKeys:
    - prysm_import_keystore.sh
  ConfigMap/create-and-edit/torpor-claim-6d330f72fb3fea498d0d8ee42005ba91:
    owners: []
    dataKeys:
    - claimed
    - holder
  ConfigMap/create-and-edit/torpor-claim-6d8f9591800214f4f9368e623e54f7f1:
    owners: []
    dataKeys:
    - claimed
    - holder
  PersistentVolumeClaim/create-and-edit/prysm:
    owners: []
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 200Gi
      volumeMode: Filesystem
  StatefulSet/create-and-edit/prysm:
    owners:
    - Validator/prysm
    spec:
      replicas: 1
      selector:
        matchLabels:
          app.kubernetes.io/component: ethereum2-validator
          app.kubernetes.io/created-by: ethereum2-validator-controller
          app.kubernetes.io/instance: prysm
          app.kubernetes.io/managed-by: kotal-operator
          app.kubernetes.io/name: prysm
          kotal.io/network: hoodi
          kotal.io/protocol: ethereum2
      template:
        metadata:
          labels:
            app.kubernetes.io/component: ethereum2-validator
            app.kubernetes.io/created-by: ethereum2-validator-controller
            app.kubernetes.io/instance: prysm
            app.kubernetes.io/managed-by: kotal-operator
            app.kubernetes.io/name: prysm
            kotal.io/network: hoodi
            kotal.io/protocol: ethereum2
        spec:
          volumes:
          - name: data
            persistentVolumeClaim:
              claimName: prysm
          - name: config
            configMap:
              name: prysm
              defaultMode: 420
          - name: prysm-key-1
            secret:
              secretName: prysm-key-1
              items:
              - key: keystore
                path: keystore-0.json
              - key: password
                path: password.txt
              defaultMode: 420
          - name: prysm-key-2
            secret:
              secretName: prysm-key-2
              items:
              - key: keystore
                path: keystore-1.json
              - key: password
                path: password.txt
              defaultMode: 420
          - name: prysm-wallet
            secret:
              secretName: prysm-wallet
              items:
              - key: password
                path: prysm-wallet-password.txt
              defaultMode: 420
          initContainers:
          - name: import-keystore-prysm-key-1
            image: registry.example/prysm-validator:v7.1.6
            command:
            - /bin/sh
            args:
            - /home/prysm/kotal-config/prysm_import_keystore.sh
            env:
            - name: KOTAL_NETWORK
              value: hoodi
            - name: KOTAL_DATA_PATH
              value: /home/prysm/kotal-data
            - name: KOTAL_KEY_DIR
              value: /home/prysm/.kotal-secrets/validator-keys/prysm-key-1
            - name: KOTAL_KEYSTORE_INDEX
              value: '0'
            - name: KOTAL_SECRETS_PATH
              value: /home/prysm/.kotal-secrets
            resources: {}
            volumeMounts:
            - name: data
              mountPath: /home/prysm/kotal-data
            - name: config
              mountPath: /home/prysm/kotal-config
            - name: prysm-key-1
              mountPath: /home/prysm/.kotal-secrets/validator-keys/prysm-key-1
            - name: prysm-key-2
              mountPath: /home/prysm/.kotal-secrets/validator-keys/prysm-key-2
            - name: prysm-wallet
              readOnly: true
              mountPath: /home/prysm/.kotal-secrets/prysm-wallet
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            imagePullPolicy: IfNotPresent
          - name: import-keystore-prysm-key-2
            image: registry.example/prysm-validator:v7.1.6
            command:
            - /bin/sh
            args:
            - /home/prysm/kotal-config/prysm_import_keystore.sh
            env:
            - name: KOTAL_NETWORK
              value: hoodi
            - name: KOTAL_DATA_PATH
              value: /home/prysm/kotal-data
            - name: KOTAL_KEY_DIR
              value: /home/prysm/.kotal-secrets/validator-keys/prysm-key-2
            - name: KOTAL_KEYSTORE_INDEX
              value: '1'
            - name: KOTAL_SECRETS_PATH
              value: /home/prysm/.kotal-secrets
            resources: {}
            volumeMounts:
            - name: data
              mountPath: /home/prysm/kotal-data
            - name: config
              mountPath: /home/prysm/kotal-config
            - name: prysm-key-1
              mountPath: /home/prysm/.kotal-secrets/validator-keys/prysm-key-1
            - name: prysm-key-2
              mountPath: /home/prysm/.kotal-secrets/validator-keys/prysm-key-2
            - name: prysm-wallet
              readOnly: true
              mountPath: /home/prysm/.kotal-secrets/prysm-wallet
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            imagePullPolicy: IfNotPresent
          containers:
          - name: validator
            image: registry.example/prysm-validator:v7.1.6
            command:
            - /validator
            args:
            - --accept-terms-of-use
            - --datadir
            - /home/prysm/kotal-data
            - --verbosity
            - info
            - --wallet-dir
            - /home/prysm/kotal-data/prysm-wallet
            - --wallet-password-file
            - /home/prysm/.kotal-secrets/prysm-wallet/prysm-wallet-password.txt
            - --suggested-fee-recipient
            - '0x1111111111111111111111111111111111111111'
            - --hoodi
            - --beacon-rpc-provider
            - beacon:4000,fallback-beacon:4000
            - --graffiti
            - edited
            - --enable-doppelganger
            resources:
              limits:
                cpu: '8'
                memory: 16Gi
              requests:
                cpu: '4'
                memory: 8Gi
            volumeMounts:
            - name: data
              mountPath: /home/prysm/kotal-data
            - name: config
              mountPath: /home/prysm/kotal-config
            - name: prysm-key-1
              mountPath: /home/prysm/.kotal-secrets/validator-keys/prysm-key-1
            - name: prysm-key-2
              mountPath: /home/prysm/.kotal-secrets/validator-keys/prysm-key-2
            - name: prysm-wallet
              readOnly: true
              mountPath: /home/prysm/.kotal-secrets/prysm-wallet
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
  Validator/create-and-edit/prysm:
    ready:
      status: 'True'
      reason: Reconciled
      message: ''
