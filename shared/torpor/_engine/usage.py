"""What StatefulSets and their pods are really using, whatever the claims say.

A workload has a label for each claim that its pods may need. That keeps a rival out even when the
claim has been deleted by hand. One that an earlier controller started, or that someone has edited,
is judged by the operator's `in_use`.
"""

from collections.abc import Iterable, Set

from torpor._declarations import Exclusive
from torpor._engine import ownership
from torpor._engine.claims import FEW, identify
from torpor._engine.inputs import selector
from torpor._kube.client import Client
from torpor._kube.objects import JSON, Kind, Ref, is_deleting, labels
from torpor.kinds import POD, STATEFUL_SET

_CLAIM_LABEL = "torpor.dev/claim-"


def claim_labels(ids: Iterable[str]) -> dict[str, str]:
    return {_CLAIM_LABEL + claim_id: "true" for claim_id in sorted(ids)}


def labelled(stateful_set: JSON | None) -> set[str]:
    """The ids of the claims that it is labelled with."""
    names = labels(stateful_set) if stateful_set else ()
    return {name.removeprefix(_CLAIM_LABEL) for name in names if name.startswith(_CLAIM_LABEL)}


def is_at_rest(stateful_set: JSON) -> bool:
    """Whether it is stopped, and its controller has seen that and counts no pod."""
    seen = stateful_set.get("status", {}).get("observedGeneration", 0)
    is_seen = seen >= stateful_set["metadata"]["generation"]
    return is_seen and not _has_pods(stateful_set) and not is_deleting(stateful_set)


def _has_pods(stateful_set: JSON) -> bool:
    return bool(stateful_set["spec"]["replicas"] or stateful_set.get("status", {}).get("replicas"))


class Usage:
    """Seen from the workload at `ref`. None of these reads is an input that is confirmed."""

    def __init__(
        self, client: Client, function: str, parent_kind: Kind, exclusive: Exclusive, ref: Ref
    ) -> None:
        self._client = client
        self._function = function
        self._parent_kind = parent_kind
        self._exclusive = exclusive
        self._ref = ref

    def by_template(self, stateful_set: JSON, parent: JSON | None) -> dict[str, str]:
        """The things, by id, that its pod template uses."""
        return identify(self._function, self._exclusive.in_use(stateful_set, parent))

    def by_pods(self, stateful_set: JSON | None, parent: JSON | None) -> dict[str, str]:
        """The same, if any pod may come from that template."""
        if stateful_set is None:
            return {}
        # When we stop a workload we also update its template, so its last pod is of an older one.
        is_marked = ownership.FUNCTION_LABEL in labels(stateful_set)
        is_live = stateful_set["spec"]["replicas"] if is_marked else _has_pods(stateful_set)
        return self.by_template(stateful_set, parent) if is_live else {}

    def by_others(self, ids: Set[str]) -> dict[str, str]:
        """For each of these things that another workload uses, which one."""
        if not ids:
            return {}
        everyone = selector(self._exclusive.labels)
        selectors = [everyone] if len(ids) > FEW else sorted(claim_labels(ids))
        users = {
            claim_id: other
            for wanted in selectors
            for other in self._others(wanted)
            for claim_id in labelled(other) & ids
        }
        for other in filter(_has_pods, self._others(f"{everyone},!{ownership.FUNCTION_LABEL}")):
            parent = self._client.get(Ref.of(self._parent_kind, other))
            users |= dict.fromkeys(self.by_template(other, parent).keys() & ids, other)
        return {i: f"StatefulSet {other['metadata']['name']}" for i, other in users.items()}

    def has_pods(self) -> bool:
        ours = {**self._exclusive.labels, self._exclusive.name_label: self._ref.name}
        return bool(self._client.list(POD, self._ref.namespace, selector(ours)))

    def _others(self, label_selector: str) -> list[JSON]:
        found = self._client.list(STATEFUL_SET, self._ref.namespace, label_selector)
        return [other for other in found if other["metadata"]["name"] != self._ref.name]
