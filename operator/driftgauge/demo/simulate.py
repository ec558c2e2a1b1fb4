"""Write the demo: a model in a local MLflow, its reference, a month of logs, and the manifest.

Nothing is ever deleted, and a file is replaced only if it is as the demo itself left it.
"""

from datetime import UTC, date, datetime
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd

from driftgauge.demo import model, traffic
from driftgauge.demo.story import MONTH_DAYS, SALE, date_of
from driftgauge.errors import UsageError

_TRAINING_DAYS = range(-56, -42)
_REFERENCE_DAYS = range(-42, 0)
_MARK = ".driftgauge-demo"
"""Marks a folder as the demo's, and lists the digest and name of each input that it wrote."""
_INPUTS = ("monitor.yaml", "reference.parquet", "predictions.parquet")


def write_demo(folder: Path, *, seed: int = 0, end: date | None = None) -> Path:
    """Write the demo into `folder` and return the path of its manifest.

    The month ends at the midnight (UTC) on which `end` begins. By default that is today, so that
    the newest complete window is the month's last day.
    """
    end = end or datetime.now(UTC).date()
    folder = _claim(folder)
    rng = np.random.default_rng(seed)

    def simulate(days: range) -> pd.DataFrame:
        return pd.concat([traffic.visits(day, end, rng) for day in days], ignore_index=True)

    training = simulate(_TRAINING_DAYS)
    fitted = model.train(training)
    model.register(fitted, training.head(), folder)
    logs = {"reference": simulate(_REFERENCE_DAYS), "predictions": simulate(range(MONTH_DAYS))}
    for name, log in logs.items():
        log["score"] = fitted.predict_proba(log[traffic.FEATURES])[:, 1]
        log.to_parquet(folder / f"{name}.parquet", index=False)
    manifest = folder / "monitor.yaml"
    manifest.write_text(_manifest(seed, end), encoding="utf-8")
    (folder / _MARK).write_text("".join(f"{_digest(folder / name)} {name}\n" for name in _INPUTS))
    return manifest


def _claim(folder: Path) -> Path:
    """Mark `folder` as the demo's, or raise a `UsageError` if it holds anything of the user's."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not (folder / _MARK).exists() and any(folder.iterdir()):
            raise UsageError(
                f"{folder} holds files that the demo did not write; name a new or empty folder "
                "with --folder."
            )
        if changed := _changed_files(folder):
            raise UsageError(
                f"{folder / changed[0]} is no longer the file that the demo wrote; move it away, "
                "or name another folder with --folder."
            )
        (folder / _MARK).write_text("")  # Files that are left half written are the demo's too.
    except OSError as error:
        raise UsageError(
            f"Cannot write the demo to {folder} ({error.strerror}); name another folder with "
            "--folder."
        ) from None
    return folder.resolve()


def _changed_files(folder: Path) -> list[str]:
    """Return the demo's files that were since edited, or that are links to other files."""
    mark = folder / _MARK
    listed = mark.read_text().splitlines() if mark.exists() else []
    changed = []
    for name in (*_INPUTS, "mlflow.db", "report.html"):
        path = folder / name
        is_link = path.is_symlink() or (path.is_file() and path.stat().st_nlink > 1)
        is_listed = listed and name in _INPUTS and path.exists()
        if is_link or (is_listed and f"{_digest(path)} {name}" not in listed):
            changed.append(name)
    return changed


def _digest(path: Path) -> str:
    return sha256(path.read_bytes()).hexdigest()


def _manifest(seed: int, end: date) -> str:
    return Template(files(__package__).joinpath("monitor.yaml").read_text("utf-8")).substitute(
        name=model.NAME,
        alias=model.ALIAS,
        first_day=date_of(0, end),
        sale_from=date_of(SALE.days.start, end),
        sale_to=date_of(SALE.days.stop, end),
        # Another day's or seed's month is other data, and must not mix with this one's results.
        store=f"store/{end}-seed-{seed}",
    )
