"""Telling people how a pass went: the status and Kubernetes Events, each only when it is news."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from pydantic import BaseModel

from torpor._engine import status
from torpor._engine.drift import digest
from torpor._engine.parent import Parent
from torpor._engine.status import Notice
from torpor._engine.verdict import Outcome, Verdict
from torpor._kube.client import Client, path_of
from torpor._kube.errors import ApiError
from torpor._kube.objects import Kind, Ref

EVENT = Kind("v1", "Event")

_FAILURES = (Outcome.INVALID, Outcome.FAILED, Outcome.UNAVAILABLE, Outcome.BUG)
_NO_SUBRESOURCE = Notice(
    "NoStatusSubresource",
    "the CRD has no status subresource, so Events are the only report: apply this function's CRD",
)


class Report:
    def __init__(self, client: Client, parent: Parent, now: datetime) -> None:
        self._client = client
        self._parent = parent
        self._now = now
        self.wrote_status = False
        self.lost_events: list[str] = []

    def publish(
        self,
        verdict: Verdict,
        *,
        fields: BaseModel | None,
        warnings: Sequence[Notice],
        inventory: Iterable[Ref],
    ) -> None:
        parent = self._parent
        cause = Notice(verdict.reason, verdict.message)
        notices = [*warnings, cause] if verdict.outcome in _FAILURES else [*warnings]

        if parent.reconciler.has_status:
            said = status.notices_of(parent.live)
            new = status.compose(
                parent.live,
                verdict,
                fields=fields,
                warnings=warnings,
                inventory=inventory,
                now=self._now,
            )
            if new == parent.status:
                return
            self.wrote_status = self._may_have_subresource() and parent.write_status(new)
            if self.wrote_status:
                # Events expire within the hour, so it is the status that remembers them.
                self._emit([n for n in notices if n not in said], verdict, look_first=False)
                return
            notices.append(_NO_SUBRESOURCE)
        if verdict.outcome is Outcome.WAITING:
            notices.append(cause)
        self._emit(notices, verdict, look_first=True)

    def _may_have_subresource(self) -> bool:
        """Asks only when there is doubt, and the status would be the pass's sole write."""
        if self._parent.status or self._client.writes:
            return True
        try:
            self._client.request("GET", f"{path_of(self._parent.ref)}/status")
        except ApiError as error:
            if error.code == 404:
                return False
            raise
        return True

    def _emit(self, notices: Iterable[Notice], verdict: Verdict, *, look_first: bool) -> None:
        parent = self._parent
        kind = parent.ref.kind
        for notice in dict.fromkeys(notices):
            is_cause = notice.reason == verdict.reason
            gist = verdict.gist(notice.message) if is_cause else notice.message
            generation = parent.live["metadata"].get("generation")
            identity = digest([parent.uid, generation, notice.reason, gist])
            # `kubectl describe` looks in "default" for the Events of a cluster-scoped object.
            ref = Ref(EVENT, parent.ref.namespace or "default", f"torpor.{identity}")
            body = {
                "apiVersion": "v1",
                "kind": "Event",
                "metadata": {"name": ref.name},
                "involvedObject": {
                    "apiVersion": kind.api_version,
                    "kind": kind.name,
                    "namespace": parent.ref.namespace,
                    "name": parent.ref.name,
                    "uid": parent.uid,
                },
                "type": "Warning",
                **notice._asdict(),
                "source": {"component": self._client.manager},
                "reportingComponent": self._client.manager,
                "firstTimestamp": status.timestamp(self._now),
                "lastTimestamp": status.timestamp(self._now),
                "count": 1,
            }
            try:
                if not (look_first and self._client.get(ref)):
                    self._client.post(ref, body)
            except ApiError as error:
                if not error.is_conflict:
                    self.lost_events.append(f"{notice.reason}: {error}")
