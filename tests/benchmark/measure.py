"""Wall time, CPU time and peak memory of a command with all its processes. This needs Linux."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
SECONDS_BETWEEN_SAMPLES = 0.25


class RunError(Exception):
    """Something could not be measured, which is not the same as a missed goal."""


class Cost(NamedTuple):
    wall: float
    cpu: float
    memory: float  # MB


def measure(*command, cwd, exits=(0,)):
    """Run a command, print its cost to standard error, and return that."""
    # Installed programs run from compiled bytecode.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment["GIT_CONFIG_GLOBAL"] = os.devnull  # no hook or filter of the user's may run on a checkout
    line = " ".join(Path(word).name if isinstance(word, Path) else word for word in command)
    line = re.sub(r"^(?:env |-u \w+ |\w+=\S+ )+", "", line)
    if not shutil.which(command[0]):
        raise RunError(f"{command[0]} is not installed. docs/development/performance.md says what is needed.")
    peaks, done = [0], threading.Event()

    def sample():
        cost = 0
        # Sampling a large process takes a core from it, so it is held to a fortieth of the time.
        while not done.wait(max(SECONDS_BETWEEN_SAMPLES, 40 * cost)):
            before = time.thread_time()
            peaks.append(sum(map(_proportional_size, _family(process.pid))))
            peaks.append(_kilobytes(process.pid, "status", "VmHWM:"))  # catches a peak between samples
            cost = time.thread_time() - before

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
        output.seek(0)
        said = output.read().decode(errors="replace")
    # A Python program that crashes also exits 1.
    if process.returncode not in exits or (process.returncode and "Traceback (most recent" in said):
        raise RunError(f"`{line}` exited {process.returncode} in {cwd.name}:\n{said[-2000:]}")
    cost = Cost(wall, usage.ru_utime + usage.ru_stime, max(peaks) * 1024 / 1e6)
    spent = f"{cost.cpu:7.2f} s CPU {cost.wall:7.2f} s wall {cost.memory:6,.0f} MB"
    print(f"{spent}  {cwd.name}: {line}", file=sys.stderr)
    return cost


def figures(pairs, kind="cpu"):
    """Return pairs of costs as pairs of one kind of figure."""
    return [(getattr(ours, kind), getattr(theirs, kind)) for ours, theirs in pairs]


def in_all(*costs):
    """Return the cost of commands that ran one after another."""
    walls, cpus, memories = zip(*costs, strict=True)
    return Cost(sum(walls), sum(cpus), max(memories))


def megabytes(folder):
    """Return the size of all the files in a folder."""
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
