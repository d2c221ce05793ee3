"""Validators, and their children as Kotal's controller would have left them."""

from kotal_validator import children
from kotal_validator.models import Validator
from tests.support.widgets import owner_reference
from torpor._engine.desired import plain
from torpor._local.waiting import wait_for
from torpor.kinds import CONFIG_MAP, POD, STATEFUL_SET

VALIDATOR = Validator.kind
KEY = "keystore Secret key"
HOLD = {"metadata": {"finalizers": ["example.com/still-running"]}}
LET_GO = {"metadata": {"finalizers": None}}
CLIENTS = ("prysm", "lighthouse", "teku", "nimbus")


def public_key(digit):
    return "0x" + str(digit) * 96


def keystores(*secrets):
    return [{"secretName": secret} for secret in secrets]


def validator(name="v", client="teku", labels=None, **spec):
    """One that is valid for its client and gives no warning, unless `spec` says otherwise."""
    defaults = {
        "client": client,
        "network": "hoodi",
        "beaconEndpoints": ["http://beacon:5052"],
        "keystores": keystores("key"),
        "image": "example.invalid/client:1",
        "feeRecipient": "0x" + "1" * 40,
    }
    if client == "prysm":
        defaults |= {"walletPasswordSecret": "wallet", "beaconEndpoints": ["beacon:4000"]}
    if client == "lighthouse":
        defaults["keystores"][0]["publicKey"] = public_key(1)
    metadata = {"name": name, "labels": labels}
    obj = {"apiVersion": VALIDATOR.api_version, "kind": "Validator", "metadata": metadata}
    return plain({**obj, "spec": defaults | spec})


def model(obj):
    return Validator.model_validate(obj)


def run_under_kotal(cluster, obj, built_from=None):
    """Create the Validator, and children with Kotal's owner reference and field manager."""
    parent = cluster.create(obj)
    source = model(built_from or obj)
    for child in (
        {**children.build_config_map(source), "data": {"kotals_own.sh": "exit 0"}},
        children.build_volume(source),
        children.build_stateful_set(source, None),
    ):
        child["metadata"]["ownerReferences"] = [owner_reference(parent)]
        cluster.create(plain(child), manager="manager")
    cluster.settle()
    return parent


def replicas(cluster, name="v"):
    stateful_set = cluster.get(STATEFUL_SET, name)
    return stateful_set["spec"]["replicas"] if stateful_set else 0


def pod_spec(cluster, name="v"):
    return cluster.get(STATEFUL_SET, name)["spec"]["template"]["spec"]


def arguments(cluster, name="v"):
    return pod_spec(cluster, name)["containers"][0]["args"]


def claims(cluster):
    """The holder of each thing that is claimed."""
    found = cluster.list(CONFIG_MAP, "torpor.dev/holder")
    return {claim["data"]["claimed"]: claim["data"]["holder"] for claim in found}


def signers(cluster, secret="key"):
    """The Validators that have a pod with this keystore, or a StatefulSet that would start one."""
    specs = [
        (s["metadata"]["name"], s["spec"]["template"]["spec"])
        for s in cluster.list(STATEFUL_SET)
        if s["spec"]["replicas"]
    ]
    specs += [(p["metadata"]["name"].rpartition("-")[0], p["spec"]) for p in cluster.list(POD)]
    return {
        name
        for name, spec in specs
        if any(volume.get("secret", {}).get("secretName") == secret for volume in spec["volumes"])
    }


def converge(cluster, function):
    """Sweep until there is nothing left to do."""

    def is_done():
        cluster.settle()
        return not function.sweep().retry and not function.writes

    wait_for("convergence", is_done)


def watch_for_double_signing(cluster, *functions, secrets=("key",)):
    """Checks before each of their writes, and at each request that follows one."""
    overlaps = []

    def check(function, request):
        if request.is_write or any(r.is_write for r in function.tap.requests[-1:]):
            overlaps.extend(both for s in secrets if len(both := signers(cluster, s)) > 1)

    for function in functions:
        function.tap.hooks.append(lambda request, f=function: check(f, request))
    return overlaps
