"""Write every generated file: `python -m tools.generate`."""

from pathlib import Path

from tools import chart_values, crds, observability, reference

ROOT = Path(__file__).resolve().parents[1]


def files() -> dict[str, str]:
    """Return the text of each generated file, by its path in the project."""
    return crds.files() | chart_values.files() | reference.files() | observability.files()


def main() -> None:
    for name, text in files().items():
        path = ROOT / name
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
            print(f"wrote {name}")


if __name__ == "__main__":
    main()
