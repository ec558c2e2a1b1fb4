"""The cost of the HTML report for a year of daily windows and 200 features, on made-up results.

python -m benchmarks.report_year
"""

import resource
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from driftgauge.report.html import render_report, write_report
from tests.report.results import day, feature_results, monitor
from tests.support.browser import chromium, opened

FEATURES = [f"feature_{number}" for number in range(200)]


def year():
    faults = {place: FEATURES[place // 2] for place in range(0, 365, 9)}
    return feature_results(map(day, range(365)), FEATURES, faults)


def main() -> None:
    started = time.process_time()
    for _ in year():
        pass
    making = time.process_time() - started
    page = render_report(monitor(), year())
    rendering = time.process_time() - started - 2 * making
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"render: {rendering:.1f} s of CPU, peak {peak:.0f} MB, page {len(page) / 1e6:.1f} MB")
    with TemporaryDirectory() as folder, chromium() as browser:
        path = Path(folder) / "report.html"
        write_report(page, path)
        with opened(browser, path) as drawn:
            print(f"Chromium: all charts drawn after {drawn.evaluate('performance.now()'):.0f} ms")


if __name__ == "__main__":
    main()
