"""The cost of a command, with all the processes that it starts."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

PROGRAM = [sys.executable, "-m", "elan_mouthgest"]


@dataclass(frozen=True)
class Cost:
    """`peak_mb` is of the largest single process."""

    cpu_s: float
    wall_s: float
    peak_mb: float


def measure(command: Sequence[object], cache: Path | None = None) -> Cost:
    environment = os.environ | ({"ELAN_MOUTHGEST_CACHE": str(cache)} if cache else {})
    start = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"Failed: {command}")
    return Cost(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
