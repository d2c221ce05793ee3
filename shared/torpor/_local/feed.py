"""The live feed of `torpor dev`, and its closing table."""

from collections.abc import Sequence
from datetime import datetime

from rich.console import Console
from rich.table import Table
from rich.text import Text

from torpor._kube.objects import JSON, condition
from torpor._local.relay import Observer
from torpor._local.sources import Event

_SEVERITY_STYLES = {"INFO": "green", "WARNING": "yellow", "ERROR": "red"}


class Feed(Observer):
    def __init__(self) -> None:
        self._console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)

    def say(self, text: str = "") -> None:
        self._console.print(text)

    def heading(self, text: str) -> None:
        self._console.print(f"\n{text}", style="bold")

    def applied(self, what: object) -> None:
        self._line("apply", "cyan", str(what))

    def event(self, function: str, event: Event) -> None:
        self._line("event", "dim", _describe(event), dim=True)

    def failed(self, function: str, event: Event, reason: str, retry_in: float | None) -> None:
        fate = "dropped" if retry_in is None else f"again in {retry_in:g} s"
        self._line("retry", "yellow", f"{_describe(event)}: {fate}", [reason])

    def woke(self, function: str, seconds: float) -> None:
        self._line("wake", "magenta", f"{function} started in {seconds:.1f} s")

    def slept(self, function: str) -> None:
        self._line("sleep", "magenta", f"{function} is idle, and its process has ended")

    def output(self, function: str, line: JSON | str) -> None:
        if isinstance(line, str):
            self._line("print", "dim", f"{function}: {line}")
            return
        cost = f"{_count(line.get('requests', 0), 'request')}, {line['duration_ms']:.0f} ms"
        details = [f"wrote: {change}" for change in line.get("changes", [])]
        if "sweep" in line:
            tag, subject = "sweep", f"{line['sweep']['checked']} checked"
        else:
            tag, subject = "pass", line.get("key", function)
            cost = f"{_count(line.get('writes', 0), 'write')}, {cost}"
        if line["outcome"] not in ("converged", "progressing") and "message" in line:
            details += [line["message"], *line.get("trace", "").splitlines()]
        style = _SEVERITY_STYLES[line["severity"]]
        self._line(tag, style, f"{subject}: {line['outcome']} ({cost})", details)

    def table(self, parents: Sequence[JSON]) -> None:
        if not parents:
            self.say("\nThe cluster has no object for these functions to reconcile.")
            return
        table = Table("KIND", "NAMESPACE", "NAME", "READY", "REASON", box=None, pad_edge=False)
        notes = []
        for parent in parents:
            ready, metadata = condition(parent, "Ready"), parent["metadata"]
            table.add_row(
                parent["kind"],
                metadata.get("namespace", ""),
                metadata["name"],
                ready.get("status", "Unknown"),
                ready.get("reason", ""),
            )
            warnings = [
                f"warning: {w['message']}" for w in parent.get("status", {}).get("warnings", [])
            ]
            said = ready.get("message")
            problems = [said, *(w for w in warnings if w != f"warning: {said}")]
            notes += [f"{metadata['name']}: {note}" for note in problems if note]
        if notes:
            self.say("\n" + "\n".join(notes))
        self.say()
        # Wide enough for any row: a name that is cut short cannot be pasted or searched for.
        Console(highlight=False, markup=False, emoji=False, width=1000).print(table)

    def _line(
        self, tag: str, style: str, text: str, details: Sequence[str] = (), *, dim: bool = False
    ) -> None:
        line = Text.assemble(
            (f"{datetime.now():%H:%M:%S} ", "dim"),
            (f"{tag:<6}", style),
            (text, "dim" if dim else ""),
        )
        for detail in details:
            line.append(f"\n{'':17}{detail}")
        self._console.print(line)


def _describe(event: Event) -> str:
    attributes = event.attributes
    address = (attributes.get(name) for name in ("kind", "namespace", "name"))
    return f"{attributes['type'].rpartition('.')[2]} {'/'.join(filter(None, address))}".strip()


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"
