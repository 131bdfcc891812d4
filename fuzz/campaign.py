"""Tries program after program, on several cores, until there are enough pairs."""

import itertools
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from fuzz.builder import Builder, Failure
from fuzz.families import Family
from fuzz.findings import Finding
from fuzz.plan import Plan
from fuzz.product import Product
from fuzz.random_plans import PlanDrawer
from fuzz.summary import Summary
from fuzz.trial import Trial, Verdict


@dataclass(frozen=True)
class Task:
    family: Family
    # Among the family's programs. With the seed, it decides the program.
    number: int
    plans: int
    # The plans of all earlier tasks.
    first_turn: int


@dataclass
class Result:
    pairs: list[tuple[Plan, Verdict]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


def tasks(families: Sequence[Family], most_plans: int) -> Iterator[Task]:
    """The family that is furthest below its share comes next, so a short run has them all."""
    made = dict.fromkeys(families, 0)
    turn = 0
    while True:
        family = min(families, key=lambda each: made[each] * each.plans / each.share)
        plans = min(family.plans, most_plans)
        yield Task(family, made[family], plans, turn)
        made[family] += 1
        turn += plans


@dataclass
class Campaign:
    product: Product
    seed: int
    scratch: Path
    shrinks: bool
    report: Callable[[Finding], None]
    summary: Summary = field(default_factory=Summary)
    _stopping: threading.Event = field(default_factory=threading.Event)

    def run(self, work: Iterator[Task], jobs: int, pairs: float, seconds: float) -> None:
        """The programs that it tries for a number of pairs do not depend on `jobs`."""
        deadline = time.monotonic() + seconds
        running: dict[Future[Result], Task] = {}
        # Programs that give no pair would otherwise keep a run from ending.
        work = itertools.takewhile(
            lambda _: self.summary.total("discarded") < 50 + self.summary.total("pairs"), work
        )
        with ThreadPoolExecutor(jobs) as pool:
            try:
                while True:
                    expected = self.summary.total("pairs") + sum(task.plans for task in running.values())
                    wanted = len(running) < jobs and expected < pairs and time.monotonic() < deadline
                    if wanted and (task := next(work, None)):
                        running[pool.submit(self._try_program, task)] = task
                    elif running:
                        for future in wait(running, return_when=FIRST_COMPLETED).done:
                            self._record(running.pop(future), future.result())
                    else:
                        return
            finally:
                self._stopping.set()

    def _record(self, task: Task, result: Result) -> None:
        gave_pairs = any(not verdict.refused for _, verdict in result.pairs)
        self.summary.count(task.family.name, "programs" if gave_pairs else "discarded")
        for plan, verdict in result.pairs:
            self.summary.add_pair(task.family.name, plan, verdict)
        for finding in result.findings:
            self.summary.findings[finding.failure.kind] += 1
            self.report(finding)

    def _try_program(self, task: Task) -> Result:
        family, result = task.family, Result()
        name = f"{family.name}-{self.seed}-{task.number}"
        chance = Random(name)
        program = family.generate(chance)
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            stage = "bare"
            try:
                trial = Trial(Builder(self.product, program, Path(folder)))
                stage = "watched"
                survey = trial.survey()
            except Failure as failure:
                if not (family.may_hang and failure.kind == "program hangs"):
                    failure.kind = f"{stage} {failure.kind}"
                    result.findings.append(Finding(name, program, [], failure))
                return result
            knobs = [knob for knob in self.product.knobs.values() if not knob.is_flangs or knob.name in survey.levers]
            drawer = PlanDrawer(chance, knobs, survey, program.sources, family.focus)
            for index in range(task.plans):
                if self._stopping.is_set():
                    break
                plan = drawer.draw(task.first_turn + index)
                verdict = trial.judge(plan)
                result.pairs.append((plan, verdict))
                if found := verdict.failure:
                    # Each step would take the whole limit.
                    if self.shrinks and found.kind not in ("compile hangs", "link hangs"):
                        plan, found = trial.shrink(plan, found)
                    result.findings.append(Finding(f"{name}-{index}", program, plan, found))
        return result
