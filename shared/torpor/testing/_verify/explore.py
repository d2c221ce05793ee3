"""The whole of a verification: survey, faults, and confirmation on the real API server."""

import random
import tempfile
from collections import Counter
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from torpor._local.control_plane import ControlPlane
from torpor._local.stand_ins import build_stand_in
from torpor._manifests.functions import Function, foreign_kinds
from torpor._manifests.installation import build_installation
from torpor._rehearsal.passes import programs_of
from torpor.testing._backend import Backend, MemoryBackend
from torpor.testing._real import RealBackend
from torpor.testing._verify.choice import choose
from torpor.testing._verify.crew import hear_all
from torpor.testing._verify.declarations import load_declarations
from torpor.testing._verify.faults import CRASH, MIXED, RACE, Faults
from torpor.testing._verify.judge import Judge
from torpor.testing._verify.scenarios import Scenario
from torpor.testing._verify.schedule import Schedule, Trial
from torpor.testing._verify.stage import Stage
from torpor.testing._verify.survey import Survey
from torpor.testing._verify.timeline import Finding

RealCluster = Callable[[Function], AbstractContextManager[Backend]]

_SAMPLED = (CRASH, RACE, MIXED)


@dataclass
class Verification:
    function: Function
    seed: int
    invariants: list[str]
    ran: Counter[str] = field(default_factory=Counter)
    possible: Counter[str] = field(default_factory=Counter)
    left_out: list[str] = field(default_factory=list)
    sampled: int = 0
    """How many of those that passed were run on the real API server too."""
    failure: Trial | None = None
    in_memory: Finding | None = None
    on_real: Finding | None = None
    was_confirmed: bool = False
    """Whether the failure was tried on the real API server."""


@contextmanager
def local_cluster(function: Function) -> Iterator[Backend]:
    crds = [*build_installation(function).crds, *map(build_stand_in, foreign_kinds([function]))]
    with (
        tempfile.TemporaryDirectory(prefix="torpor-") as folder,
        ControlPlane(Path(folder), crds) as plane,
        closing(RealBackend(plane, Path(folder))) as backend,
    ):
        yield backend


def explore(
    function: Function,
    scenarios: Sequence[Scenario],
    *,
    seed: int,
    count: int | None,
    real: RealCluster | None,
    say: Callable[[str], None] = lambda _: None,
) -> Verification:
    """Stops at the first finding. `count` is that of the schedules with faults."""
    declarations = load_declarations(function)
    result = Verification(function, seed, [found.name for found in declarations.invariants])
    rng, judges = random.Random(seed), list[Judge]()
    with programs_of(function), ExitStack() as stack:

        def on_real(schedule: Schedule) -> Trial | None:
            """None if the real server does not take its steps. It checks more than the other."""
            if real and not judges:
                say("Starting etcd, kube-apiserver and kube-controller-manager")
                backend = stack.enter_context(real(function))
                judges.append(Judge(Stage(function, declarations, backend, seed)))
            trial = judges[0].hear(schedule)
            if trial.refusals:
                result.left_out.append(
                    f"a schedule that the real server refuses: {trial.refusals[0]}"
                )
            return None if trial.refusals else trial

        judge = Judge(Stage(function, declarations, MemoryBackend(), seed))
        survey, passed = Survey(judge, scenarios, rng), list[Schedule]()

        def disturbed() -> Generator[Trial, None, None]:
            candidates = [c for e in survey.episodes for c in Faults(survey, e, rng).candidates()]
            result.possible = result.ran + Counter(c.schedule.kind for c in candidates)
            chosen = choose(candidates, rng, count)
            say(f"Running {len(chosen):,} schedules with faults")
            yield from hear_all(judge, [candidate.schedule for candidate in chosen])

        say(f"Running {len(scenarios)} scenarios undisturbed")
        for trial in chain(survey.trials(), faults := stack.enter_context(closing(disturbed()))):
            result.ran[trial.schedule.kind] += 1
            if not trial.finding:
                passed += [] if trial.refusals else [trial.schedule]
            elif not real:
                result.failure, result.in_memory = trial, trial.finding
                break
            elif again := on_real(trial.schedule):
                result.failure, result.in_memory = trial, trial.finding
                result.on_real, result.was_confirmed = again.finding, True
                break
        faults.close()
        result.left_out[:0] = survey.left_out

        for schedule in _sample(passed, rng) if real and not result.failure else ():
            if again := on_real(schedule):
                if again.finding:
                    result.failure, result.on_real, result.was_confirmed = (
                        again,
                        again.finding,
                        True,
                    )
                    break
                result.sampled += 1
    return result


def _sample(passed: list[Schedule], rng: random.Random) -> list[Schedule]:
    """One of each of a few kinds, among the shorter half: a run there takes seconds."""
    sample = []
    for kind in _SAMPLED:
        if found := sorted((s for s in passed if s.kind == kind), key=lambda s: len(s.setup)):
            sample.append(rng.choice(found[: len(found) // 2 + 1]))
    return sample or passed[:1]
