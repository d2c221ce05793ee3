"""Records the scenarios in events/kotal-validator/ from the relay. `make recordings` runs it."""

import tempfile
from pathlib import Path

from tests.support.cluster import Cluster, install
from tests.support.paths import EXAMPLES
from torpor._local.control_plane import ControlPlane
from torpor._local.documents import read_objects
from torpor._local.kubelet import simulate_readiness
from torpor._local.recording import Recorder, Recording, Step, end_state
from torpor._local.relay import Relay
from torpor._local.waiting import wait_for
from torpor._manifests.functions import load_function
from torpor._manifests.installation import build_installation


def example(client, name=None):
    ((_, obj),) = read_objects([str(EXAMPLES / f"{client}.yaml")])
    return {**obj, "metadata": {"name": name or client}}


def about(name, kind="Validator", api_version="ethereum2.kotal.io/v1alpha1", **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


SCENARIOS = {
    "create-and-edit": (
        "A Prysm validator is created, then gets new graffiti.",
        [("apply", example("prysm")), ("patch", about("prysm", spec={"graffiti": "edited"}))],
    ),
    "children-are-restored": (
        "Someone deletes the ConfigMap and scales the StatefulSet to zero.",
        [
            ("apply", example("nimbus")),
            ("delete", about("nimbus", "ConfigMap", "v1")),
            ("patch", about("nimbus", "StatefulSet", "apps/v1", spec={"replicas": 0})),
        ],
    ),
    "bad-spec": (
        "An edit makes the spec invalid. The validator runs on as it was.",
        [
            ("apply", example("lighthouse")),
            ("patch", about("lighthouse", spec={"logging": "panic", "graffiti": "not applied"})),
        ],
    ),
    "key-handover": (
        "A second Validator names the first one's key, and runs only once that one is deleted.",
        [
            ("apply", example("teku", "first")),
            ("apply", example("teku", "second")),
            ("delete", about("first")),
        ],
    ),
}


def record(admin, function, folder, name):
    description, actions = SCENARIOS[name]
    cluster, recorder = Cluster(admin, name), Recorder(admin)
    with Relay(admin, function, folder, recorder, idle_seconds=60, namespace=name) as relay:
        for verb, obj in actions:
            count = len(recorder.steps) + 1
            metadata = {**obj["metadata"], "namespace": name}
            recorder.perform(Step(**{verb: {**obj, "metadata": metadata}}))
            wait_for("its event", lambda count=count: len(recorder.steps) > count)
            wait_for("quiet", lambda: relay.quiet_seconds > 1)
            cluster.settle(ready=True)
    return Recording(
        format="torpor.dev/recording/v1",
        function=function.name,
        description=description,
        namespace=name,
        steps=recorder.steps,
        result=end_state(admin, function, name),
    )


if __name__ == "__main__":
    kotal = load_function("kotal-validator")
    with (
        tempfile.TemporaryDirectory() as scratch,
        ControlPlane(Path(scratch), build_installation(kotal).crds) as plane,
    ):
        install(plane.admin, kotal, Path(scratch))
        simulate_readiness(plane.admin)
        for scenario in SCENARIOS:
            path = EXAMPLES.parent / f"{scenario}.yaml"
            record(plane.admin, kotal, Path(scratch), scenario).save(path)
            print(path)
