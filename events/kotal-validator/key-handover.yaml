format: torpor.dev/recording/v1
function: kotal-validator
description: A second Validator names the first one's key, and runs only once that one is deleted.
namespace: key-handover
steps:
- apply:
    apiVersion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    metadata:
      name: first
      namespace: key-handover
    spec:
      client: teku
      network: hoodi
      image: consensys/teku:latest
      beaconEndpoints:
      - http://beacon:5051
      keystores:
      - secretName: teku-key
      feeRecipient: '0x1111111111111111111111111111111111111111'
- event:
    specversion: '1.0'
    id: 5123aad7-116f-462e-8551-01134d98c606
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:03.988658Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/key-handover/validators/first
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: first
    namespace: key-handover
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: first
        namespace: key-handover
        uid: 05e68727-a599-45cf-bbad-139af06cee22
        resourceVersion: '312'
- event:
    specversion: '1.0'
    id: a3ab0f96-110e-4e1b-98d2-a087366250e1
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:04.937924Z'
    subject: /apis/v1/namespaces/key-handover/configmaps/first
    apiversion: v1
    kind: ConfigMap
    name: first
    namespace: key-handover
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: first
        namespace: key-handover
        uid: 842d13e8-8e0d-49fa-93bb-876d61b0b432
        resourceVersion: '313'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 05e68727-a599-45cf-bbad-139af06cee22
        annotations:
          torpor.dev/hash: 7b077f2e0e08e7d46c3ce17e23fdcc70
          torpor.dev/parent: Validator.ethereum2.kotal.io/first
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: first
          uid: 05e68727-a599-45cf-bbad-139af06cee22
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 5816bfd5-f90e-4389-8e99-f3d3a9672aa5
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:04.956022Z'
    subject: /apis/v1/namespaces/key-handover/persistentvolumeclaims/first
    apiversion: v1
    kind: PersistentVolumeClaim
    name: first
    namespace: key-handover
    data:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: first
        namespace: key-handover
        uid: 26799579-7206-4b3d-b329-1576d93ccf39
        resourceVersion: '314'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 05e68727-a599-45cf-bbad-139af06cee22
        annotations:
          torpor.dev/hash: cf0cef61ebf61841d2114b94c3f08fe4
          torpor.dev/keep: 'true'
          torpor.dev/parent: Validator.ethereum2.kotal.io/first
- event:
    specversion: '1.0'
    id: 3f35dce9-c644-40ca-8e2e-ad6bf9fd5f4e
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:04.963673Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/key-handover/validators/first
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: first
    namespace: key-handover
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: first
        namespace: key-handover
        uid: 05e68727-a599-45cf-bbad-139af06cee22
        resourceVersion: '315'
- event:
    specversion: '1.0'
    id: ecb34b14-775c-46f2-aee8-d36a07b874cc
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:04.984635Z'
    subject: /apis/v1/namespaces/key-handover/configmaps/torpor-claim-2ccf84ac1425ebeb3d158550ccf0e9ab
    apiversion: v1
    kind: ConfigMap
    name: torpor-claim-2ccf84ac1425ebeb3d158550ccf0e9ab
    namespace: key-handover
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: torpor-claim-2ccf84ac1425ebeb3d158550ccf0e9ab
        namespace: key-handover
        uid: 68e641bf-94d8-4200-b79e-900c5a3d7caa
        resourceVersion: '316'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/holder: first
          torpor.dev/parent-uid: 05e68727-a599-45cf-bbad-139af06cee22
        annotations:
          torpor.dev/fence: 05e68727-a599-45cf-bbad-139af06cee22/1
          torpor.dev/hash: d991245302509be9e434810177239fd3
          torpor.dev/parent: Validator.ethereum2.kotal.io/first
