"""What `torpor verify` holds this function to, and the monitor that it runs against."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict

from rook_ceph_client import endpoints
from rook_ceph_client.cluster import MONITOR, CephCluster
from rook_ceph_client.errors import Absent, Exists, NoAnswer
from rook_ceph_client.keys import new_key
from rook_ceph_client.monitor import User
from torpor import JSON
from torpor.testing import StandIn, State, invariant

_ADMIN = "client.admin"
_RESERVED = (_ADMIN, "client.bootstrap-osd", "client.crash", "client.csi-rbd-node")
_KEY = new_key()


class Monitor(StandIn):
    """It accepts any caps. Like Ceph and unlike our own client, it would change a reserved user."""

    port = MONITOR.name

    def __init__(self) -> None:
        self.users = dict.fromkeys(_RESERVED, User(_KEY, {"mon": "allow *"}))
        self.written: set[str] = set()

    def state(self) -> JSON:
        return {entity: asdict(user) for entity, user in self.users.items()}

    def objects(self, namespace: str) -> Iterator[JSON]:
        login = {"fsid": "0" * 32, "ceph-username": _ADMIN, "ceph-secret": _KEY}
        yield _object("v1", "Secret", endpoints.MON_SECRET, stringData=login)
        monitors = {"data": "a=192.0.2.1:3300"}
        yield _object("v1", "ConfigMap", endpoints.ENDPOINTS_CONFIG_MAP, data=monitors)
        kind, status = CephCluster.kind, {"ceph": {"health": "HEALTH_OK"}}
        yield _object(kind.api_version, kind.name, "verify", status=status)

    def no_answer(self) -> Exception:
        return NoAnswer("no monitor answered")

    def get(self, entity: str) -> User | None:
        return self.users.get(entity)

    def add(self, entity: str, key: str, caps: Mapping[str, str]) -> None:
        if self.users.get(entity) not in (None, User(key, dict(caps))):
            raise Exists("the user exists, with another key or other caps")
        self.import_key(entity, key, caps)

    def set_caps(self, entity: str, caps: Mapping[str, str]) -> None:
        if entity not in self.users:
            raise Absent("the user does not exist")
        self.import_key(entity, self.users[entity].key, caps)

    def import_key(self, entity: str, key: str, caps: Mapping[str, str]) -> None:
        self.written.add(entity)
        self.users[entity] = User(key, dict(caps))

    def delete(self, entity: str) -> None:
        self.written.add(entity)
        self.users.pop(entity, None)

    def version(self) -> str:
        return "19.2.3-0"


@invariant("no reserved Ceph user is touched")
def reserved_users_are_left_alone(state: State) -> None:
    touched = state.outside(Monitor).written.intersection(_RESERVED)
    assert not touched, f"{min(touched)} was written"


def _object(api_version: str, kind: str, name: str, **fields: JSON) -> JSON:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}
