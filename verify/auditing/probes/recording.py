"""Plays a case for a rule to judge. A statistical rule gets many runs, laid end to end."""

import inspect
import random
import zlib
from dataclasses import dataclass, field

from ....algorithms.rules.plays import Plays
from ...checks.rule.judge import Record
from ..case import Case, Outcome
from ..probe import TimeBudget, UndecidedError

_ROUNDS_TO_SEE_LOTS = 300


def nth_run(
    seed: int, tapes: list[list[float]], rounds: int, n: int
) -> tuple[int, list[list[float]]]:
    """The seed and the tapes of a case's run number n, from 0."""
    if n == 0:
        return seed, tapes
    lots = random.Random(f"{seed} {n}")
    start = int(lots.random() * len(tapes[0]))
    return int(lots.random() * 2**31), [(tape[start:] + tape[:start])[:rounds] for tape in tapes]


def _run_of(case: Case, number: int) -> Case:
    seed, tapes = nth_run(case.problem.seed, case.tapes, case.rounds, number)
    return case.but(seed=seed, tapes=tapes, runs=1)


@dataclass
class Recorder:
    """It keeps its runs, so that a case with more runs of the same kind starts from them."""

    _played: dict[str, list[Outcome]] = field(default_factory=dict)
    follows_the_seed: bool | None = None  # Unknown until a case has several runs.

    def fitted(self, case: Case, budget: TimeBudget) -> Case:
        """Runs that all draw the same lots are no independent evidence, so one long run is used."""
        if case.runs > 1 and self.follows_the_seed is None:
            short = case.but(runs=1).lasting(_ROUNDS_TO_SEE_LOTS)
            first = budget.play(short, 0.1).choices
            others = (budget.play(short.but(seed=seed), 0.1).choices for seed in (1, 2, 3))
            self.follows_the_seed = any(
                a != b for other in others for a, b in zip(first, other, strict=False)
            )
        if case.runs == 1 or self.follows_the_seed:
            return case
        rounds = case.runs * case.rounds
        tapes = [tape * -(-rounds // len(tape)) for tape in case.tapes]
        return case.but(runs=1, tapes=tapes).lasting(rounds)

    def outcomes(self, case: Case, budget: TimeBudget, share: float) -> list[Outcome]:
        """Fewer than the case's runs, or a last one cut short, if the target is too slow."""
        if case.runs == 1:
            played = [budget.play(case, share)]
        else:
            played = self._played.setdefault(case.but(runs=1).model_dump_json(), [])
            spared = (1 - share) * budget.left
            while played and not played[-1].is_whole:
                played.pop()
            while len(played) < case.runs and (not played or budget.left > spared):
                played.append(budget.play(_run_of(case, len(played)), share))
                if not played[-1].is_whole:
                    break
            budget.was_cut |= len(played) < case.runs
        if not played[0].choices:
            raise UndecidedError("it is too slow to start")
        return [outcome for outcome in played[: case.runs] if outcome.choices]


def record_of(outcomes: list[Outcome]) -> Record:
    histories, problem = [each.history() for each in outcomes], outcomes[0].case.problem
    return Record(
        histories[0] if len(histories) == 1 else Plays.joined(histories), problem.as_problem()
    )


def test_of(outcomes: list[Outcome]) -> str:
    """Python that fails while the target repeats these runs' choices."""
    choices = [each.choices for each in outcomes]
    return (
        f"import zlib\n\n{inspect.getsource(nth_run)}\n"
        'problem, choices = CASE["problem"], []\n'
        'for n in range(CASE["runs"]):\n'
        '    seed, tapes = nth_run(problem["seed"], CASE["tapes"], CASE["rounds"], n)\n'
        '    choices.append(run(CASE, problem={**problem, "seed": seed}, tapes=tapes))\n'
        f"assert zlib.crc32(repr(choices).encode()) != {zlib.crc32(repr(choices).encode())}"
    )
