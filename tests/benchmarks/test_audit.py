"""Counting requests in the API server's audit log."""

import json

import pytest

from benchmarks.audit import AuditLog


def entry(verb, user="operator", stage="ResponseComplete", code=200, **target):
    line = {
        "stage": stage,
        "verb": verb,
        "user": {"username": user},
        "responseStatus": {"code": code},
        "requestReceivedTimestamp": "2026-01-01T00:00:00.250000Z",
        "stageTimestamp": "2026-01-01T00:00:00.750000Z",
    }
    return json.dumps(line | ({"objectRef": target} if target else {})) + "\n"


@pytest.fixture
def audit(tmp_path):
    return AuditLog(tmp_path)


def append(audit, *lines):
    with audit.path.open("a") as log:
        log.writelines(lines)


def test_each_user_has_their_own_requests_refused_ones_too(audit):
    append(
        audit,
        entry("get"),
        entry("get", code=404, resource="configmaps"),
        entry("create", user="admin", resource="servers"),
        entry("patch", code=409, resource="servers", subresource="status"),
    )

    assert [(r.resource, r.code, r.is_write) for r in audit.requests_of("operator")] == [
        ("", 200, False),
        ("configmaps", 404, False),
        ("servers/status", 409, True),
    ]
    (theirs,) = audit.requests_of("admin")
    assert theirs.answered - theirs.received == 0.5


def test_a_watch_counts_once_from_its_start(audit):
    append(audit, entry("watch", stage="ResponseStarted"))
    assert len(audit.requests_of("operator")) == 1

    append(audit, entry("watch"))
    assert len(audit.requests_of("operator")) == 1


def test_a_line_that_is_still_being_written_counts_once_it_is_whole(audit):
    line = entry("list")
    append(audit, entry("get"), line[:40])
    assert [r.verb for r in audit.requests_of("operator")] == ["get"]

    append(audit, line[40:])
    assert [r.verb for r in audit.requests_of("operator")] == ["get", "list"]
