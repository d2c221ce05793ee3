"""A StatefulSet that its parent can send to another namespace, and that never runs in two.

It is created stopped, and started only by an update whose preconditions come from before a live
list that showed no other. Of two passes that start it in different namespaces, one therefore sees
the other's StatefulSet, or finds that its own has gone.
"""

from collections.abc import Sequence

from torpor._engine.children import Children
from torpor._engine.desired import Child, stamp
from torpor._engine.inputs import Inputs, selector
from torpor._engine.parent import Parent
from torpor._kube.client import Client
from torpor._kube.objects import JSON, Ref
from torpor._outcomes import ChildError, Waiting
from torpor.kinds import POD, STATEFUL_SET


class Relocation:
    def __init__(self, client: Client, inputs: Inputs, parent: Parent, children: Children) -> None:
        self._client = client
        self._inputs = inputs
        self._parent = parent
        self._children = children

    def run(self, body: JSON, companions: Sequence[JSON]) -> JSON:
        reconciler, children = self._parent.reconciler, self._children
        workload, beside = self._stamp(body), list(map(self._stamp, companions))
        ref = workload.ref
        if ref.kind != STATEFUL_SET or POD not in reconciler.input_kinds:
            raise TypeError("`run_alone` takes a StatefulSet, and needs Pod in `reads`")
        if self._parent.ref.namespace:  # It could not tell its pods from those of a namesake.
            raise TypeError("`run_alone` is for a parent that has no namespace")
        children.wanted.update(child.ref for child in (workload, *beside))

        stopped = self._stamp({**body, "spec": {**body["spec"], "replicas": 0}})
        live = children.look(ref)
        if live is None:
            self._vacate(workload, beside)
            self._inputs.confirm()  # Or a namespace that the parent has left gets a stray.
            try:
                children.apply([stopped])
            except ChildError:
                children.apply(beside)
                raise
        if live is None or (children.is_ours(ref, live) and not self._was_started_by_us(live)):
            self._vacate(workload, beside)
        if not (live and live["spec"]["replicas"]) and any(map(self._is_taken, beside)):
            workload = stopped  # Its pod would mount, or be reached through, someone else's.
        return children.apply([*beside, workload])[-1]

    def _is_taken(self, child: Child) -> bool:
        live = self._children.look(child.ref)
        return live is not None and not self._children.is_ours(child.ref, live)

    def _stamp(self, obj: JSON) -> Child:
        return stamp(self._parent.reconciler, self._parent.live, obj)

    def _was_started_by_us(self, live: JSON) -> bool:
        """An earlier controller may have left a twin, also if it came back and kept our marks."""
        writers = {
            entry.get("manager")
            for entry in live["metadata"].get("managedFields") or []
            if "f:spec" in entry.get("fieldsV1", {}).get("f:spec", {}).get("f:template", {})
        }
        return bool(live["spec"]["replicas"]) and writers == {self._client.manager}

    def _vacate(self, workload: Child, beside: Sequence[Child]) -> None:
        """Delete it from every other namespace, and raise `Waiting` while any of it is left."""
        children, ref = self._children, workload.ref
        for other, live in children.namesakes(ref).items():
            if children.is_ours(other, live):
                # An earlier controller's have no label to be pruned by. They go first, since the
                # StatefulSet is all that leads here.
                theirs = [Ref(child.ref.kind, other.namespace, child.ref.name) for child in beside]
                children.delete(theirs, only_if=children.is_ours)
                children.delete([other], only_if=children.is_ours)
                if children.look(other):
                    raise _draining(other)

        labels = selector(workload.body["spec"]["template"]["metadata"]["labels"])
        for pod in (Ref.of(POD, found) for found in self._client.list(POD, None, labels)):
            if pod.namespace != ref.namespace and pod.name.rpartition("-")[0] == ref.name:
                raise _draining(pod)


def _draining(ref: Ref) -> Waiting:
    """No event can be relied on to end the wait: pods are not watched."""
    return Waiting(f"waiting for {ref} to end", reason="Draining", retry=True)
