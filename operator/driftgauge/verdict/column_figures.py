"""Turn the summaries of a window and of earlier windows into figures for the rule. Pure.

Every figure is a share of rows on the scale `2·asin(√share)`, where chance is `1/rows` for all.
Each kind of fault has a figure of its own, so a column whose shape swings is not blind to them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from driftgauge.sources.values import Flags, Floats
from driftgauge.verdict.band import FEWEST_ROWS, RARE_FLOOR, RARE_SHARE
from driftgauge.verdict.column_summary import LEVELS, QUANTILES, Keys
from driftgauge.verdict.recent import FEWEST_WINDOWS, too_thin
from driftgauge.verdict.shares import stabilized

Summaries = NDArray[np.void]

MISSING, FAR, NEW, SPIKE = range(4)
"""The places of a column's figures: no value; beyond the `fences`, or for categories, `stray_key`;
a category never seen; and how far the share of `spike_key` is above its own usual share."""
FRACTIONAL = slice(4, 6)
SHAPE = slice(6, 18)
"""Numbers: below the first four `cuts`, above the other five, and between the second, third and
fourth and their mirror images. Categories: the shares of `category_keys`."""
FIGURES = 18
DIRECTIONS = np.array(["both", "up", "up", "up"] + ["both"] * (FIGURES - 4))
WEIGHTS = np.array([20] * SPIKE + [1] * (FIGURES - SPIKE))
"""Shares of alpha. Missing, far and new are nearly always faults; a shape moves with the world."""

_CUT_PLACES = np.searchsorted(LEVELS, [0.002, 0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 0.998])
_POOL_WINDOWS = 28
"""The latest quiet windows say what range and which values are usual. Longer spans seasons."""
_WINDOWS_TO_BE_SEEN = 3
"""A category is known once so many quiet windows held it, or the latest did. With one, a few rows
that slipped through hid every later fault with the same value for eight weeks."""
_REACH = 0.5
"""Far is this much of the usual range beyond it."""
_DATE_REACH = 3650
"""Dates move on, so only one that is ten years before the usual range is far."""
_WIDE_SWING = 0.3
"""A deviation between windows at which a share of one half strays by 15 points."""
_SWING_FLOOR = 5
"""Where whole windows swing, a quiet tail has only been lucky: its floor gains this many swings.
Narrower swings count for less, so that a steady column keeps its floor. On real flights, bookings
and baskets, 2 and 5 did about as well."""
_SPIKE_FLOOR = 2
"""The spike is picked from all values after the fact, so it has twice the floor. With the plain
floor it was the commonest cause of noise on real flights, bookings and baskets."""
_STUCK_CHANCE = 1e-4
"""One value in every row is a finding if recent windows make it less likely than this."""
_VARIED_VALUES = 4
"""Fewer values in a window, as from three weather stations, agree by chance too often."""
_SKEW = np.pi / 2 * np.array([0.6, 0.6, 1])
"""With no history, the rise that is skew: from none to a fifth missing or far, or to half new."""
_JUMP_FLOORS, _JUMP_DEVIATIONS = 4, 5
"""With a short history, a steady shape has jumped once it is gross and far beyond chance."""


@dataclass(frozen=True)
class ColumnFigures:
    """Arrays end in `[columns, FIGURES]`, or begin with `[columns]`. Flatten them for the rule."""

    history: Floats
    history_variances: Floats
    values: Floats
    variances: Floats
    floor: Floats
    stuck: Flags
    """One number fills a column that usually varies. That is gross."""
    may_be_gross: Flags
    """False for a constant that takes a second value, as a year does: that alerts once."""
    skewed: Flags
    """A gross difference while the history is short."""
    early_usual: Floats
    """What `skewed` compares with."""
    novelty: Floats
    """Store this as the summary's `novelty`."""
    fences: Floats
    cuts: Floats
    category_keys: Keys
    stray_key: Keys
    """The window's commonest category beside those."""
    spike_key: Keys
    has_shape: Flags
    seen_keys: Callable[[int], Keys]
    """Gives the categories of a column that the reference lacks and earlier windows held."""


