"""How samples are judged against the targets."""

import pytest

from benchmarks.measurements import Sizes
from benchmarks.report import table

SIZES = Sizes(burst=100, fleet=2000, children=500)


def row(title, samples):
    lines = table(SIZES, samples).splitlines()
    (line,) = (line for line in lines if line.startswith(f"| {title} |"))
    return [cell.strip() for cell in line.split("|")[2:-1]]


@pytest.mark.parametrize(
    ("ours", "cells"),
    [
        ([0.009, 0.016, 0.012], ["12 ms", "10 ms", "0.9 (0.8 to 1.2)", "3", "ratio ≤ 1", "yes"]),
        ([0.009, 0.022, 0.012], ["12 ms", "10 ms", "1.1 (0.9 to 1.2)", "3", "ratio ≤ 1", "**no**"]),
    ],
)
def test_a_ratio_is_taken_round_by_round_and_judged_by_its_median(ours, cells):
    samples = {"torpor.changes.create.cpu": ours, "kopf.changes.create.cpu": [0.01, 0.02, 0.01]}

    assert row("CPU per create", samples) == cells


def test_a_count_is_judged_by_its_worst_round():
    cells = row("Start and sweep 2,000: writes", {"torpor.sweep.writes": [0, 1, 0]})

    assert (cells[0], cells[-1]) == ("0 (0 to 1)", "**no**")


def test_a_target_is_not_met_for_want_of_samples():
    assert row("CPU per edit", {"torpor.changes.edit.cpu": [0.001]})[-1] == "not run"
    assert "yes" not in table(SIZES, {})
