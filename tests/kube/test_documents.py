import pytest

from torpor._kube.documents import clone, pack, read_json


def nested(depth):
    return {"next": nested(depth - 1)} if depth else {}


@pytest.mark.parametrize(
    "document",
    [{"list": [1, 1.0, None, "🦏", 2**63 - 1]}, nested(300), {"half": "\ud800"}],
    ids=["ordinary", "deep", "half a surrogate pair"],
)
def test_a_document_survives_packing_and_copying(document):
    assert repr(read_json(pack(document))) == repr(clone(document)) == repr(document)
    assert clone(document) is not document