def derive(
    windows: Summaries,
    held: Flags,
    alerted: Flags,
    *,
    is_numeric: Flags,
    is_date: Flags,
    min_change: float = 0.15,
) -> ColumnFigures:
    """Return the figures of the last of `windows`, and of the earlier ones.

    `windows` is `[windows, columns]`. Its first row summarizes the whole reference as one window,
    with the values that it holds only once as unknown, and stands in for the history until that
    is long enough. `held` and `alerted` are `incidents.history_marks` for the rows in between.
    """
    reference, now = windows[0], windows[-1]
    past = _Pool.of(windows[:-1], held, alerted)
    nature = _nature(past, now, is_date)
    has_values = windows["sampled"] >= FEWEST_ROWS

    cuts = _pool_median(past.summaries["quantiles"][..., _CUT_PLACES], past.pool)
    shares = _shares_at_cuts(windows["quantiles"], cuts)
    category_keys = np.zeros(shares.shape[1:], np.uint32)
    for column in np.flatnonzero(~is_numeric):
        pool = past.pool[:, column]
        category_keys[column], shares[:, column] = _top_shares(windows[:, column], pool)

    fences = _fences(past, now, nature.is_stepwise, is_date)
    stray, stray_key = _stray(now, category_keys)
    spike, spike_key = _spike(past, now)
    far = np.where(is_numeric, _far(now, fences), stray)
    found = np.column_stack([far, _new(past, now, ~is_numeric), spike])
    # The reference alone lists a category of one weekday too, so it cannot say which are strays.
    has_stray = nature.has_shape & past.pool[1:].any(axis=0)
    has_far = np.where(is_numeric, is_date | ~nature.is_clock, has_stray)
    applies = np.column_stack([has_far, ~is_numeric & nature.has_shape, nature.has_shape])
    novelty = np.where(applies & has_values[-1][:, None], found, np.nan)

    values = np.empty((*windows.shape, FIGURES), np.float32)
    values[:, :, FAR : SPIKE + 1] = windows["novelty"]
    values[-1, :, FAR : SPIKE + 1] = novelty
    values[:, :, FRACTIONAL] = stabilized(windows["fractional"])
    # Anscombe's correction: without it, no row where eight were expected counts as 5.7 deviations.
    rows = np.maximum(windows["sampled"], 1)[..., None]
    values[:, :, SHAPE] = stabilized((shares * rows + 3 / 8) / (rows + 3 / 4))
    values[:, ~nature.has_shape, FRACTIONAL.start :] = np.nan
    values[~has_values] = np.nan
    has_rows = windows["rows"] >= FEWEST_ROWS
    values[:, :, MISSING] = np.where(has_rows, stabilized(windows["missing"]), np.nan)
    values[1:-1][held] = np.nan
    variances = np.repeat(1 / rows, FIGURES, axis=2)
    variances[:, :, MISSING] = 1 / np.maximum(windows["rows"], 1)

    steady = past.quiet & ~too_thin(variances[:-1, :, FAR], variances[-1, :, FAR], past.quiet)
    skewed, early_usual = np.zeros(values.shape[1:], bool), np.zeros(values.shape[1:])
    skewed[:, :SPIKE] = _is_skewed(values[1:, :, :SPIKE], alerted, reference)
    skewed[:, FAR] &= is_numeric  # Only a history shows how common a stray category may be.
    early_usual[:, MISSING] = stabilized(reference["missing"])
    early_usual[:, NEW] = stabilized(reference["unknown"])
    if (past.quiet.sum(axis=0) < FEWEST_WINDOWS).any():
        shape = values[..., SHAPE], variances[..., SHAPE]
        skewed[:, SHAPE], early_usual[:, SHAPE] = _jumps(*shape, past.quiet, min_change)
    return ColumnFigures(
        history=values[1:-1],
        history_variances=variances[1:-1],
        values=values[-1],
        variances=variances[-1],
        floor=_floors(values[:-1], variances[:-1], steady, is_numeric, min_change),
        stuck=_is_stuck(past, now) & is_numeric & ~nature.is_clock & has_values[-1],
        may_be_gross=~nature.takes_first_step[:, None] | (np.arange(FIGURES) == MISSING),
        skewed=skewed,
        early_usual=early_usual,
        novelty=novelty,
        fences=fences,
        cuts=cuts,
        category_keys=category_keys,
        stray_key=stray_key,
        spike_key=spike_key,
        has_shape=nature.has_shape,
        seen_keys=past.seen_keys,
    )


