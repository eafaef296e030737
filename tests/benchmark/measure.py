"""Wall time, CPU time and peak memory of a command with all its processes. This needs Linux."""

import os
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

SECONDS_BETWEEN_SAMPLES = 0.25


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: float  # MB

    def then(self, other):
        return Cost(self.wall + other.wall, self.cpu + other.cpu, max(self.memory, other.memory))


def measure(*command, cwd):
    # Installed programs run from compiled bytecode.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    peaks, done = [0], threading.Event()

    def sample():
        cost = 0
        # Sampling a large process takes a core from it, so it is held to a fortieth of the time.
        while not done.wait(max(SECONDS_BETWEEN_SAMPLES, 40 * cost)):
            before = time.thread_time()
            peaks.append(sum(map(_proportional_size, _family(process.pid))))
            peaks.append(_kilobytes(process.pid, "status", "VmHWM:"))  # catches a peak between samples
            cost = time.thread_time() - before

    os.sync()  # so that no run pays for writing out the last one's files
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, env=environment, stdout=output, stderr=output)
        sampler = threading.Thread(target=sample)
        sampler.start()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        wall = time.perf_counter() - start
        done.set()
        sampler.join()
        if process.returncode:
            output.seek(0)
            raise SystemExit(f"{command} failed:\n{output.read().decode()[-2000:]}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, max(peaks) * 1024 / 1e6)


def median(costs):
    return sorted(costs)[len(costs) // 2]


def mean(costs):
    return Cost(*map(fmean, zip(*costs, strict=True)))


def typical_pair(pairs):
    """Of runs made in turn, the two whose ratio is the median, which a drifting machine disturbs least."""
    return sorted(pairs, key=lambda pair: pair[0].wall / pair[1].wall)[len(pairs) // 2]


def megabytes(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def _family(root):
    parents = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            parents[int(status.parent.name)] = int(status.read_text().rpartition(")")[2].split()[1])
    family = [root]
    for member in family:
        family += [child for child, parent in parents.items() if parent == member]
    return family


def _proportional_size(pid):
    """A page that forked processes share counts once in their sum."""
    return _kilobytes(pid, "smaps_rollup", "Pss:")


def _kilobytes(pid, file, label):
    with suppress(OSError):
        for line in Path(f"/proc/{pid}/{file}").read_text().splitlines():
            if line.startswith(label):
                return int(line.split()[1])
    return 0
