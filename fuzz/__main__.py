"""The command line of scripts/fuzz."""

import argparse
import json
import math
import os
import resource
import sys
import tempfile
import time
from pathlib import Path

from fuzz.builder import Builder, Failure
from fuzz.campaign import Campaign, tasks
from fuzz.families import FAMILIES
from fuzz.findings import Finding, keep, read_pair
from fuzz.product import Product, find_product
from fuzz.requirements import obstacle
from fuzz.trial import Trial

DEFAULT_PAIRS = 1000


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/fuzz", description="Looks for a plan that changes a result or leaks a secret."
    )
    add = parser.add_argument
    add("--seed", type=int, default=1, help="decides the programs and plans (default: 1)")
    add("--pairs", type=positive, help=f"stop after so many pairs (default: {DEFAULT_PAIRS})")
    add("--seconds", type=positive, help="start no program after this time")
    add("--jobs", type=positive, default=len(os.sched_getaffinity(0)), help="default: one for each core")
    add("--only", nargs="+", choices=FAMILIES, metavar="FAMILY", help=f"of {', '.join(FAMILIES)}")
    add("--plans", type=positive, default=sys.maxsize, help="the most plans for one program")
    add("--unguarded", action="store_true", help="switch the plugin's guards off, to see the fuzzer fail")
    add("--keep", type=Path, metavar="FOLDER", help="save each failing pair there, with its plan shrunk")
    add("--replay", type=Path, metavar="PAIR", help="try the pair in one such folder again")
    add("--json", type=Path, metavar="FILE", help="also write the summary there")
    return parser.parse_args()


def replay(product: Product, pair: Path, scratch: Path) -> int:
    program, plan = read_pair(pair)
    folder = scratch / "replay"
    folder.mkdir()
    try:
        trial = Trial(Builder(product, program, folder))
        trial.survey()
        verdict = trial.judge(plan)
    except Failure as failure:
        print(f"with no override, the {failure.kind}\n{failure.detail}")
        return 1
    if verdict.failure:
        print(f"{verdict.failure.kind}\n{verdict.failure.detail}")
        return 1
    print("refused" if verdict.refused else "same result" if verdict.changed_code else "same code")
    return 0


def search(product: Product, options: argparse.Namespace, scratch: Path) -> int:
    def report(finding: Finding) -> None:
        print(finding, flush=True)
        if options.keep:
            keep(product, finding, options.keep / finding.name)

    start = time.monotonic()
    campaign = Campaign(product, options.seed, scratch, options.keep is not None, report)
    summary = campaign.summary
    families = []
    for name in options.only or FAMILIES:
        if reason := obstacle(product, FAMILIES[name], scratch):
            summary.skipped[name] = reason
        else:
            families.append(FAMILIES[name])
    pairs = options.pairs or (math.inf if options.seconds else DEFAULT_PAIRS)
    try:
        if families:
            campaign.run(tasks(families, options.plans), options.jobs, pairs, options.seconds or math.inf)
    except KeyboardInterrupt:
        print("interrupted")
    print(summary.text(product.knobs))
    print(f"seed {options.seed}, {time.monotonic() - start:.0f} s, {sum(os.times()[:4]):.0f} s of CPU")
    if options.json:
        options.json.write_text(json.dumps(vars(summary), indent=2))
    return 1 if summary.findings else 0 if summary.total("pairs") else 2


def main() -> int:
    options = parse_options()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        product = find_product(options.unguarded)
        with tempfile.TemporaryDirectory(prefix="truecost-fuzz-") as scratch:
            if options.replay:
                return replay(product, options.replay, Path(scratch))
            return search(product, options, Path(scratch))
    except OSError as error:
        print(f"scripts/fuzz: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