@dataclass(frozen=True)
class _Pool:
    """`[1 + windows, columns]`: the whole reference, and then the earlier windows."""

    summaries: Summaries
    quiet: Flags
    """The windows that had enough values and did not alert."""
    known: Flags
    """Those; the latest even if it alerted, so that a slight change alerts only once; and the
    reference while they are few."""
    pool: Flags
    """The latest of the known."""

    @classmethod
    def of(cls, summaries: Summaries, held: Flags, alerted: Flags) -> "_Pool":
        has_values = summaries["sampled"] >= FEWEST_ROWS
        usable = has_values[1:] & ~held
        quiet = usable & ~alerted
        is_latest = usable & (_counted_from_last(usable) == 1)
        needs_reference = has_values[0] & (quiet.sum(axis=0) < FEWEST_WINDOWS)
        known = np.vstack([needs_reference, quiet | is_latest])
        pool = known & (_counted_from_last(known) <= _POOL_WINDOWS)
        return cls(summaries, np.vstack([np.zeros_like(needs_reference), quiet]), known, pool)

    def seen_keys(self, column: int) -> Keys:
        """Return the categories, beyond the reference's, that are no news any more."""
        listed = self.summaries["unknown_keys"][self.known[:, column], column]
        keys, windows = np.unique(listed, return_counts=True)
        return np.asarray(np.r_[keys[windows >= _WINDOWS_TO_BE_SEEN], listed[-1:].ravel()])

    def usually(self, flags: Flags) -> Flags:
        """Return whether at least half of the quiet windows have the flag; True for none."""
        return np.asarray(2 * (flags & self.quiet).sum(axis=0) >= self.quiet.sum(axis=0))


@dataclass(frozen=True)
class _Nature:
    """What sort of column each is."""

    is_clock: Flags
    """A date, a counter or a field of the timestamp."""
    is_stepwise: Flags
    """It holds one value in each window, and not always the same, as a daily price does."""
    takes_first_step: Flags

    @property
    def has_shape(self) -> Flags:
        return ~self.is_clock & ~self.is_stepwise


def _nature(past: _Pool, now: Summaries, is_date: Flags) -> _Nature:
    summaries, has_history = past.summaries, past.quiet.any(axis=0)
    is_flat = past.usually(summaries["constant"]) & (now["constant"] | has_history)
    commonest = summaries["top_keys"][..., 0]
    has_varied = ~summaries["constant"][0] | (past.pool & (commonest != commonest[0])).any(axis=0)
    at_most_two_values = now["top_shares"][:, 2] == 0
    return _Nature(
        is_clock=is_date | (now["follows_time"] & past.usually(summaries["follows_time"])),
        is_stepwise=is_flat & has_varied,
        takes_first_step=is_flat & ~has_varied & at_most_two_values,
    )


def _floors(
    history: Floats, variances: Floats, quiet: Flags, is_numeric: Flags, min_change: float
) -> Floats:
    floor = np.full(history.shape[1:], min_change, float)
    usual = _pool_median(history[..., :SPIKE], quiet)
    floor[:, :SPIKE] *= np.where(usual <= stabilized(RARE_SHARE), RARE_FLOOR, 1)
    floor[:, SPIKE] *= _SPIKE_FLOOR
    swing = _swing(history[..., SHAPE], variances[..., SHAPE], quiet)
    floor[:, SPIKE:] += (_SWING_FLOOR * swing * np.minimum(swing / _WIDE_SWING, 1))[:, None]
    floor[~is_numeric, FAR] = floor[~is_numeric, SPIKE]  # It too is picked after the fact.
    return floor


def _is_stuck(past: _Pool, now: Summaries) -> Flags:
    """Return whether one value fills a column that usually varies within a window."""
    if not now["constant"].any():
        return np.zeros(len(now), bool)
    shares, count = past.summaries["top_shares"], past.quiet.sum(axis=0)
    varies = past.usually(shares[..., _VARIED_VALUES - 1] > 0) & (count >= FEWEST_WINDOWS)
    chance = (shares[..., 0] ** now["sampled"] * past.quiet).sum(axis=0) / np.maximum(count, 1)
    return np.asarray(now["constant"] & varies & (chance < _STUCK_CHANCE))


