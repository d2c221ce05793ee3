"""The API server's own account of who asked it what."""

import json
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from torpor._kube.objects import JSON

ADMIN = "admin"

_WRITES = ["create", "update", "patch", "delete", "deletecollection"]
_POLICY = {
    "apiVersion": "audit.k8s.io/v1",
    "kind": "Policy",
    "omitStages": ["RequestReceived"],
    "rules": [
        {"level": "Metadata", "userGroups": ["system:serviceaccounts"]},
        {"level": "Metadata", "users": [ADMIN], "verbs": _WRITES},
    ],
}


class Request(NamedTuple):
    verb: str
    resource: str
    """With its subresource, as in `servers/status`. Empty for discovery."""
    code: int
    received: float
    answered: float

    @property
    def is_write(self) -> bool:
        """A refused write and a dry run count too."""
        return self.verb in _WRITES


class AuditLog:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "audit.log"
        self.path.touch()
        self._policy = folder / "audit-policy.json"
        self._policy.write_text(json.dumps(_POLICY))
        self._offset = 0
        self._requests: dict[str, list[Request]] = defaultdict(list)

    @property
    def api_server_flags(self) -> list[str]:
        return [
            f"--audit-policy-file={self._policy}",
            f"--audit-log-path={self.path}",
            "--audit-log-maxsize=1000000",  # In MB. Unless it is set, the log is rotated at 100.
        ]

    def requests_of(self, user: str) -> list[Request]:
        """All so far, in the order in which they were answered."""
        with self.path.open("rb") as log:
            log.seek(self._offset)
            for line in log:
                if not line.endswith(b"\n"):  # The server is still writing it.
                    break
                self._offset += len(line)
                self._add(json.loads(line))
        return self._requests[user]

    def _add(self, entry: JSON) -> None:
        # A watch is logged when it starts and again when it ends.
        if entry["verb"] == "watch" and entry["stage"] != "ResponseStarted":
            return
        target = entry.get("objectRef", {})
        request = Request(
            verb=entry["verb"],
            resource="/".join(target[key] for key in ("resource", "subresource") if key in target),
            code=entry.get("responseStatus", {}).get("code", 0),
            received=datetime.fromisoformat(entry["requestReceivedTimestamp"]).timestamp(),
            answered=datetime.fromisoformat(entry["stageTimestamp"]).timestamp(),
        )
        self._requests[entry["user"]["username"]].append(request)
