"""What `torpor verify` holds this function to, and how thousands of passes share one talosctl."""

import base64
import random
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from itertools import count
from unittest.mock import patch

from talos_bootstrap.cluster_api import CLUSTER_NAME_LABEL
from talos_bootstrap.documents import read_mapping
from talos_bootstrap.key_pair import pem_at
from talos_bootstrap.talosctl import File, Result, Talosctl
from torpor.kinds import SECRET
from torpor.testing import State, invariant

_run = Talosctl.run


@invariant("one CA per cluster")
def one_ca_per_cluster(state: State) -> None:
    """The bundle, the Kubernetes CA, the talosconfig and every machine's config agree."""
    first: dict[tuple[str, str, str], tuple[bytes, str]] = {}
    for secret in state.list(SECRET):
        metadata = secret["metadata"]
        cluster = metadata.get("labels", {}).get(CLUSTER_NAME_LABEL)
        for key, encoded in secret.get("data", {}).items() if cluster else ():
            for authority, pem in _authorities(key, encoded, cluster):
                place = (metadata["namespace"], cluster, authority)
                agreed, holder = first.setdefault(place, (pem, metadata["name"]))
                assert pem == agreed, (
                    f"{holder} and {metadata['name']} differ in the {authority} CA"
                )


@cache
def _authorities(key: str, encoded: str, cluster: str) -> list[tuple[str, bytes]]:
    text = base64.b64decode(encoded)
    paths = {
        "bundle": {"Talos": ("certs", "os", "crt"), "Kubernetes": ("certs", "k8s", "crt")},
        "value": {"Talos": ("machine", "ca", "crt"), "Kubernetes": ("cluster", "ca", "crt")},
        "talosconfig": {"Talos": ("contexts", cluster, "ca")},
    }
    if key not in paths:
        return [("Kubernetes", text)] if key == "tls.crt" else []
    document = read_mapping(text)
    return [(name, pem) for name, path in paths[key].items() if (pem := pem_at(document, *path))]


@contextmanager
def each_run() -> Iterator[None]:
    """The real talosctl, asked each question once. Instances would not share its lock."""
    # `random` is seeded, so runs share their bundles, which take seconds. None gets one twice.
    draws = count(random.getrandbits(64))

    def run(_: Talosctl, *arguments: str | File) -> Result:
        is_random = arguments[:2] == ("gen", "secrets")
        return _answer(arguments, next(draws) if is_random else 0)

    with patch.multiple(Talosctl, run=run, alone=lambda _: nullcontext()):
        yield


@cache
def _answer(arguments: tuple[str | File, ...], draw: int) -> Result:
    return _run(Talosctl(seconds=120), *arguments)
