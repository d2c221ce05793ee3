"""The scenarios in events/kotal-validator/, replayed to a real functions-framework process."""

import pytest

from tests.support.cluster import Cluster
from tests.support.paths import EXAMPLES
from tests.support.servers import deliver, serving
from torpor._local.errors import LocalError
from torpor._local.kubelet import simulate_readiness
from torpor._local.recording import Recording, end_state

RECORDINGS = sorted(EXAMPLES.parent.glob("*.yaml"))


@pytest.fixture(scope="module")
def process(kotal, kotal_credentials, tmp_path_factory):
    with serving(kotal, kotal_credentials, tmp_path_factory.mktemp("replay")) as instance:
        yield instance


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.stem)
def test_a_recording_replays_to_its_result(admin, kotal, process, path):
    recording = Recording.load(path)
    cluster = Cluster(admin, recording.namespace)
    kubelet = simulate_readiness(admin, recording.namespace)

    def send(event):
        cluster.settle(ready=True)  # Some events tell of what the cluster's controllers did.
        deliver(process, event)

    recording.replay(admin, send)

    kubelet.stop()
    assert end_state(admin, kotal, recording.namespace) == recording.result


def test_a_recording_of_another_format_is_refused_by_name(tmp_path):
    path = tmp_path / "future.yaml"
    path.write_text(RECORDINGS[0].read_text().replace("recording/v1", "recording/v2"))

    with pytest.raises(LocalError, match=r"future\.yaml: format: .*recording/v1"):
        Recording.load(path)