def _is_skewed(figures: Floats, alerted: Flags, reference: Summaries) -> Flags:
    """Return where the last of `figures` is grossly above the reference and a short history."""
    missing, new = stabilized(reference["missing"]), stabilized(reference["unknown"])
    in_reference = np.c_[missing, np.zeros(len(reference)), new]
    seen = np.where(alerted[..., None], np.nan, figures[:-1])
    highest = np.fmax.reduce(np.vstack([in_reference[None], seen]), axis=0)
    is_short = np.isfinite(seen).sum(axis=0) < FEWEST_WINDOWS
    return np.asarray(is_short & (figures[-1] - highest > _SKEW))


def _jumps(
    shape: Floats, variances: Floats, quiet: Flags, min_change: float
) -> tuple[Flags, Floats]:
    """Return where the last of `shape` is grossly unlike a short history, and that one's mean.

    Only a column whose few windows agree can jump. With under three, the reference must agree too.
    """
    count, witnesses = quiet.sum(axis=0), quiet.copy()
    witnesses[0] = count < 3
    earlier = np.where(witnesses[..., None], shape[:-1], np.nan)
    deviation = np.sqrt(np.where(witnesses[..., None], variances[:-1], 0).max(axis=0))
    spread = np.fmax.reduce(earlier, axis=0) - np.fmin.reduce(earlier, axis=0)
    swings = (spread > np.maximum(min_change, _JUMP_DEVIATIONS * deviation)).any(axis=1)
    present = np.isfinite(earlier).sum(axis=0)
    usual = np.nansum(earlier, axis=0) / np.maximum(present, 1)
    chance = _JUMP_DEVIATIONS * np.sqrt(deviation**2 + variances[-1])
    is_gross = np.abs(shape[-1] - usual) > np.maximum(_JUMP_FLOORS * min_change, 1.5 * chance)
    is_early = (count < FEWEST_WINDOWS) & ~swings
    return is_gross & (present >= 2) & is_early[:, None], usual


def _counted_from_last(chosen: Flags) -> NDArray[np.intp]:
    return np.cumsum(chosen[::-1].astype(np.intp), axis=0)[::-1]


def _pool_median(figures: Floats, pool: Flags) -> Floats:
    """Return the lower median of `[windows, columns, n]` over each column's pool; NaN for none."""
    ordered = np.sort(np.where(pool[..., None], figures, np.nan), axis=0)
    middle = np.maximum((~np.isnan(ordered)).sum(axis=0) - 1, 0) // 2
    return np.asarray(np.take_along_axis(ordered, middle[None], axis=0)[0])


def _share_of_count(quantiles: NDArray[np.integer]) -> Floats:
    """Return the share of rows that so many quantiles stand for, counted from either end."""
    return np.asarray(np.sin(quantiles.astype(np.float32) * np.float32(np.pi / QUANTILES / 2)) ** 2)


