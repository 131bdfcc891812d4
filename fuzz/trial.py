"""Compares a program's builds under plans with its bare build."""

from dataclasses import dataclass

from fuzz.builder import Builder, Failure, Refusal
from fuzz.plan import Plan
from fuzz.survey import Survey

INTEGER, REAL, LEAK = "integer difference", "floating-point difference", "timing leak"


@dataclass(frozen=True)
class Verdict:
    refused: bool = False
    changed_code: bool = False
    failure: Failure | None = None


def compare(bare: str, tuned: str) -> Failure | None:
    """A kernel may lose a leak that the bare build has, and nothing else may differ."""
    before, after = set(bare.splitlines()), set(tuned.splitlines())
    results = sorted(line for line in before ^ after if not line.endswith(" leaks"))
    if results:
        kind = REAL if all(" floating-point " in line for line in results) else INTEGER
        return Failure(
            kind, "\n".join(f"{'bare: ' if line in before else 'tuned:'} {line}" for line in results)
        )
    return Failure(LEAK, "\n".join(sorted(after - before))) if after - before else None


class Trial:
    def __init__(self, builder: Builder):
        self._builder = builder
        self._bare_code = builder.build(None)
        self._bare_output = builder.output(self._bare_code)
        if not self._bare_output:
            raise Failure("program prints nothing", "")

    def survey(self) -> Survey:
        code, survey = self._builder.watch()
        # flang does not always give the same code twice.
        if code != self._bare_code and self._builder.program.compiler.startswith("clang"):
            raise Failure("build has other code", "")
        # Only a log of prices names the instruction set, and it names no sites.
        survey.isa = self._builder.watch("-truecost-prices")[1].isa
        survey.countable = self._builder.countable()
        return survey

    def judge(self, plan: Plan) -> Verdict:
        code = self._bare_code
        try:
            code = self._builder.build(plan)
            failure = compare(self._bare_output, self._builder.output(code))
        except Refusal:
            return Verdict(refused=True)
        except Failure as error:
            failure = error
        return Verdict(changed_code=code != self._bare_code, failure=failure)

    def shrink(self, plan: Plan, failure: Failure) -> tuple[Plan, Failure]:
        """Drops each override without which the plan fails in the same way."""
        for override in list(plan):
            rest = [each for each in plan if each is not override]
            again = self.judge(rest).failure
            if again and again.kind == failure.kind:
                plan, failure = rest, again
        return plan, failure
