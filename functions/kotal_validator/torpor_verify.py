"""What `torpor verify` holds this function to. It judges by the pods, and never by the claims."""

from collections.abc import Iterator

from torpor import JSON
from torpor.kinds import POD, STATEFUL_SET
from torpor.testing import State, invariant


@invariant("one running signer per key")
def one_signer_per_key(state: State) -> None:
    """A StatefulSet counts from when it asks for a pod, and until the last one has gone."""
    asking = [found for found in state.list(STATEFUL_SET) if found["spec"]["replicas"]]
    signers = [
        *((f"{s['metadata']['name']}-0", s, s["spec"]["template"]["spec"]) for s in asking),
        *((pod["metadata"]["name"], pod, pod["spec"]) for pod in state.list(POD)),
    ]
    holders: dict[tuple[str, str], str] = {}
    for name, obj, spec in signers:
        for key in _keystores(spec):
            first = holders.setdefault((obj["metadata"]["namespace"], key), name)
            assert first == name, f"the pods {first} and {name} both have the Secret {key}"


def _keystores(pod_spec: JSON) -> Iterator[str]:
    for volume in pod_spec.get("volumes", []):
        secret = volume.get("secret", {})
        if any(item["key"] == "keystore" for item in secret.get("items", [])):
            yield secret["secretName"]