- event:
    specversion: '1.0'
    id: ccaafbfb-317f-43b8-be77-eff0b5e17aff
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:05.001020Z'
    subject: /apis/apps/v1/namespaces/key-handover/statefulsets/first
    apiversion: apps/v1
    kind: StatefulSet
    name: first
    namespace: key-handover
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: first
        namespace: key-handover
        uid: 51c2285e-0c8e-4a8b-ba3a-d755060a98a8
        resourceVersion: '317'
        labels:
          torpor.dev/claim-2ccf84ac1425ebeb3d158550ccf0e9ab: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 05e68727-a599-45cf-bbad-139af06cee22
        annotations:
          torpor.dev/fence: 05e68727-a599-45cf-bbad-139af06cee22/1
          torpor.dev/hash: c2f87ea0c608bcf2f681c974f40b0ae9
          torpor.dev/parent: Validator.ethereum2.kotal.io/first
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: first
          uid: 05e68727-a599-45cf-bbad-139af06cee22
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 7fa3886b-6b54-4fda-a0a2-f4ac77416f01
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:05.018622Z'
    subject: /apis/apps/v1/namespaces/key-handover/statefulsets/first
    apiversion: apps/v1
    kind: StatefulSet
    name: first
    namespace: key-handover
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: first
        namespace: key-handover
        uid: 51c2285e-0c8e-4a8b-ba3a-d755060a98a8
        resourceVersion: '319'
        labels:
          torpor.dev/claim-2ccf84ac1425ebeb3d158550ccf0e9ab: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 05e68727-a599-45cf-bbad-139af06cee22
        annotations:
          torpor.dev/fence: 05e68727-a599-45cf-bbad-139af06cee22/1
          torpor.dev/hash: c2f87ea0c608bcf2f681c974f40b0ae9
          torpor.dev/parent: Validator.ethereum2.kotal.io/first
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: first
          uid: 05e68727-a599-45cf-bbad-139af06cee22
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: a3057d2b-7f6e-4563-a839-3757878f2a18
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:05.055595Z'
    subject: /apis/apps/v1/namespaces/key-handover/statefulsets/first
    apiversion: apps/v1
    kind: StatefulSet
    name: first
    namespace: key-handover
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: first
        namespace: key-handover
        uid: 51c2285e-0c8e-4a8b-ba3a-d755060a98a8
        resourceVersion: '320'
        labels:
          torpor.dev/claim-2ccf84ac1425ebeb3d158550ccf0e9ab: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 05e68727-a599-45cf-bbad-139af06cee22
        annotations:
          torpor.dev/fence: 05e68727-a599-45cf-bbad-139af06cee22/1
          torpor.dev/hash: 35b66363fe72b04df5b5412f05dc2d27
          torpor.dev/parent: Validator.ethereum2.kotal.io/first
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: first
          uid: 05e68727-a599-45cf-bbad-139af06cee22
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 11418022-fe30-4347-b8d1-5f1271cfefb4
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:05.074849Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/key-handover/validators/first
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: first
    namespace: key-handover
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: first
        namespace: key-handover
        uid: 05e68727-a599-45cf-bbad-139af06cee22
        resourceVersion: '322'
- event:
    specversion: '1.0'
    id: b8f21e75-fd5c-42c1-bf5a-8fac3c45e142
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:05.079122Z'
    subject: /apis/apps/v1/namespaces/key-handover/statefulsets/first
    apiversion: apps/v1
    kind: StatefulSet
    name: first
    namespace: key-handover
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: first
        namespace: key-handover
        uid: 51c2285e-0c8e-4a8b-ba3a-d755060a98a8
        resourceVersion: '324'
        labels:
          torpor.dev/claim-2ccf84ac1425ebeb3d158550ccf0e9ab: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 05e68727-a599-45cf-bbad-139af06cee22
        annotations:
          torpor.dev/fence: 05e68727-a599-45cf-bbad-139af06cee22/1
          torpor.dev/hash: 35b66363fe72b04df5b5412f05dc2d27
          torpor.dev/parent: Validator.ethereum2.kotal.io/first
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: first
          uid: 05e68727-a599-45cf-bbad-139af06cee22
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: eee43a15-9773-4a5c-8c18-15a176a8ca72
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:05.113237Z'
    subject: /apis/apps/v1/namespaces/key-handover/statefulsets/first
    apiversion: apps/v1
    kind: StatefulSet
    name: first
    namespace: key-handover
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: first
        namespace: key-handover
        uid: 51c2285e-0c8e-4a8b-ba3a-d755060a98a8
        resourceVersion: '326'
        labels:
          torpor.dev/claim-2ccf84ac1425ebeb3d158550ccf0e9ab: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 05e68727-a599-45cf-bbad-139af06cee22
        annotations:
          torpor.dev/fence: 05e68727-a599-45cf-bbad-139af06cee22/1
          torpor.dev/hash: 35b66363fe72b04df5b5412f05dc2d27
          torpor.dev/parent: Validator.ethereum2.kotal.io/first
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: first
          uid: 05e68727-a599-45cf-bbad-139af06cee22
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 75975b3e-c704-44c4-9641-52b4c26a7792
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:05.169305Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/key-handover/validators/first
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: first
    namespace: key-handover
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: first
        namespace: key-handover
        uid: 05e68727-a599-45cf-bbad-139af06cee22
        resourceVersion: '327'
