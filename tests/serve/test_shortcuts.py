"""Coalescing and the dropping of echoes save work, and must never lose any."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.driver import crash
from tests.support.widgets import WIDGET, make_parts, widget
from torpor._local.waiting import wait_for
from torpor._serve.coalescing import Coalescer
from torpor._serve.settings import Settings
from torpor.kinds import CONFIG_MAP

ON = {"shortcuts": True}


def test_what_arrives_during_a_run_shares_the_next_one():
    coalescer, runs, release = Coalescer(), [], threading.Event()

    def job(items):
        runs.append(sorted(items))
        if items == ["first"]:
            release.wait()
        return len(runs)

    with ThreadPoolExecutor(4) as pool:
        first = pool.submit(coalescer.submit, "key", "first", job)
        wait_for("the first run", lambda: runs)
        later = [pool.submit(coalescer.submit, "key", item, job) for item in "abc"]
        wait_for("the others", lambda: (b := coalescer._next.get("key")) and len(b.items) == 3)
        assert coalescer.submit("another key", "x", job) == 2
        release.set()

    assert runs == [["first"], ["x"], ["a", "b", "c"]]
    assert (first.result(), {future.result() for future in later}) == (2, {3})


def test_a_run_that_fails_does_not_block_its_key():
    coalescer = Coalescer()
    with pytest.raises(ZeroDivisionError):
        coalescer.submit("key", 0, lambda items: 1 / items[0])

    assert coalescer.submit("key", 1, lambda items: 1 / items[0]) == 1


def test_coalesced_events_keep_their_prune_candidates(cluster, drive):
    cluster.create(widget(parts=["a", "b"]))
    function, release = drive(make_parts, settings=ON), threading.Event()
    drive(make_parts).reconcile("w")
    cluster.edit(WIDGET, "w", parts=[])
    cluster.patch(WIDGET, "w", {"status": {"inventory": []}}, "/status")
    in_flight = function.before(None, release.wait)
    waiting = function._dispatcher._passes._next

    with ThreadPoolExecutor(3) as pool:
        pool.submit(function.reconcile, "w")
        wait_for("the first pass", lambda: in_flight)
        for stray in cluster.list(CONFIG_MAP):
            pool.submit(function.notify, stray)
        wait_for("both events", lambda: [len(batch.items) for batch in waiting.values()] == [2])
        release.set()

    assert cluster.names(CONFIG_MAP) == set()


@pytest.mark.parametrize(
    ("change", "mode", "shortcuts", "is_dropped"),
    [
        ("ADDED", "Resource", True, True),
        ("ADDED", "Resource", False, False),
        ("ADDED", "Reference", True, False),
        ("DELETED", "Resource", True, False),
    ],
)
def test_only_the_echo_of_a_child_write_is_dropped(
    cluster, drive, change, mode, shortcuts, is_dropped
):
    function = drive(make_parts, settings={"shortcuts": shortcuts})
    function.notify(cluster.create(widget()))

    function.notify(cluster.get(CONFIG_MAP, "part"), change, mode)

    assert (function.requests == []) == is_dropped


def test_the_echo_of_a_pass_that_failed_is_not_dropped(cluster, drive):
    function = drive(make_parts, settings=ON)
    function.before("PATCH widgets/w/status", crash)
    function.notify(cluster.create(widget()))

    function.notify(cluster.get(CONFIG_MAP, "part"), "ADDED")

    assert cluster.ready(WIDGET, "w")["status"] == "True"


def test_a_deleted_childs_reference_finds_its_parent_in_the_inventories(cluster, drive):
    function = drive(make_parts)
    for name in "ab":
        function.notify(cluster.create(widget(name, parts=[f"of-{name}"])))
    child = cluster.get(CONFIG_MAP, "of-b")
    cluster.delete(CONFIG_MAP, "of-b")

    function.notify(child, "DELETED", "Reference")

    assert function.writes == ["PATCH configmaps/of-b"]
    assert "GET widgets/a" not in function.requests


@pytest.mark.parametrize(
    ("name", "value"),
    [("TORPOR_PASS_SECONDS", "soon"), ("TORPOR_NAMESPACE", "a/b"), ("TORPOR_SHORTCUTS", "some")],
)
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        Settings.from_environment({name: value})
