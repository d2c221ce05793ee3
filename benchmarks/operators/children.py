"""A Server's three children. Both operators build them here, so both send the same objects."""

from typing import Any

JSON = dict[str, Any]

GROUP = "bench.torpor.dev"

_INIT_SCRIPT = """\
#!/bin/sh
set -eu
mkdir -p /data/db /data/log
if [ ! -f /data/db/VERSION ]; then
  server init --config /etc/server/server.conf --data /data/db
fi
"""


def build_children(name: str, *, image: str, network: str, storage: str) -> list[JSON]:
    labels = {"app.kubernetes.io/name": "server", "app.kubernetes.io/instance": name}
    files = {"server.conf": f"name = {name}\nnetwork = {network}\n", "init.sh": _INIT_SCRIPT}
    volume = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": storage}}}
    workload = {
        "replicas": 1,
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": _pod(name, image, network)},
    }
    contents: list[JSON] = [
        {"apiVersion": "v1", "kind": "ConfigMap", "data": files},
        {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "spec": volume},
        {"apiVersion": "apps/v1", "kind": "StatefulSet", "spec": workload},
    ]
    return [{**content, "metadata": {"name": name, "labels": labels}} for content in contents]


def _pod(name: str, image: str, network: str) -> JSON:
    mounts = [
        {"name": "data", "mountPath": "/data"},
        {"name": "config", "mountPath": "/etc/server", "readOnly": True},
    ]
    init = {
        "name": "init",
        "image": image,
        "command": ["/bin/sh", "/etc/server/init.sh"],
        "volumeMounts": mounts,
    }
    server = {
        "name": "server",
        "image": image,
        "args": ["--config", "/etc/server/server.conf", "--data", "/data/db"],
        "env": [{"name": "NETWORK", "value": network}],
        "resources": {
            "requests": {"cpu": "1", "memory": "1Gi"},
            "limits": {"cpu": "2", "memory": "2Gi"},
        },
        "volumeMounts": mounts,
    }
    return {
        "securityContext": {"runAsNonRoot": True, "runAsUser": 1000, "fsGroup": 1000},
        "initContainers": [init],
        "containers": [server],
        "volumes": [
            {"name": "data", "persistentVolumeClaim": {"claimName": name}},
            {"name": "config", "configMap": {"name": name}},
        ],
    }


def contains(live: Any, wanted: Any) -> bool:
    """Whether `live` has all that is wanted. The server may have added defaults."""
    if isinstance(wanted, dict):
        return isinstance(live, dict) and all(contains(live.get(k), v) for k, v in wanted.items())
    if isinstance(wanted, list):
        is_as_long = isinstance(live, list) and len(live) == len(wanted)
        return is_as_long and all(map(contains, live, wanted))
    return bool(live == wanted)
