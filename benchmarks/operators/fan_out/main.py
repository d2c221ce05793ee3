"""A Torpor function whose parent has as many children as it asks for."""

import torpor
from benchmarks.operators.children import GROUP
from torpor.kinds import CONFIG_MAP


class BookSpec(torpor.Model):
    pages: int
    text: str


class Book(torpor.Resource):
    kind = torpor.Kind(f"{GROUP}/v1", "Book")
    spec: BookSpec


operator = torpor.Operator("book")


def build_pages(name: str, *, pages: int, text: str) -> list[torpor.JSON]:
    page = {"apiVersion": "v1", "kind": "ConfigMap", "data": {"text": text}}
    return [{**page, "metadata": {"name": f"{name}-{number}"}} for number in range(pages)]


@operator.reconciler(Book, owns=[CONFIG_MAP])
def reconcile(book: Book, ctx: torpor.Context) -> None:
    ctx.apply(*build_pages(book.metadata.name, **book.spec.model_dump()))


handle = operator.function()
