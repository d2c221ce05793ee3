"""Running one schedule from start to end, with the checks that need no second run."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta

from torpor._engine import ownership
from torpor._engine.drift import digest
from torpor._engine.lease import LEASE, RELEASED_ANNOTATION
from torpor._engine.status import ready_condition
from torpor._kube.objects import JSON, Kind, Ref, annotations, is_deleting, is_kind
from torpor._local.recording import Move, Step
from torpor._manifests.functions import foreign_kinds
from torpor._resource import dump
from torpor.kinds import NAMESPACE
from torpor.testing._verify.edits import step_between
from torpor.testing._verify.requests import Request
from torpor.testing._verify.run import Checkpoint, Failed, Run, open_run
from torpor.testing._verify.scenarios import applying
from torpor.testing._verify.stage import Stage
from torpor.testing._verify.states import EndState, end_state, fingerprint
from torpor.testing._verify.timeline import Finding, Timeline, effect_of

_OVER_A_MINUTE = 61
_TWINS_LEAD = timedelta(days=1, hours=1, minutes=1, seconds=30)


@dataclass(frozen=True)
class Schedule:
    kind: str
    """The heading under which it is counted."""
    origin: str
    setup: tuple[Step, ...]
    """Each is settled, with no fault."""
    moves: tuple[Move, ...]

    @property
    def steps(self) -> list[Step]:
        return [move.do for move in self.moves if move.do]

    @property
    def is_undisturbed(self) -> bool:
        return not any(move.until or move.events or move.wait for move in self.moves)


@dataclass
class Trial:
    """How a run went. What a finding cut short is left empty."""

    schedule: Schedule
    timeline: Timeline
    finding: Finding | None = None
    refusals: list[str] = field(default_factory=list)
    """Why the cluster did not take some of the steps."""
    start: dict[Ref, JSON] = field(default_factory=dict)
    """After the set-up."""
    end: dict[Ref, JSON] = field(default_factory=dict)
    is_ready: bool = False
    """Whether every parent then was."""
    given: list[Ref] = field(default_factory=list)
    """What people have applied, the oldest first."""
    trace: list[Request] = field(default_factory=list)
    """From the first move until all had settled."""
    writes: list[Request] = field(default_factory=list)
    events: int = 0
    requests: int = 0
    """With the checks, and without the set-up."""
    states: list[tuple[EndState, int]] = field(default_factory=list)
    """Once settled, and again once the parents are deleted. Each with the timeline's length."""


class Trials:
    """Runs schedules on one stage. Most share their set-up, and end in a state seen before."""

    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._checkpoints: dict[str, Checkpoint | None] = {}
        self._sound: set[str] = set()

    def run(self, schedule: Schedule, *, is_twin: bool = False) -> Trial:
        """A twin has another time and other random numbers, and so shows what is generated."""
        with open_run(self._stage, _TWINS_LEAD * is_twin) as run:
            trial = Trial(schedule, run.timeline, refusals=run.refusals)
            try:
                self._set_up(run, schedule, is_twin)
                sent = len(run.trace)
                with self._stage.seeded("moves", is_twin):
                    _play(run, trial)
                    self._check(run, trial)
                trial.requests = len(run.trace) - sent
            except Failed as failure:
                trial.finding = failure.finding
            if leak := run.secrecy.leak():
                trial.finding = leak
            elif found := trial.finding:
                trial.finding = Finding(found.check, run.secrecy.scrub(found.detail))
        return trial

    def _set_up(self, run: Run, schedule: Schedule, is_twin: bool) -> None:
        applied = [step.apply for step in (*schedule.setup, *schedule.steps) if step.apply]
        homes = sorted({obj["metadata"].get("namespace", "default") for obj in applied})
        brought = {k.name for k in foreign_kinds([run.function])} & {o["kind"] for o in applied}
        key = digest([is_twin, homes, sorted(brought), list(map(dump, schedule.setup))])
        if (checkpoint := self._checkpoints.get(key)) and run.resume(checkpoint):
            return
        with self._stage.seeded("set-up", is_twin):
            for step in _provisions(run, homes, brought):
                run.perform(step)
            run.given.clear()
            for step in schedule.setup:
                run.perform(step)
                run.settle()
        self._checkpoints[key] = run.checkpoint()

    def _check(self, run: Run, trial: Trial) -> None:
        state = fingerprint(run.objects, run.outside, _parent_kinds(run), run.uids)
        if state in self._sound and not trial.schedule.is_undisturbed:
            _note_state(run, trial)
            return
        _check_at_rest(run, trial)
        if trial.schedule.is_undisturbed:
            _check_time_passing(run)
            _check_undone_edits(trial)
        _tear_down(run, trial)
        _check_at_rest(run, trial)
        self._sound.add(state)


