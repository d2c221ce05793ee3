"""The check that an operator gave the right objects, on what the benchmark's functions give."""

import pytest

from benchmarks.work import SERVERS, VALIDATORS, books, end_state


def converge(cluster, work):
    """The specs by name, and every object by its kind."""
    spec = work.spec("one", 0)
    cluster.install(work.origin)
    parent = {"apiVersion": work.kind.api_version, "kind": work.kind.name, "spec": spec}
    cluster.apply({**parent, "metadata": {"name": "one"}})
    cluster.settle()
    return {"one": spec}, [obj for kind in work.kinds for obj in cluster.list(kind)]


def the(kind, objects):
    (found,) = (obj for obj in objects if obj["kind"] == kind)
    return found


@pytest.mark.parametrize("work", [SERVERS, books(3)], ids=["servers", "books"])
def test_the_right_objects_pass_until_an_edit_is_not_followed(memory_cluster, work):
    specs, objects = converge(memory_cluster, work)

    assert list(work.problems(specs, objects)) == []
    problems = list(work.problems({"one": work.spec("one", 1)}, objects))
    assert problems
    assert all(problem.endswith("is not as its parent asks") for problem in problems)


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda all_: all_.remove(the("ConfigMap", all_)), "ConfigMap one is missing"),
        (lambda all_: the("ConfigMap", all_)["data"].popitem(), "ConfigMap one is not as"),
        (
            lambda all_: the("StatefulSet", all_)["spec"]["template"]["spec"]["volumes"].pop(),
            "StatefulSet one is not as",
        ),
        (
            lambda all_: the("PersistentVolumeClaim", all_)["metadata"].pop("ownerReferences"),
            "PersistentVolumeClaim one is not owned",
        ),
        (
            lambda all_: all_.append({"kind": "ConfigMap", "metadata": {"name": "stray"}}),
            "ConfigMap stray should not exist",
        ),
        (lambda all_: the("Server", all_)["metadata"].update(generation=2), "Server one has"),
        (lambda all_: the("Server", all_)["status"].update(readyReplicas=7), "Server one has"),
        (lambda all_: the("Server", all_)["status"].pop("conditions"), "Server one has"),
    ],
    ids=["missing", "key", "list", "owner", "stray", "generation", "replicas", "ready"],
)
def test_each_fault_is_named(memory_cluster, damage, problem):
    specs, objects = converge(memory_cluster, SERVERS)
    damage(objects)

    (found,) = SERVERS.problems(specs, objects)
    assert found.startswith(problem)


def test_a_validator_must_run_and_hold_its_claim(memory_cluster):
    specs, objects = converge(memory_cluster, VALIDATORS)
    # This cluster has controllers, and the benchmark's has none.
    the("Validator", objects)["status"]["conditions"] = [{"type": "Ready", "status": "False"}]
    assert list(VALIDATORS.problems(specs, objects)) == []

    the("StatefulSet", objects)["spec"]["replicas"] = 0
    objects = [obj for obj in objects if not obj["metadata"]["name"].startswith("torpor-claim")]
    assert list(VALIDATORS.problems(specs, objects)) == [
        "the claim of one is missing",
        "StatefulSet one is not as its parent asks",
    ]


def test_an_end_state_leaves_out_identity_and_time_alone(memory_cluster):
    _, objects = converge(memory_cluster, SERVERS)
    server, before = the("Server", objects), end_state(objects)

    server["metadata"]["uid"] = "another"
    server["status"]["conditions"][0]["lastTransitionTime"] = "2000-01-01T00:00:00Z"
    assert end_state(objects) == before

    server["status"]["conditions"][0]["reason"] = "Another"
    assert end_state(objects) != before
