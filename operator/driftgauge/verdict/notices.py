"""Has the world moved? Pool the latest windows, and compare them with the reference. Pure."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from driftgauge.rows.slices import ALL_ROWS
from driftgauge.verdict import naming
from driftgauge.verdict.band import compare_mean, in_own_units
from driftgauge.verdict.figures import Figures, Scale
from driftgauge.verdict.history import Memory, SubjectKey
from driftgauge.verdict.lookback import Lookback
from driftgauge.verdict.rule import Verdict
from driftgauge.verdict.wording import prefixed

POOLED_WINDOWS = 14
"""Two weeks of days: a holiday does not carry the mean, and a slide shows within a month."""


def notices(
    lookback: Lookback,
    name: str,
    figures: Figures,
    verdict: Verdict,
    silent: Collection[str],
    settled: Collection[SubjectKey],
) -> naming.Sized:
    """Return a notice for each subject that differs from the reference, and is not `silent`.

    `settled` are the keys of the incidents that became notices, and have not been mended.
    """
    past = lookback.past
    memories = [
        memory
        for memory in past.own[1 - POOLED_WINDOWS :]
        if (kept := past.kept_figures(memory, name)) is not None
        and memory.teaches
        and kept.shape[1:] == verdict.change.shape
    ]
    changes = np.array([verdict.change, *(m.figures[name][0] for m in memories)], np.float32)
    for change, memory in zip(changes[1:], memories, strict=True):
        if memory.states or memory.off_reference:  # A fault is not the world moving.
            change[:, _faulty_in(memory, name, figures, settled)] = np.nan
    present = ~np.isnan(changes)
    count = np.maximum(present.sum(axis=0), 1)
    mean = np.where(present[0], changes.sum(axis=0, where=present) / count, np.nan)
    floor = verdict.floor
    if figures.scale is Scale.SHARE:
        # A few stray rows may be a fault, which is why rare shares have a low floor, but no trend.
        floor = np.fmax(floor, lookback.min_change or np.asarray(figures.min_change))
    if not (np.abs(mean) > floor).any():  # As in most windows.
        return []
    deviations = (memory.figures[name][1].astype(np.float32) for memory in memories)
    variances = np.array([verdict.variances, *map(np.square, deviations)], np.float32)
    variance = variances.sum(axis=0, where=present) / count**2
    pooled = compare_mean(figures, verdict.usual, mean, variance, count, floor, lookback.alpha)
    # The history keeps few digits, which must not turn 100% into 99.99998%.
    values = in_own_units(figures.scale, pooled.expected + mean).round(5)
    # One window's rows cannot say where the change of many windows lies.
    shown = replace(figures, values=values, trace=None)
    found = []
    for choice in naming.choices(shown, pooled, silent):
        place = choice.place
        over = f", over {count[place]} windows" if count[place] > 1 else ""
        notice = naming.finding_of(shown, pooled, choice, lookback.slices)
        found.append(
            (float(pooled.size[place]), prefixed(f"against the reference{over}: ", notice))
        )
    return found


def _faulty_in(
    memory: Memory, name: str, figures: Figures, settled: Collection[SubjectKey]
) -> NDArray[np.intp]:
    """Return the places of the figures whose subject alerted then, or was mended since."""
    alerted = [key for key, state in memory.states.items() if state.alerts]
    mended = [key for key in memory.off_reference if key not in settled]
    faulty = {key.subject for key in (*alerted, *mended)}
    is_faulty = np.array([(subject or name) in faulty for subject in figures.subjects])
    return np.flatnonzero(is_faulty[figures.owners])


def differs(key: SubjectKey, name: str, figures: Figures, verdict: Verdict) -> bool:
    """Return whether the subject with this key differs from the reference in this one window."""
    moved = np.unique(figures.owners[verdict.moved[ALL_ROWS]]).tolist()
    return key in {SubjectKey(figures.subjects[owner] or name) for owner in moved}