- apply:
    apiVersion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    metadata:
      name: second
      namespace: key-handover
    spec:
      client: teku
      network: hoodi
      image: consensys/teku:latest
      beaconEndpoints:
      - http://beacon:5051
      keystores:
      - secretName: teku-key
      feeRecipient: '0x1111111111111111111111111111111111111111'
- event:
    specversion: '1.0'
    id: 8c9e8c63-5d83-4de2-b786-e6fa781b5823
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:06.311225Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/key-handover/validators/second
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: second
    namespace: key-handover
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: second
        namespace: key-handover
        uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        resourceVersion: '329'
- event:
    specversion: '1.0'
    id: 3a8084d1-0c58-4cdd-a8c8-0b14a52178aa
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:06.333137Z'
    subject: /apis/v1/namespaces/key-handover/configmaps/second
    apiversion: v1
    kind: ConfigMap
    name: second
    namespace: key-handover
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: second
        namespace: key-handover
        uid: efc03acb-f9d6-4f34-b183-abbcb806c9d1
        resourceVersion: '330'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        annotations:
          torpor.dev/hash: 7dcb27c8b02181b827ef4f39ba145d1e
          torpor.dev/parent: Validator.ethereum2.kotal.io/second
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: second
          uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 66eb995f-3fd3-4d35-b1b5-31d46cbcc6f7
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:06.347048Z'
    subject: /apis/v1/namespaces/key-handover/persistentvolumeclaims/second
    apiversion: v1
    kind: PersistentVolumeClaim
    name: second
    namespace: key-handover
    data:
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata:
        name: second
        namespace: key-handover
        uid: ce73fbea-5397-42e9-8ecc-27468f2ae894
        resourceVersion: '331'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        annotations:
          torpor.dev/hash: 9dba52241d459ec5f75a3c6a222eec79
          torpor.dev/keep: 'true'
          torpor.dev/parent: Validator.ethereum2.kotal.io/second
- event:
    specversion: '1.0'
    id: 1ad5484d-f9df-4e3a-99d1-d7eaca51600c
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:06.360109Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/key-handover/validators/second
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: second
    namespace: key-handover
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: second
        namespace: key-handover
        uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        resourceVersion: '332'
- event:
    specversion: '1.0'
    id: eb193d1c-a098-49c1-adf0-379ce9c12a20
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:06.379270Z'
    subject: /apis/apps/v1/namespaces/key-handover/statefulsets/second
    apiversion: apps/v1
    kind: StatefulSet
    name: second
    namespace: key-handover
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: second
        namespace: key-handover
        uid: f632002e-bb5d-4558-a2f1-078aacfcdb79
        resourceVersion: '333'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        annotations:
          torpor.dev/fence: fbe7a035-05b8-4b41-a908-e68ff440c5b6/1
          torpor.dev/hash: ae6c255b83cd637314c00cfb37d14303
          torpor.dev/parent: Validator.ethereum2.kotal.io/second
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: second
          uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: a2f0fe5b-bd6f-40ac-95bd-07e409f0c59a
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:06.395111Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/key-handover/validators/second
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: second
    namespace: key-handover
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: second
        namespace: key-handover
        uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        resourceVersion: '335'
