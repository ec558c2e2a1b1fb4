"""Write the demo: a model in a local MLflow, its reference, a month of logs, and the manifest.

Nothing is ever deleted, and files are replaced only in a folder that the demo itself began.
"""

from datetime import UTC, date, datetime, timedelta
from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd

from driftgauge.demo import model, traffic
from driftgauge.demo.story import EPISODES, MONTH_DAYS, SALE
from driftgauge.errors import UsageError

_TRAINING_DAYS = 14
_REFERENCE_DAYS = 42
_MARK = ".driftgauge-demo"


def write_demo(folder: Path, *, seed: int = 0, end: date | None = None) -> Path:
    """Write the demo into `folder` and return the path of its manifest.

    The month ends at the midnight (UTC) on which `end` begins. By default that is today, so that
    the newest complete window is the month's last day.
    """
    end = end or datetime.now(UTC).date()
    folder = _claim(folder)
    rng = np.random.default_rng(seed)

    def simulate(days_before_end: int, days: int) -> pd.DataFrame:
        dates = [end - timedelta(days=days_before_end - day) for day in range(days)]
        logs = [traffic.visits(d, rng, [e for e in EPISODES if d in e.dates(end)]) for d in dates]
        return pd.concat(logs, ignore_index=True)

    training = simulate(MONTH_DAYS + _REFERENCE_DAYS + _TRAINING_DAYS, _TRAINING_DAYS)
    fitted = model.train(training)
    model.register(fitted, training.head(), folder)
    logs = {
        "reference": simulate(MONTH_DAYS + _REFERENCE_DAYS, _REFERENCE_DAYS),
        "predictions": simulate(MONTH_DAYS, MONTH_DAYS),
    }
    for name, log in logs.items():
        log["score"] = fitted.predict_proba(log[traffic.FEATURES])[:, 1]
        log.to_parquet(folder / f"{name}.parquet", index=False)
    manifest = folder / "monitor.yaml"
    manifest.write_text(_manifest(seed, end), encoding="utf-8")
    return manifest


def _claim(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / _MARK).exists() and any(folder.iterdir()):
            raise UsageError(
                f"{folder} holds files that the demo did not write; name a new or empty folder "
                "with --folder."
            )
        (folder / _MARK).touch()
    except OSError as error:
        raise UsageError(
            f"Cannot write the demo to {folder} ({error.strerror}); name another folder with "
            "--folder."
        ) from None
    return folder.resolve()


def _manifest(seed: int, end: date) -> str:
    sale = SALE.dates(end)
    return Template(files(__package__).joinpath("monitor.yaml").read_text("utf-8")).substitute(
        name=model.NAME,
        alias=model.ALIAS,
        first_day=end - timedelta(days=MONTH_DAYS),
        sale_from=sale[0],
        sale_to=sale[-1] + timedelta(days=1),
        # Another day's or seed's month is other data, and must not mix with this one's results.
        store=f"store/{end}-seed-{seed}",
    )
