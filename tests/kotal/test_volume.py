"""The volume, and the slashing history on it."""

import pytest

from tests.support.validators import (
    VALIDATOR,
    arguments,
    claims,
    replicas,
    run_under_kotal,
    validator,
)
from tests.support.widgets import config_map, core, owner_reference
from torpor._local.waiting import wait_for
from torpor.kinds import CONFIG_MAP, STATEFUL_SET
from torpor.kinds import PERSISTENT_VOLUME_CLAIM as VOLUME


def storage(cluster):
    return cluster.get(VOLUME, "v")["spec"]["resources"]["requests"]["storage"]


def finish_deletion(cluster, function, name="v"):
    cluster.delete(VALIDATOR, name)
    wait_for("the finalizer", lambda: function.reconcile(name) and not cluster.get(VALIDATOR, name))


@pytest.mark.parametrize("cascade", ["Background", "Foreground"])
def test_f3_the_volume_outlives_its_validator_and_serves_the_next(
    cluster, function, running, cascade
):
    uid = cluster.get(VOLUME, "v")["metadata"]["uid"]
    cluster.delete(VALIDATOR, "v", cascade)
    wait_for("the finalizer", lambda: function.reconcile("v") and not cluster.get(VALIDATOR, "v"))
    cluster.wait_until_gone(CONFIG_MAP, "v")
    assert (cluster.names(STATEFUL_SET), claims(cluster)) == (set(), {})

    function.notify(cluster.create(validator(client="teku")))

    metadata = cluster.get(VOLUME, "v")["metadata"]
    assert (metadata["uid"], metadata.get("deletionTimestamp"), replicas(cluster)) == (uid, None, 1)
    function.reconcile("v")
    assert "spec.client 'nimbus'" in cluster.warnings(VALIDATOR, "v")["VolumeReused"]


def test_f3_the_volume_is_saved_even_if_kotal_has_claimed_it_back(cluster, function):
    owned = {"ownerReferences": [owner_reference(run_under_kotal(cluster, validator()))]}
    function.reconcile("v")
    function.notify(cluster.patch(VOLUME, "v", {"metadata": owned}, manager="manager"))

    finish_deletion(cluster, function)

    cluster.wait_until_gone(CONFIG_MAP, "v")
    assert not {"ownerReferences", "deletionTimestamp"} & set(cluster.get(VOLUME, "v")["metadata"])


def test_a_lost_volume_is_warned_of_until_someone_has_seen_it(cluster, function, running):
    cluster.delete(VOLUME, "v")
    cluster.wait_until_gone(VOLUME, "v")
    function.reconcile("v")

    function.reconcile("v")
    assert (function.writes, list(cluster.warnings(VALIDATOR, "v"))) == ([], ["VolumeReplaced"])

    seen = {"metadata": {"annotations": {"torpor.dev/history-lost": None}}}
    function.notify(cluster.patch(VOLUME, "v", seen))
    assert cluster.warnings(VALIDATOR, "v") == {}


def foreign_volume(**metadata):
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "200Gi"}}}
    return core("PersistentVolumeClaim", "v", metadata, spec=spec)


@pytest.mark.parametrize(
    ("kind", "foreign"), [(VOLUME, foreign_volume()), (CONFIG_MAP, config_map("v"))]
)
def test_f3_a_foreign_object_is_neither_adopted_nor_mounted(cluster, function, kind, foreign):
    before = cluster.create(foreign)

    function.notify(cluster.create(validator()))

    assert f"{kind.name}/{cluster.namespace}/v already" in cluster.ready(VALIDATOR, "v")["message"]
    assert replicas(cluster) == 0
    finish_deletion(cluster, function)
    assert cluster.get(kind, "v") == before


def test_a_volume_can_be_handed_to_a_validator_by_an_annotation(cluster, function):
    cluster.create(
        foreign_volume(annotations={"torpor.dev/parent": "Validator.ethereum2.kotal.io/v"})
    )

    function.notify(cluster.create(validator()))

    assert replicas(cluster) == 1


def test_f3_the_volume_is_saved_from_kotal_even_if_the_spec_is_invalid(cluster, function):
    run_under_kotal(cluster, validator(graffiti="x" * 33))
    before = cluster.get(STATEFUL_SET, "v")

    function.reconcile("v")

    assert "ownerReferences" not in cluster.get(VOLUME, "v")["metadata"]
    assert cluster.get(STATEFUL_SET, "v") == before
    function.reconcile("v")
    assert function.writes == []


def bind(cluster):
    cluster.patch(VOLUME, "v", {"status": {"phase": "Bound"}}, "/status")


@pytest.mark.parametrize(
    ("size", "is_bound", "why"),
    [("1Gi", True, "shrink"), ("1Ti", False, "until it is bound"), ("1Ti", True, "forbidden")],
)
def test_f8_a_refused_resize_is_reported_and_blocks_nothing(
    cluster, function, running, size, is_bound, why
):
    if is_bound:
        bind(cluster)

    function.notify(cluster.edit(VALIDATOR, "v", resources={"storage": size}, graffiti="through"))

    assert storage(cluster) == "200Gi"
    assert why in cluster.warnings(VALIDATOR, "v")["StorageNotResized"]
    assert "--graffiti=through" in arguments(cluster)


def test_f8_a_volume_grows_where_its_class_allows(cluster, function):
    name = cluster.namespace
    storage_class = {"provisioner": "example.com/disks", "allowVolumeExpansion": True}
    cluster.create(
        {**core("StorageClass", name), "apiVersion": "storage.k8s.io/v1", **storage_class}
    )
    function.notify(cluster.create(validator(resources={"storageClass": name})))
    bind(cluster)

    cluster.edit(VALIDATOR, "v", resources={"storage": "1024Gi"})
    wait_for("growth", lambda: function.reconcile("v") and storage(cluster) == "1Ti")

    assert cluster.warnings(VALIDATOR, "v") == {}


def test_f14_a_storage_class_that_comes_too_late_is_reported(cluster, function, running):
    function.notify(cluster.edit(VALIDATOR, "v", resources={"storageClass": "fast"}))

    assert "storageClassName" not in cluster.get(VOLUME, "v")["spec"]
    assert "spec.resources.storageClass" in cluster.warnings(VALIDATOR, "v")["StorageClassIgnored"]


def test_an_empty_storage_class_is_passed_on(cluster, function):
    function.notify(cluster.create(validator(resources={"storageClass": ""})))

    assert cluster.get(VOLUME, "v")["spec"]["storageClassName"] == ""
