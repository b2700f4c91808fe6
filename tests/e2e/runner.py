"""Runs each test sealed: in network, pid and mount namespaces of its own, with an empty environment.

A test sees no other process and no network, and all that it started ends with its namespace. Tests mostly
wait, so several run at once: two for each processor, or E2E_JOBS. A real agent can miss a key on a machine
so loaded, so a test that drives one has a second try, alone, if it fails. Both tries are reported.

Usage: runner.py TOOLS BUILT [PATTERN]..   (BUILT is a directory with the files in PROGRAMS)
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from agents import AgentTest
from truth import cell

HERE = Path(__file__).parent
# Each program that is tested, with its folder on the stage.
PROGRAMS = {
    "squadrant": "bin",
    "nu_plugin_squadrant": "plugin",
    "squadrant.exe": "windows",
    "nu_plugin_squadrant.exe": "windows",
}
TIME_LIMIT = 900
# More failures than this are no accident.
MAX_SECOND_TRIES = 5
JOBS = int(os.environ.get("E2E_JOBS") or min(2 * len(os.sched_getaffinity(0)), 8))
# The shell stays as pid 1, to reap orphans. Agents put their sockets in /tmp and /run.
SEAL = 'ip link set lo up && mount -t tmpfs none /tmp && mount -t tmpfs none /run && "$@"; exit $?'


@dataclass
class Outcome:
    name: str
    passed: bool
    seconds: float
    output: str
    cells: list[cell.Cell]


def cases(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for test in suite:
        yield from cases(test) if isinstance(test, unittest.TestSuite) else [test]


def run_sealed(name: str, stage: Path, tools: str) -> Outcome:
    started = time.monotonic()
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    unshare = ["unshare", *as_root, "--net", "--pid", "--mount-proc", "--fork", "--kill-child"]
    with tempfile.TemporaryDirectory(dir=stage) as scratch, tempfile.TemporaryFile("w+") as log:
        environment = {"PATH": "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", "LANG": "C.UTF-8"}
        environment |= {"TOOLS": tools, "STAGE": str(stage), "SCRATCH": scratch, "HOME": scratch}
        command = [*unshare, "bash", "-c", SEAL, "init", sys.executable, "-BWignore", "-m", "unittest", name]
        try:
            options = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "timeout": TIME_LIMIT}
            passed = subprocess.run(command, cwd=stage / "e2e", env=environment, check=False, **options).returncode == 0
        except subprocess.TimeoutExpired:
            passed = False
        log.seek(0)
        return Outcome(name, passed, time.monotonic() - started, log.read(), cell.load(Path(scratch)))


def run_all(tests: list[str], stage: Path, tools: str, jobs: int) -> dict[str, Outcome]:
    """Reports each test as it ends, and returns the outcomes by name."""
    outcomes = {}
    pool = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([pool.submit(run_sealed, name, stage, tools) for name in tests]):
            outcome = future.result()
            outcomes[outcome.name] = outcome
            print(f"{'ok  ' if outcome.passed else 'FAIL'} {outcome.name} ({outcome.seconds:.0f} s)", flush=True)
            if not outcome.passed:
                print(outcome.output, flush=True)
    finally:
        pool.shutdown(cancel_futures=True)
    return outcomes


def main(tools: str, built: str, *patterns: str) -> int:
    loader = unittest.TestLoader()
    drives_an_agent = {test.id(): isinstance(test, AgentTest) for test in cases(loader.discover(str(HERE)))}
    if loader.errors:
        sys.exit("\n".join(loader.errors))
    tests = [name for name in drives_an_agent if not patterns or any(pattern in name for pattern in patterns)]
    # A copy, since the checkout may be under the /tmp that the seal hides.
    with tempfile.TemporaryDirectory(dir="/var/tmp", prefix="e2e") as directory:
        stage = Path(directory)
        shutil.copytree(HERE, stage / "e2e")
        for folder in ("completions", "man", "docs"):
            shutil.copytree(HERE.parent.parent / folder, stage / folder)
        left_out = shutil.ignore_patterns(".git", "target", "dist", "corpus")
        shutil.copytree(HERE.parent.parent, stage / "clone", symlinks=True, ignore=left_out)
        for program, folder in PROGRAMS.items():
            (stage / folder).mkdir(exist_ok=True)
            shutil.copy(Path(built) / program, stage / folder)
        # The longest go first, so that none is left to run alone at the end.
        outcomes = run_all(sorted(tests, key=lambda name: not name.startswith("test_truth")), stage, tools, JOBS)
        again = [name for name, outcome in outcomes.items() if not outcome.passed and drives_an_agent[name]]
        if 0 < len(again) <= MAX_SECOND_TRIES:
            print(f"second try: {' '.join(again)}", flush=True)
            outcomes |= run_all(again, stage, tools, jobs=1)
    cell.report([saved for outcome in outcomes.values() for saved in outcome.cells])
    failed = [name for name, outcome in outcomes.items() if not outcome.passed]
    print(f"e2e: {len(tests) - len(failed)} passed, {len(failed)} failed")
    return 1 if failed or not tests else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