def _play(run: Run, trial: Trial) -> None:
    schedule = trial.schedule
    run.begin()
    trial.start, sent, written = dict(run.objects), len(run.trace), len(run.writes)
    published = run.broker.published
    for move in schedule.moves:
        run.play(move)
    run.settle()
    trial.events = run.broker.published - published
    trial.end, trial.given, trial.trace = dict(run.objects), list(run.given), run.trace[sent:]
    trial.is_ready = all(
        ready_condition(reconciler, obj).get("status") == "True"
        for reconciler in run.function.reconcilers
        for ref, obj in run.objects.items()
        if reconciler.has_status and ref.kind == reconciler.kind
    )
    trial.writes = [request for request, _ in run.writes[written:]]


def _provisions(run: Run, homes: list[str], brought: set[str]) -> Iterator[Step]:
    """The stand-ins' objects, but for the foreign kinds that the scenario has its own of."""
    for stand_in in run.stand_ins.values():
        for home in homes:
            objects = (obj for obj in stand_in.objects(home) if obj["kind"] not in brought)
            placed = (obj | {"metadata": {"namespace": home} | obj["metadata"]} for obj in objects)
            yield from applying(run.function, placed)


def _tear_down(run: Run, trial: Trial) -> None:
    """Some damage shows only now, such as a thing outside that nothing knows of any more."""
    given = [ref for ref in trial.given if ref.kind != NAMESPACE]
    kinds = {reconciler.kind for reconciler in run.function.reconcilers}
    for ref in reversed([ref for ref in given if ref.kind in kinds] or given):
        if ref in run.objects:
            run.perform(step_between(run.objects[ref], None))
    run.settle()


def _parent_kinds(run: Run) -> set[Kind]:
    return {reconciler.kind for reconciler in run.function.reconcilers if reconciler.has_status}


def _note_state(run: Run, trial: Trial) -> None:
    state = end_state(run.objects, run.outside, _parent_kinds(run), run.uids)
    trial.states.append((state, len(run.timeline)))


def _check_at_rest(run: Run, trial: Trial) -> None:
    _note_state(run, trial)
    for ref, obj in run.objects.items():
        held_by = obj["metadata"].get("finalizers")
        if held_by and is_deleting(obj) and _is_ours_to_finalize(run, ref, obj):
            raise Failed(Finding("a finalizer is stuck", f"{ref} waits for {', '.join(held_by)}"))
        if (parent := _parent_of(run, ref, obj)) and parent not in run.objects:
            is_tombstone = ref.kind == LEASE and RELEASED_ANNOTATION in annotations(obj)
            if not (ownership.is_kept(obj) or is_tombstone or _was_orphaned(trial)):
                raise Failed(Finding("something leaked", f"{ref} has outlived {parent}"))
    if writes := run.pass_over_all():
        request, change = writes[0]
        raise Failed(Finding("one more pass writes", f"{request}{effect_of(change)}"))


def _check_time_passing(run: Run) -> None:
    """A deadline may call for one write. A time that is kept to the minute calls for one each."""
    for _ in range(2):
        run.wait(_OVER_A_MINUTE)
        if not (writes := run.pass_over_all()):
            return
    request, change = writes[0]
    raise Failed(Finding("every later pass writes", f"{request}{effect_of(change)}"))


def _check_undone_edits(trial: Trial) -> None:
    """When all that people wrote is as it was, there must be no more objects than there were.

    A pass that waits or fails prunes nothing, so this holds only where the parents are ready.
    """

    def authored(objects: dict[Ref, JSON], ref: Ref) -> object:
        obj = objects.get(ref)
        return obj and (obj["metadata"]["uid"], step_between(None, obj))

    is_undone = all(authored(trial.start, ref) == authored(trial.end, ref) for ref in trial.given)
    if is_undone and trial.is_ready:
        before, after = (Counter(r.kind for r in _made(side)) for side in (trial.start, trial.end))
        for ref in _made(trial.end):
            if ref not in trial.start and after[ref.kind] > before[ref.kind]:
                detail = f"{ref} is left over from an edit that was undone"
                trial.timeline.cut(trial.states[0][1])
                raise Failed(Finding("something leaked", detail))


def _made(objects: dict[Ref, JSON]) -> list[Ref]:
    return [
        ref
        for ref, obj in objects.items()
        if ownership.PARENT_ANNOTATION in annotations(obj)
        if RELEASED_ANNOTATION not in annotations(obj)
    ]


def _parent_of(run: Run, ref: Ref, obj: JSON) -> Ref | None:
    parents = (ownership.parent_of(r, ref, obj) for r in run.function.reconcilers)
    return next(filter(None, parents), None)


def _is_ours_to_finalize(run: Run, ref: Ref, obj: JSON) -> bool:
    ours = {
        name
        for reconciler in run.function.reconcilers
        if is_kind(reconciler.kind, obj["apiVersion"], obj["kind"])
        for name in (reconciler.finalizer, *reconciler.drop_finalizers)
    }
    return bool(ours & set(obj["metadata"]["finalizers"])) and not ownership.is_paused(obj)


def _was_orphaned(trial: Trial) -> bool:
    return any(s.cascade == "Orphan" for s in (*trial.schedule.setup, *trial.schedule.steps))
