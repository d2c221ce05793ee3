"""Files as people save them."""

import json

import pytest
import yaml

from torpor._local.documents import read_objects
from torpor._local.errors import LocalError

TEXT = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  motto: grüße 🦏\n"
OBJECT = yaml.safe_load(TEXT)


def read(tmp_path, content, name="input.yaml"):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [document.obj for document in read_objects([str(tmp_path / name)])]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("bom.yaml", TEXT.encode("utf-8-sig")),
        ("powershell.yaml", TEXT.replace("\n", "\r\n").encode("utf-16")),
        ("padded.yaml", f"---\n# nothing\n---\n{TEXT}---\n"),
        ("list.yaml", yaml.dump({"apiVersion": "v1", "kind": "List", "items": [OBJECT]})),
        ("tabs.json", json.dumps(OBJECT, indent="\t").encode("utf-16")),
    ],
)
def test_each_reads_like_the_clean_file(tmp_path, name, content):
    assert read(tmp_path, content, name) == [OBJECT]


@pytest.mark.parametrize("text", ["2026-01-31", "12:30", "0x" + "1a" * 20, "="])
def test_what_kubectl_reads_as_text_stays_text(tmp_path, text):
    (obj,) = read(tmp_path, f"{TEXT}  value: {text}\n")

    assert obj["data"]["value"] == text


def test_a_folder_gives_its_manifests_in_order(tmp_path):
    for name in ("b.yml", "a.yaml", "notes.txt"):
        (tmp_path / name).write_text(TEXT.replace("settings", name))

    found = read_objects([str(tmp_path)])

    assert [document.obj["metadata"]["name"] for document in found] == ["a.yaml", "b.yml"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TEXT.replace("  name", "\tname"), r"input\.yaml, line 4: "),
        (TEXT.replace("🦏", "").encode("latin-1"), r"input\.yaml: .* save it as UTF-8"),
        (f"{TEXT}---\nkind: ConfigMap\n", r"input\.yaml, document 2: .*metadata\.name"),
        (TEXT + TEXT, r"input\.yaml, line 7: 'apiVersion' is given twice"),
        ("# nothing\n", r"input\.yaml: holds no Kubernetes object"),
    ],
)
def test_a_broken_file_gets_its_name_and_the_cause(tmp_path, content, message):
    with pytest.raises(LocalError, match=message):
        read(tmp_path, content)
