"""The one judge. It turns what a check measured into findings and notices. Pure.

Every window is first compared with the reference. A window of time then goes on to a `hearing`.
Data with no time has no recent windows, so there every difference from the reference is a finding.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from driftgauge.api.result import Finding
from driftgauge.rows.slices import ALL_ROWS, Slices
from driftgauge.threads import one_blas_thread
from driftgauge.verdict import naming
from driftgauge.verdict.band import Band, learn_band
from driftgauge.verdict.figures import Bound, Figures, Scale
from driftgauge.verdict.hearing import Hearing, Occasion
from driftgauge.verdict.lookback import Lookback
from driftgauge.verdict.outcome import Outcome
from driftgauge.verdict.rule import Verdict
from driftgauge.verdict.usual import ENOUGH_WINDOWS
from driftgauge.verdict.wording import listed


@dataclass(frozen=True)
class Judge:
    """Judges the windows of one check against one baseline."""

    bands: Mapping[str, Band]
    slices: Slices
    alpha: float
    """The check's part of the false-alarm budget."""
    min_change: float | None
    """What the manifest sets."""

    @one_blas_thread()
    def judge(self, outcome: Outcome, occasion: Occasion | None) -> dict[str, Verdict]:
        """Complete `outcome`, and return how its figures compare with the reference."""
        start, verdicts = occasion.start if occasion else None, {}
        for name, figures in outcome.figures.items():
            if band := self.bands.get(figures.band or name):
                verdicts[name] = band.compare(figures, start, self.alpha, self.min_change)
                if occasion is None or figures.scale is Scale.AMOUNT:
                    accepted = occasion.past.accepted if occasion else {}
                    outcome.notes += self._unknown_variation(
                        figures, band, verdicts[name], accepted
                    )
        outcome.findings += _breaches(outcome.bounds)
        if occasion:
            past, start, is_partial = occasion.past, occasion.start, occasion.is_partial
            lookback = Lookback(past, start, self.slices, self.alpha, self.min_change, is_partial)
            Hearing(outcome, occasion, lookback, self.bands, verdicts).conclude()
        else:
            outcome.findings += self._differences(outcome, verdicts)
        return verdicts

    def _differences(self, outcome: Outcome, verdicts: Mapping[str, Verdict]) -> list[Finding]:
        """Return a finding for each subject that differs from the reference."""
        sized: naming.Sized = []
        for name, verdict in verdicts.items():
            figures = outcome.figures[name]
            earlier = [finding for _, finding in sized] if figures.choose else []
            explained = naming.explained_by(outcome.findings + earlier, figures)
            for choice in naming.choices(figures, verdict, explained) if figures.alerts else ():
                size = naming.sizes(figures, verdict)[choice[:2]]
                sized.append((size, naming.finding_of(figures, verdict, choice, self.slices)))
        return naming.largest_first(sized)

    def _unknown_variation(
        self, figures: Figures, band: Band, verdict: Verdict, accepted: Collection[str]
    ) -> list[str]:
        is_unsure = ~band.varies & ~np.isnan(verdict.change[ALL_ROWS])
        if not (figures.doubles_when_unsure and self.min_change is None and is_unsure.any()):
            return []
        names = [figures.subjects[owner] for owner in np.unique(figures.owners[is_unsure])]
        what = (
            f"the usual variation of {listed(names)}"
            if band.varies.any()
            else "its usual variation"
        )
        cause = "The reference has no timestamps, or"
        if set(names) <= set(accepted):
            cause = "The accepted stretch has"
        return [
            f"{cause} fewer than {ENOUGH_WINDOWS} windows with enough rows, so {what} is unknown "
            "and the default minChange is doubled."
        ]


@one_blas_thread()
def learn_bands(
    windows: Iterable[tuple[datetime | None, Mapping[str, Figures]]], min_change: float | None
) -> dict[str, Band]:
    """Learn each set of figures from the reference's windows, given with their starts."""
    by_name: dict[str, list[tuple[datetime | None, Figures]]] = {}
    for start, figures in sorted(windows, key=lambda w: w[0].timestamp() if w[0] else 0):
        for name, each in figures.items():
            if each.has_reference and each.band is None and not np.isnan(each.values).all():
                by_name.setdefault(name, []).append((start, each))
    return {
        name: learn_band([each for _, each in found], [start for start, _ in found], min_change)
        for name, found in by_name.items()
    }


def only_subjects(figures: Figures, names: Iterable[str], *, others: bool = False) -> Figures:
    """Return `figures` with values only for the subjects `names`, or only for the `others`."""
    is_named = np.isin(figures.subjects, list(names))
    kept = is_named[figures.owners] != others if figures.label else np.array(others)
    return replace(figures, values=np.where(kept, figures.values, np.nan))


def budget_share(check: str, enabled: Iterable[str]) -> float:
    """Return a check's share of `alerts.falseAlarmRate`. The shares never add up to more than 1.

    Up to eight checks, each has an eighth, so that turning one on moves no other's bands. `drift`
    makes hundreds of tests, and takes what is left.

    >>> budget_share("kpi", ["drift", "kpi"]), budget_share("drift", ["drift", "kpi"])
    (0.125, 0.875)
    """
    names = set(enabled)
    each = 1 / max(len(names), 8)
    return 1 - each * (len(names) - 1) if check == "drift" else each


def _breaches(bounds: Iterable[Bound]) -> list[Finding]:
    """Return one finding for each subject that is out of its bounds."""
    found: dict[str, Finding] = {}
    for bound in bounds:
        if message := bound.breach():
            subject = str(bound.labels)
            earlier = f"{found[subject]['message']}; " if subject in found else ""
            found[subject] = Finding(
                reason=bound.reason, labels=bound.labels, message=earlier + message
            )
    return list(found.values())
