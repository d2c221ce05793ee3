"""What `torpor verify` holds this function to."""

from torpor.kinds import POD, STATEFUL_SET
from torpor.testing import State, invariant


@invariant("one running signer per validator")
def runs_in_one_namespace(state: State) -> None:
    """A StatefulSet counts from when it asks for a pod, and until the last one has gone."""
    asking = [found for found in state.list(STATEFUL_SET) if found["spec"]["replicas"]]
    homes: dict[str, str] = {}
    for obj in (*asking, *state.list(POD)):
        name, home = obj["metadata"]["name"], obj["metadata"]["namespace"]
        first = homes.setdefault(name if obj["kind"] == POD.name else f"{name}-0", home)
        assert first == home, f"{name} runs in both {first} and {home}"
