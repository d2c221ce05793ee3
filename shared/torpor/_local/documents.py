"""Reading Kubernetes objects from the files that people give to kubectl."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from torpor._kube.objects import JSON
from torpor._local.errors import LocalError

_SUFFIXES = (".yaml", ".yml", ".json")


class Document(NamedTuple):
    origin: str
    obj: JSON


class _Loader(yaml.CSafeLoader):
    """YAML as kubectl reads it, where that differs from PyYAML."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:  # The last would win, and a whole object could vanish.
                    problem = f"{key.value!r} is given twice; is a --- missing?"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_text(self, node: yaml.ScalarNode) -> Any:
        return node.value

    def construct_number(self, node: yaml.ScalarNode) -> Any:
        if ":" in node.value:  # Go has no base 60.
            return node.value
        if node.tag.endswith("float"):
            return self.construct_yaml_float(node)
        number = self.construct_yaml_int(node)
        # Hexadecimal that overflows stays text, as an unquoted Ethereum address does.
        return node.value if "x" in node.value and number.bit_length() > 64 else number


for _tag in ("timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_text)
for _tag in ("int", "float"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _Loader.construct_number)


def read_objects(paths: Iterable[str]) -> list[Document]:
    """Every object in these files, folders, or `-` for standard input."""
    documents = []
    for given in paths:
        path = Path(given)
        files = (
            sorted(p for p in path.iterdir() if p.suffix in _SUFFIXES) if path.is_dir() else [path]
        )
        found = [document for file in files for document in _objects(file)]
        if not found:
            raise LocalError(f"{given}: holds no Kubernetes object")
        documents += found
    return documents


def read_documents(path: Path) -> list[Any]:
    try:
        data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
        if path.suffix == ".json":
            return [json.loads(data)]
        return list(yaml.load_all(data, _Loader))
    except OSError as error:
        raise LocalError(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        context = f"{error.context}, " if error.context else ""
        raise LocalError(f"{path}{line}: {context}{error.problem}") from None
    except yaml.reader.ReaderError as error:
        raise LocalError(
            f"{path}: {error.reason} at byte {error.position}; save it as UTF-8 text"
        ) from None
    except (ValueError, RecursionError) as error:
        raise LocalError(f"{path}: {error}") from None


def _objects(path: Path) -> Iterator[Document]:
    for number, document in enumerate(read_documents(path), start=1):
        if document is not None:
            yield from _unpack(f"{path}, document {number}", document)


def _unpack(origin: str, obj: Any) -> Iterator[Document]:
    match obj:
        case {"kind": str(kind), "items": list(items)} if kind.endswith("List"):
            for number, item in enumerate(items, start=1):
                yield from _unpack(f"{origin}, item {number}", item)
        case {"kind": "Kustomization", "apiVersion": "kustomize.config.k8s.io/v1beta1"}:
            raise LocalError(f"{origin}: pipe `kubectl kustomize FOLDER` to `-f -` instead")
        case {"apiVersion": str(), "kind": str(), "metadata": {"name": str()}}:
            yield Document(origin, obj)
        case _:
            raise LocalError(
                f"{origin}: an object needs apiVersion, kind and metadata.name, as text"
            )
