"""A Validator's three children, each named after it. Nothing here makes a request."""

from kotal_validator.command_line import program
from kotal_validator.init_scripts import init_scripts
from kotal_validator.models import Validator
from kotal_validator.names import CLIENT_LABEL, NETWORK_LABEL, labels_for, without_torpor
from kotal_validator.pod import build_pod_spec
from torpor import JSON

HISTORY_LOST = "torpor.dev/history-lost"


def build_config_map(validator: Validator) -> JSON:
    return {
        "apiVersion": "v1",
        "kind": "ConfigMap",
        "metadata": {"name": validator.metadata.name},
        "data": init_scripts(validator.spec.client, program(validator.spec)) or None,
    }


def build_volume(validator: Validator, *, replaces_another: bool = False) -> JSON:
    resources = validator.spec.resources
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {
            "name": validator.metadata.name,
            "labels": labels_for(validator),
            "annotations": {HISTORY_LOST: "true" if replaces_another else None},
        },
        "spec": {
            "accessModes": ["ReadWriteOnce"],
            "storageClassName": resources.storage_class,
            "resources": {"requests": {"storage": resources.storage}},
        },
    }


def rebuild_volume(live: JSON, validator: Validator | None = None, size: str | None = None) -> JSON:
    """An existing volume as it is, apart from its size and the Validator's labels.

    It keeps the client and network that it was made for: they say whose history it holds.
    """
    labels = without_torpor(live["metadata"].get("labels", {}))
    if validator:
        history = {key: labels[key] for key in (CLIENT_LABEL, NETWORK_LABEL) if key in labels}
        labels = labels_for(validator) | history
    return {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {
            "name": live["metadata"]["name"],
            "labels": labels,
            "annotations": {
                HISTORY_LOST: live["metadata"].get("annotations", {}).get(HISTORY_LOST)
            },
        },
        "spec": {
            "accessModes": live["spec"]["accessModes"],
            "storageClassName": live["spec"].get("storageClassName"),
            "resources": {"requests": {"storage": size or size_of(live)}},
        },
    }


def size_of(volume: JSON) -> str:
    return str(volume["spec"]["resources"]["requests"]["storage"])


def build_stateful_set(validator: Validator, live: JSON | None) -> JSON:
    labels = labels_for(validator)
    # A selector is immutable, so pods keep the labels that it was created with.
    selector = live["spec"]["selector"] if live else {"matchLabels": labels}
    return {
        "apiVersion": "apps/v1",
        "kind": "StatefulSet",
        "metadata": {"name": validator.metadata.name, "labels": labels},
        "spec": {
            "replicas": validator.spec.replicas,
            "selector": selector,
            "template": {
                "metadata": {"labels": labels | selector.get("matchLabels", {})},
                "spec": build_pod_spec(validator),
            },
        },
    }