- event:
    specversion: '1.0'
    id: c4deaf96-98e7-46dd-9e2b-309157b095a9
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:06.404740Z'
    subject: /apis/apps/v1/namespaces/key-handover/statefulsets/second
    apiversion: apps/v1
    kind: StatefulSet
    name: second
    namespace: key-handover
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: second
        namespace: key-handover
        uid: f632002e-bb5d-4558-a2f1-078aacfcdb79
        resourceVersion: '337'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        annotations:
          torpor.dev/fence: fbe7a035-05b8-4b41-a908-e68ff440c5b6/1
          torpor.dev/hash: ae6c255b83cd637314c00cfb37d14303
          torpor.dev/parent: Validator.ethereum2.kotal.io/second
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: second
          uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
          controller: true
          blockOwnerDeletion: true
- delete:
    apiVersion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    metadata:
      name: first
      namespace: key-handover
- event:
    specversion: '1.0'
    id: 058a87f6-0c13-4523-909a-2d1af1ad0a3b
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:07.636464Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/key-handover/validators/first
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: first
    namespace: key-handover
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: first
        namespace: key-handover
        uid: 05e68727-a599-45cf-bbad-139af06cee22
        resourceVersion: '338'
- event:
    specversion: '1.0'
    id: 1d6d2347-3e01-4448-ba97-acdbaf4e2f8d
    type: dev.knative.apiserver.resource.delete
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:07.662594Z'
    subject: /apis/apps/v1/namespaces/key-handover/statefulsets/first
    apiversion: apps/v1
    kind: StatefulSet
    name: first
    namespace: key-handover
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: first
        namespace: key-handover
        uid: 51c2285e-0c8e-4a8b-ba3a-d755060a98a8
        resourceVersion: '339'
        labels:
          torpor.dev/claim-2ccf84ac1425ebeb3d158550ccf0e9ab: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 05e68727-a599-45cf-bbad-139af06cee22
        annotations:
          torpor.dev/fence: 05e68727-a599-45cf-bbad-139af06cee22/1
          torpor.dev/hash: 35b66363fe72b04df5b5412f05dc2d27
          torpor.dev/parent: Validator.ethereum2.kotal.io/first
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: first
          uid: 05e68727-a599-45cf-bbad-139af06cee22
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 22f192d8-83a7-415b-850f-d07ba392538b
    type: dev.knative.apiserver.resource.delete
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:07.694476Z'
    subject: /apis/v1/namespaces/key-handover/configmaps/torpor-claim-2ccf84ac1425ebeb3d158550ccf0e9ab
    apiversion: v1
    kind: ConfigMap
    name: torpor-claim-2ccf84ac1425ebeb3d158550ccf0e9ab
    namespace: key-handover
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: torpor-claim-2ccf84ac1425ebeb3d158550ccf0e9ab
        namespace: key-handover
        uid: 68e641bf-94d8-4200-b79e-900c5a3d7caa
        resourceVersion: '343'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/holder: first
          torpor.dev/parent-uid: 05e68727-a599-45cf-bbad-139af06cee22
        annotations:
          torpor.dev/fence: 05e68727-a599-45cf-bbad-139af06cee22/1
          torpor.dev/hash: d991245302509be9e434810177239fd3
          torpor.dev/parent: Validator.ethereum2.kotal.io/first
- event:
    specversion: '1.0'
    id: 92894f0b-e312-4d21-902c-320bdcab15b1
    type: dev.knative.apiserver.resource.delete
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:07.718672Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/key-handover/validators/first
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: first
    namespace: key-handover
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: first
        namespace: key-handover
        uid: 05e68727-a599-45cf-bbad-139af06cee22
        resourceVersion: '344'
