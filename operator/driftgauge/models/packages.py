"""Compare the packages that a model was saved with against those that are installed."""

from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

_MOST_NAMED = 8
# Distributions that provide the same package under another name.
_EQUIVALENTS = {"mlflow": "mlflow-skinny", "xgboost": "xgboost-cpu", "xgboost-cpu": "xgboost"}


def package_advice(folder: Path) -> str:
    """Return a clause that names the packages that differ, or nothing where none does."""
    listing = folder / "requirements.txt"
    lines = listing.read_text(errors="replace").splitlines() if listing.is_file() else []
    differences: list[str] = []
    for line in lines:
        with suppress(InvalidRequirement):  # Options, comments and paths name no version.
            wanted = Requirement(line)
            if wanted.marker and not wanted.marker.evaluate():
                continue
            installed = _installed(wanted.name) or _installed(_EQUIVALENTS.get(wanted.name))
            if not installed:
                differences.insert(0, f"{wanted.name}{wanted.specifier} (not installed)")
            elif not wanted.specifier.contains(installed, prereleases=True):
                differences.append(f"{wanted.name}{wanted.specifier} (installed: {installed})")
    if not differences:
        return ""
    return (
        f"; it was saved with {', '.join(differences[:_MOST_NAMED])}, so install those here "
        "or in the monitor's job.image"
    )


def _installed(name: str | None) -> str | None:
    try:
        return version(name) if name else None
    except PackageNotFoundError:
        return None
