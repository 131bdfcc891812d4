"""Generic tuners over truecost's own knobs, each applied to the whole program.

They get what makes truecost's measuring sound: the plugin keeps floating-point results, nothing
compiles during a run, and a trial shares one CPU with the bare program, unless it may lower that
CPU's clock. Each tuner has a CPU, and its clock holds its own compiles and runs alone.
"""

import itertools
import json
import math
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import optuna
from workspace import PLUGIN, Workspace

Plan = dict[str, Any]
# Most settings do harm, so a tuner that draws every knob at random finds nothing at all.
CHANCE_OF_A_KNOB = 0.1
NOT_DRAWN = ("fortran.", "model.", "profile.")
WIDEST = ("vectorize.register-bits", 512)
FAILED = math.log(0.25)


@dataclass(frozen=True)
class Step:
    """The best plan after so many trials and seconds."""

    trials: int
    seconds: float
    plan: Plan


@dataclass
class Tuner:
    study: Any
    cpu: int
    seconds: float = 0
    best: float = 0
    steps: list[Step] = field(default_factory=list)


class Builder:
    def __init__(self, here: Workspace, compile: list[str]) -> None:
        self.here, self.compile = here, compile
        listed = json.loads(here.run("truecost", "knobs", "--json"))
        self.options = {knob["name"]: knob["compiler_option"] for knob in listed}
        self.knobs = {
            knob["name"]: knob
            for knob in listed
            if not knob["name"].startswith(NOT_DRAWN) and not knob["needs_profile"]
        }

    def draw(self, trial: Any) -> Plan:
        overrides = [
            {
                "layer": "LAYER_FILE",
                "knob": name,
                "match": {"type": "vector"} if knob["is_cost"] else {},
                "value": trial.suggest_categorical(name, knob["trial_values"]),
            }
            for name, knob in self.knobs.items()
            if trial.suggest_float("use " + name, 0, 1) < CHANCE_OF_A_KNOB
        ]
        return {"format_version": 1, "overrides": overrides}

    def build(self, plan: Plan, name: str, patience: float | None = None) -> bool:
        (self.here.folder / f"{name}.json").write_text(json.dumps(plan))
        flags = [f"-fpass-plugin={PLUGIN}", "-mllvm", f"-truecost-plan={name}.json"]
        for each in plan["overrides"]:
            if option := self.options[each["knob"]]:
                flags += ["-mllvm", f"{option}={each.get('value', 0)}"]
        command = [*self.compile, *flags, "-fno-crash-diagnostics", "-o", name]
        with subprocess.Popen(
            command, cwd=self.here.folder, stderr=subprocess.DEVNULL, process_group=0
        ) as compiler:
            try:
                return compiler.wait(patience) == 0
            except subprocess.TimeoutExpired:
                os.killpg(compiler.pid, signal.SIGKILL)
                return False


def may_slow_core(plan: Plan) -> bool:
    return any((each["knob"], each["value"]) == WIDEST for each in plan["overrides"])


def run_peers(builder: Builder, trials: int) -> dict[str, Tuner]:
    """The folder must hold the untuned program as `bare`."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    samplers = {"tpe": optuna.samplers.TPESampler, "random": optuna.samplers.RandomSampler}
    cpus = itertools.cycle(sorted(os.sched_getaffinity(0)))
    tuners = {
        name: Tuner(optuna.create_study(direction="maximize", sampler=sampler(seed=0)), next(cpus))
        for name, sampler in samplers.items()
    }
    started = time.perf_counter()
    builder.build({"format_version": 1, "overrides": []}, "empty")
    patience = 1.5 + 5 * (time.perf_counter() - started)

    def propose(name: str) -> tuple[Any, Plan, bool]:
        started = time.perf_counter()
        trial = tuners[name].study.ask()
        plan = builder.draw(trial)
        built = builder.build(plan, name, patience)
        tuners[name].seconds += time.perf_counter() - started
        return trial, plan, built

    def judge(name: str, proposal: tuple[Any, Plan, bool]) -> None:
        tuner, (trial, plan, built) = tuners[name], proposal
        gain = FAILED
        if built:
            programs = [builder.here.program(each) for each in ("bare", name)]
            groups = [[each] for each in programs] if may_slow_core(plan) else [programs]
            runs = [builder.here.run_at_once(group, tuner.cpu) for group in groups]
            bare, own = itertools.chain(*runs)
            tuner.seconds += bare[0] + own[0]
            gain = math.log(bare[0] / own[0]) if own[1] == bare[1] else FAILED
        tuner.study.tell(trial, gain)
        if gain > tuner.best:
            tuner.best = gain
            tuner.steps.append(Step(trial.number + 1, tuner.seconds, plan))

    with ThreadPoolExecutor() as pool:
        for _ in range(trials):
            proposals = list(pool.map(propose, tuners))
            list(pool.map(judge, tuners, proposals))
    return tuners