- event:
    specversion: '1.0'
    id: 73aa9ab9-93d4-4504-8f21-49927f662370
    type: dev.knative.apiserver.resource.delete
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:07.746675Z'
    subject: /apis/v1/namespaces/key-handover/configmaps/first
    apiversion: v1
    kind: ConfigMap
    name: first
    namespace: key-handover
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: first
        namespace: key-handover
        uid: 842d13e8-8e0d-49fa-93bb-876d61b0b432
        resourceVersion: '345'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: 05e68727-a599-45cf-bbad-139af06cee22
        annotations:
          torpor.dev/hash: 7b077f2e0e08e7d46c3ce17e23fdcc70
          torpor.dev/parent: Validator.ethereum2.kotal.io/first
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: first
          uid: 05e68727-a599-45cf-bbad-139af06cee22
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: f16aa0c0-7be8-421d-818b-d14cde87d701
    type: dev.knative.apiserver.resource.add
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:07.837808Z'
    subject: /apis/v1/namespaces/key-handover/configmaps/torpor-claim-2ccf84ac1425ebeb3d158550ccf0e9ab
    apiversion: v1
    kind: ConfigMap
    name: torpor-claim-2ccf84ac1425ebeb3d158550ccf0e9ab
    namespace: key-handover
    data:
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: torpor-claim-2ccf84ac1425ebeb3d158550ccf0e9ab
        namespace: key-handover
        uid: 07c5c398-9dec-45db-af37-ff5aa73e4e5f
        resourceVersion: '346'
        labels:
          torpor.dev/function: kotal-validator
          torpor.dev/holder: second
          torpor.dev/parent-uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        annotations:
          torpor.dev/fence: fbe7a035-05b8-4b41-a908-e68ff440c5b6/1
          torpor.dev/hash: 2992fd3f3b420b1058d4b549b870f315
          torpor.dev/parent: Validator.ethereum2.kotal.io/second
- event:
    specversion: '1.0'
    id: c0e28c8f-f8eb-446c-a6fc-cd170c4b6a31
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:07.881539Z'
    subject: /apis/apps/v1/namespaces/key-handover/statefulsets/second
    apiversion: apps/v1
    kind: StatefulSet
    name: second
    namespace: key-handover
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: second
        namespace: key-handover
        uid: f632002e-bb5d-4558-a2f1-078aacfcdb79
        resourceVersion: '347'
        labels:
          torpor.dev/claim-2ccf84ac1425ebeb3d158550ccf0e9ab: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        annotations:
          torpor.dev/fence: fbe7a035-05b8-4b41-a908-e68ff440c5b6/1
          torpor.dev/hash: 1aaa9f4887f8457d2ebd2c61587cc06a
          torpor.dev/parent: Validator.ethereum2.kotal.io/second
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: second
          uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 3676d2ef-1f86-40d0-8efb-f71d63f2254d
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:07.894882Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/key-handover/validators/second
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: second
    namespace: key-handover
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: second
        namespace: key-handover
        uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        resourceVersion: '349'
- event:
    specversion: '1.0'
    id: 552915f4-e307-4b2f-b891-b45360ce70b3
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:07.909198Z'
    subject: /apis/apps/v1/namespaces/key-handover/statefulsets/second
    apiversion: apps/v1
    kind: StatefulSet
    name: second
    namespace: key-handover
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: second
        namespace: key-handover
        uid: f632002e-bb5d-4558-a2f1-078aacfcdb79
        resourceVersion: '351'
        labels:
          torpor.dev/claim-2ccf84ac1425ebeb3d158550ccf0e9ab: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        annotations:
          torpor.dev/fence: fbe7a035-05b8-4b41-a908-e68ff440c5b6/1
          torpor.dev/hash: 1aaa9f4887f8457d2ebd2c61587cc06a
          torpor.dev/parent: Validator.ethereum2.kotal.io/second
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: second
          uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 64044270-d1c8-43e6-a59b-fd4c4b6f1930
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:07.924856Z'
    subject: /apis/apps/v1/namespaces/key-handover/statefulsets/second
    apiversion: apps/v1
    kind: StatefulSet
    name: second
    namespace: key-handover
    data:
      apiVersion: apps/v1
      kind: StatefulSet
      metadata:
        name: second
        namespace: key-handover
        uid: f632002e-bb5d-4558-a2f1-078aacfcdb79
        resourceVersion: '353'
        labels:
          torpor.dev/claim-2ccf84ac1425ebeb3d158550ccf0e9ab: 'true'
          torpor.dev/function: kotal-validator
          torpor.dev/parent-uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        annotations:
          torpor.dev/fence: fbe7a035-05b8-4b41-a908-e68ff440c5b6/1
          torpor.dev/hash: 1aaa9f4887f8457d2ebd2c61587cc06a
          torpor.dev/parent: Validator.ethereum2.kotal.io/second
        ownerReferences:
        - apiVersion: ethereum2.kotal.io/v1alpha1
          kind: Validator
          name: second
          uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
          controller: true
          blockOwnerDeletion: true
