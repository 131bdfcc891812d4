"""Generic tuners over truecost's own knobs, each applied to the whole program.

They get what makes truecost's measuring sound: the plugin keeps floating-point results, and a trial
is timed at once with the bare program on one CPU. Each tuner's clock holds its own compiles and
runs alone.
"""

import json
import math
import os
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import optuna
from workspace import PLUGIN, Workspace

Plan = dict[str, Any]
# Most settings do harm, so a tuner that draws every knob at random finds nothing at all.
CHANCE_OF_A_KNOB = 0.1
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
    seconds: float = 0
    best: float = 0
    steps: list[Step] = field(default_factory=list)


class Builder:
    def __init__(self, here: Workspace, compile: list[str]) -> None:
        self.here, self.compile = here, compile
        listed = json.loads(here.run("truecost", "knobs", "--json"))
        self.knobs = {knob["name"]: knob for knob in listed if not knob["name"].startswith("fortran")}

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
            if option := self.knobs[each["knob"]]["compiler_option"]:
                flags += ["-mllvm", f"{option}={each.get('value', 0)}"]
        command = [*self.compile, *flags, "-o", name]
        with subprocess.Popen(command, cwd=self.here.folder, process_group=0) as compiler:
            try:
                return compiler.wait(patience) == 0
            except subprocess.TimeoutExpired:
                os.killpg(compiler.pid, signal.SIGKILL)
                return False


def run_at_once(programs: list[Path]) -> list[tuple[float, bytes]]:
    """Each program's CPU time and output."""
    pin = ["taskset", "-c", str(max(os.sched_getaffinity(0)))]
    results = []
    for child in [subprocess.Popen([*pin, each], stdout=subprocess.PIPE) for each in programs]:
        with child:
            output = child.stdout.read() if child.stdout else b""
            usage = os.wait4(child.pid, 0)[2]
        results.append((usage.ru_utime + usage.ru_stime, output))
    return results


def run_peers(builder: Builder, trials: int) -> dict[str, Tuner]:
    """The folder must hold the untuned program as `bare`."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    samplers = {"tpe": optuna.samplers.TPESampler, "random": optuna.samplers.RandomSampler}
    tuners = {
        name: Tuner(optuna.create_study(direction="maximize", sampler=sampler(seed=0)))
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

    with ThreadPoolExecutor() as pool:
        for count in range(1, trials + 1):
            proposals = dict(zip(tuners, pool.map(propose, tuners)))
            names = ["bare", *(name for name in tuners if proposals[name][2])]
            runs = dict(zip(names, run_at_once([builder.here.folder / name for name in names])))
            bare_time, bare_output = runs["bare"]
            for name, (trial, plan, _) in proposals.items():
                tuner, gain = tuners[name], FAILED
                if name in runs and runs[name][1] == bare_output:
                    gain = math.log(bare_time / runs[name][0])
                    tuner.seconds += bare_time + runs[name][0]
                tuner.study.tell(trial, gain)
                if gain > tuner.best:
                    tuner.best = gain
                    tuner.steps.append(Step(count, tuner.seconds, plan))
    return tuners
