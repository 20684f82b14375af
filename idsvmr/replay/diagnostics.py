"""What the debugger says about one step. It is worked out from the rows, so it may take a while."""

from typing import NamedTuple

import numpy as np

from idsvmr.analysis.tracing import Competitor
from idsvmr.base import Progress
from idsvmr.model import State
from idsvmr.replay.history import HistoryEntry
from idsvmr.replay.text import sentence

_MOST_LINES = 200  # in each table
_NOT_STARTED = "Step forward to see the first step."


class TableLine(NamedTuple):
    row: int | None  # the id that a click on it selects
    cells: tuple[str, ...]
    won: bool = False


class Diagnosis(NamedTuple):
    verdict: str
    violation: float
    tolerance: float
    conditioning: float | None = None
    unit: str = "t"
    limits: tuple[TableLine, ...] = ()  # the competing step lengths, shortest first
    betas: tuple[TableLine, ...] = ()
    margin_rates: tuple[TableLine, ...] = ()  # fastest first


def of_state(state: State, verdict: str, progress: Progress | None = None) -> Diagnosis:
    return Diagnosis(verdict, state.kkt_violation(progress), state.tolerance)


def of_step(entry: HistoryEntry, step: int, progress: Progress | None = None) -> Diagnosis:
    k, trace = entry.event(step), entry.trace
    if k is None:
        verdict = "No step was taken: this edit has no path." if step else _NOT_STARTED
        return of_state(entry.after if step else entry.before, verdict, progress)
    unit, sign = entry.unit(k)
    frame, rivals, rates = trace.model_at(k, 0.0), trace.competitors(k), trace.rates(k)
    per = sign * entry.presentation.sign(frame.y)
    members, beta, gamma = frame.sets == "S", per * rates.beta, per * rates.gamma
    outside = np.flatnonzero(~members)[np.argsort(-np.abs(gamma[~members]))][:_MOST_LINES]
    betas = [_rate(frame.ids[i], "S", beta[i]) for i in np.flatnonzero(members)[:_MOST_LINES]]
    return Diagnosis(
        _verdict(rivals, trace[k].reason, unit, sign) if rivals else "Nothing competed for this step.",
        trace.model_at(k).kkt_violation(),
        max(entry.before.tolerance, entry.after.tolerance),
        trace.conditioning(k),
        unit,
        tuple(_limit(rival, sign) for rival in rivals[:_MOST_LINES]),
        (TableLine(None, ("w₀", "", f"{sign * rates.w0 + 0.0:.5g}")), *betas),
        tuple(_rate(frame.ids[i], frame.sets[i], gamma[i]) for i in outside),
    )


def _verdict(rivals: list[Competitor], reason: str, unit: str, sign: float) -> str:
    winner = next((rival for rival in rivals if rival.winner), rivals[0])
    text = f"{_name(winner)} won with the shortest step, Δ{unit} = {sign * winner.step + 0.0:.4g}"
    text = sentence(f"{text}." if winner.row is None else f"{text}: it {reason}.")
    if tied := [_name(rival) for rival in rivals if rival.tied]:
        return f"{text} It tied with {', '.join(tied[:4])}{' and more' * (len(tied) > 4)}."
    others = [rival for rival in rivals if rival is not winner]
    return f"{text} Next was {_name(others[0])}, at {sign * others[0].step:.4g}." if others else text


def _name(rival: Competitor) -> str:
    return "the end of the move" if rival.row is None else f"#{rival.row}"


def _limit(rival: Competitor, sign: float) -> TableLine:
    who, move = ("end", "") if rival.row is None else (f"#{rival.row}", f"{rival.source} → {rival.target}")
    note = " won" if rival.winner else " tied" if rival.tied else ""
    return TableLine(rival.row, (who, move, f"{sign * rival.step + 0.0:.4g}{note}"), rival.winner)


def _rate(row: int, letter: str, rate: float) -> TableLine:
    return TableLine(int(row), (f"#{row}", str(letter), f"{rate + 0.0:.5g}"))