- event:
    specversion: '1.0'
    id: 527c25c0-80ba-4314-a8a0-d0fbc563ca3d
    type: dev.knative.apiserver.resource.update
    source: https://127.0.0.1:44001
    time: '2026-12-25T16:21:07.972260Z'
    subject: /apis/ethereum2.kotal.io/v1alpha1/namespaces/key-handover/validators/second
    apiversion: ethereum2.kotal.io/v1alpha1
    kind: Validator
    name: second
    namespace: key-handover
    data:
      apiVersion: ethereum2.kotal.io/v1alpha1
      kind: Validator
      metadata:
        name: second
        namespace: key-handover
        uid: fbe7a035-05b8-4b41-a908-e68ff440c5b6
        resourceVersion: '354'
result:
  ConfigMap/key-handover/second:
    owners:
    - Validator/second
  ConfigMap/key-handover/torpor-claim-2ccf84ac1425ebeb3d158550ccf0e9ab:
    owners: []
    dataKeys:
    - claimed
    - holder
  PersistentVolumeClaim/key-handover/first:
    owners: []
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 200Gi
      volumeMode: Filesystem
  PersistentVolumeClaim/key-handover/second:
    owners: []
    spec:
      accessModes:
      - ReadWriteOnce
      resources:
        requests:
          storage: 200Gi
      volumeMode: Filesystem
  StatefulSet/key-handover/second:
    owners:
    - Validator/second
    spec:
      replicas: 1
      selector:
        matchLabels:
          app.kubernetes.io/component: ethereum2-validator
          app.kubernetes.io/created-by: ethereum2-validator-controller
          app.kubernetes.io/instance: second
          app.kubernetes.io/managed-by: kotal-operator
          app.kubernetes.io/name: teku
          kotal.io/network: hoodi
          kotal.io/protocol: ethereum2
      template:
        metadata:
          labels:
            app.kubernetes.io/component: ethereum2-validator
            app.kubernetes.io/created-by: ethereum2-validator-controller
            app.kubernetes.io/instance: second
            app.kubernetes.io/managed-by: kotal-operator
            app.kubernetes.io/name: teku
            kotal.io/network: hoodi
            kotal.io/protocol: ethereum2
        spec:
          volumes:
          - name: data
            persistentVolumeClaim:
              claimName: second
          - name: config
            configMap:
              name: second
              defaultMode: 420
          - name: teku-key
            secret:
              secretName: teku-key
              items:
              - key: keystore
                path: keystore-0.json
              - key: password
                path: password.txt
              defaultMode: 420
          containers:
          - name: validator
            image: consensys/teku:latest
            args:
            - vc
            - --data-path
            - /opt/teku/kotal-data
            - --network
            - auto
            - --validators-keystore-locking-enabled
            - 'false'
            - --validators-proposer-default-fee-recipient
            - '0x1111111111111111111111111111111111111111'
            - --beacon-node-api-endpoint
            - http://beacon:5051
            - --validators-graffiti
            - Powered by Kotal
            - --validator-keys
            - /opt/teku/.kotal-secrets/validator-keys/teku-key/keystore-0.json:/opt/teku/.kotal-secrets/validator-keys/teku-key/password.txt
            resources:
              limits:
                cpu: '8'
                memory: 16Gi
              requests:
                cpu: '4'
                memory: 8Gi
            volumeMounts:
            - name: data
              mountPath: /opt/teku/kotal-data
            - name: config
              mountPath: /opt/teku/kotal-config
            - name: teku-key
              mountPath: /opt/teku/.kotal-secrets/validator-keys/teku-key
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
  Validator/key-handover/second:
    ready:
      status: 'True'
      reason: Reconciled
      message: ''