def _fences(past: _Pool, now: Summaries, is_stepwise: Flags, is_date: Flags) -> Floats:
    """Return `[columns, 2]`: the values beyond which a row is far out of the recent range."""
    quantiles, pool = past.summaries["quantiles"], past.pool
    lowest, highest = _CUT_PLACES[1], _CUT_PLACES[-2]
    low = np.fmin.reduce(np.where(pool, quantiles[..., lowest], np.nan), axis=0)
    high = np.fmax.reduce(np.where(pool, quantiles[..., highest], np.nan), axis=0)
    # A few steps show little of how far the next may go, so only another magnitude is far.
    size = np.fmax.reduce(np.abs([low, high, quantiles[0, :, 0], quantiles[0, :, -1]]), axis=0)
    reach = np.where(is_stepwise, 2 * size, _REACH * (high - low))
    lower = low - np.where(is_date, _DATE_REACH, reach)
    # Amounts in a larger unit stay inside the range, and with no history their shape is not judged.
    tenth = quantiles[0, :, QUANTILES // 2] / 10
    is_amount = (low >= 0) & (now["quantiles"][:, 0] >= 0) & ~is_stepwise
    has_shrunk = is_amount & pool[0] & (now["quantiles"][:, highest] < tenth)
    lower = np.where(has_shrunk, np.fmax(lower, tenth), lower)
    return np.column_stack([lower, np.where(is_date, np.inf, high + reach)])


def _far(now: Summaries, fences: Floats) -> Floats:
    below = (now["quantiles"] < fences[:, :1]).sum(axis=1)
    above = (now["quantiles"] > fences[:, 1:]).sum(axis=1)
    return stabilized(_share_of_count(below) + _share_of_count(above))


def _shares_at_cuts(quantiles: Floats, cuts: Floats) -> Floats:
    """Return the `SHAPE` shares of `[windows, columns, QUANTILES]`, by bisecting all at once."""
    is_upper = np.arange(cuts.shape[1]) >= 4
    limits = np.where(is_upper, np.nextafter(cuts, np.float32(np.inf)), cuts)
    flat = quantiles.ravel()
    before_first = np.arange(-1, flat.size - 1, QUANTILES).reshape(*quantiles.shape[:2], 1)
    last_below = np.repeat(before_first, cuts.shape[1], axis=2)
    for stride in (64, 32, 16, 8, 4, 2, 1):
        last_below += stride * (flat.take(last_below + stride) < limits)
    below = _share_of_count(last_below - before_first)
    between = below[..., [7, 6, 5]] - below[..., [1, 2, 3]]
    return np.concatenate([below[..., :4], 1 - below[..., 4:], between], axis=2)


def _top_shares(windows: Summaries, pool: Flags) -> tuple[Keys, Floats]:
    """Return one column's commonest categories in the pool, and their shares in every window."""
    keys, shares = windows["top_keys"].copy(), windows["top_shares"].copy()  # Packed is slow.
    places = SHAPE.stop - SHAPE.start
    listed = keys[:-1][pool[:, None] & (shares[:-1] > 0)]
    distinct, listings = np.unique(listed, return_counts=True)
    regular = distinct[2 * listings > pool.sum()]
    by_key = np.einsum("kwv,wv->wk", regular[:, None, None] == keys, shares)
    order = np.argsort(-by_key[:-1][pool].sum(axis=0, dtype=float), kind="stable")[:places]
    top, found = regular[order], by_key[:, order]
    chosen, table = np.zeros(places, np.uint32), np.full((len(windows), places), np.nan)
    # A category that is not listed holds between nothing and the last listed share.
    chosen[: len(top)], table[:, : len(top)] = top, np.where(found > 0, found, shares[:, -1:] / 2)
    return chosen, table


def _stray(now: Summaries, category_keys: Keys) -> tuple[Floats, Keys]:
    """Return the share of the commonest category that has no figure of its own, and its key."""
    has_figure = (now["top_keys"][..., None] == category_keys[:, None]).any(axis=2)
    shares = np.where(has_figure, 0, now["top_shares"])
    commonest = np.arange(len(now)), shares.argmax(axis=1)
    return stabilized(shares[commonest]), now["top_keys"][commonest]


def _spike(past: _Pool, now: Summaries) -> tuple[Floats, Keys]:
    """Return how far the commonest value's share is above its mean in the pool, and that value."""
    key, pool = now["top_keys"][:, 0], past.pool
    is_key = past.summaries["top_keys"] == key[:, None]
    shares = np.einsum("wcv,wcv->wc", is_key, past.summaries["top_shares"])
    usual = (shares * pool).sum(axis=0) / np.maximum(pool.sum(axis=0), 1)
    return stabilized(now["top_shares"][:, 0]) - stabilized(usual), key


def _new(past: _Pool, now: Summaries, is_category: Flags) -> Floats:
    """Return the share of values that are neither in the reference nor among the `seen_keys`."""
    share = now["unknown"].copy()
    for column in np.flatnonzero(is_category & (share > 0)).tolist():
        seen = past.seen_keys(column)
        is_seen = (now["unknown_keys"][column][:, None] == seen).any(axis=1)
        share[column] -= now["unknown_shares"][column][is_seen].sum()
    return stabilized(share)


def _swing(shape: Floats, variances: Floats, quiet: Flags) -> Floats:
    """Return each column's widest deviation between windows, beyond sampling.

    Differences at lag 1 leave out a slow season, and those at lag 7 a weekly pattern.
    """
    shape = np.where(quiet[..., None], shape, np.nan)
    least = np.full(shape.shape[1:], np.nan)
    for lag, fewest_pairs in ((1, 1), (7, FEWEST_WINDOWS)):
        excess = (shape[lag:] - shape[:-lag]) ** 2 - variances[lag:] - variances[:-lag]
        pairs = np.isfinite(excess).sum(axis=0)
        mean = np.nansum(excess, axis=0) / np.where(pairs >= fewest_pairs, pairs, np.nan)
        least = np.fmin(least, mean / 2)
    return np.asarray(np.sqrt(np.fmax.reduce(least, axis=1, initial=0)))
