"""Results on standard output, a line of JSON for each."""

import mmap
import sys

_COUNT_BYTES = 8


class ResultLines:
    """Prints no line twice where a run starts again after its model's crash.

    Make it before `stand_by`, so that both attempts share its count of the lines that are out.
    """

    def __init__(self) -> None:
        self._printed, self._seen = mmap.mmap(-1, _COUNT_BYTES), 0

    def print(self, line: str) -> None:
        self._seen += 1
        if self._seen > int.from_bytes(self._printed[:]):
            sys.stdout.buffer.write(line.encode() + b"\n")
            sys.stdout.buffer.flush()
            self._printed[:] = self._seen.to_bytes(_COUNT_BYTES)
