"""A short pass of each shipped function. `make verify` runs the whole."""

import pytest

from tests.support.paths import ROOT
from torpor.testing import verify

SCENARIOS = {
    "kotal-validator": "key-handover.yaml",
    "odh-storage-config": "connections-come-and-go.yaml",
    "pocket-validator": "move-between-sets.yaml",
    "rook-ceph-client": "one-user-two-names.yaml",
    "talos-bootstrap": "first-control-plane.yaml",
}


def short_pass(name):
    verify(name, ROOT / "events" / name / SCENARIOS[name], seed=1, schedules=30, confirm=False)


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_short_pass_finds_nothing(name, capsys):
    short_pass(name)

    assert "two passes, and an edit" in capsys.readouterr().out
