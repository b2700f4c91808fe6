"""Runs each test sealed: in network, pid and mount namespaces of its own, with an empty environment.

A test sees no other process and no network, and all that it started ends with its namespace.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).parent
TIME_LIMIT = 400
# The shell stays as pid 1, to reap orphans. Agents put their sockets in /tmp and /run.
SEAL = 'ip link set lo up && mount -t tmpfs none /tmp && mount -t tmpfs none /run && "$@"; exit $?'


def names(suite: unittest.TestSuite) -> Iterator[str]:
    for test in suite:
        yield from names(test) if isinstance(test, unittest.TestSuite) else [test.id()]


def run_sealed(name: str, stage: Path, tools: str) -> tuple[bool, str]:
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
        return passed, log.read()


def main(tools: str, built: str, *patterns: str) -> int:
    loader = unittest.TestLoader()
    tests = list(names(loader.discover(str(HERE))))
    if loader.errors:
        sys.exit("\n".join(loader.errors))
    tests = [name for name in tests if not patterns or any(pattern in name for pattern in patterns)]
    failed = 0
    # A copy, since the checkout may be under the /tmp that the seal hides.
    with tempfile.TemporaryDirectory(dir="/var/tmp", prefix="e2e") as directory:
        stage = Path(directory)
        shutil.copytree(HERE, stage / "e2e")
        for folder in ("completions", "man", "docs"):
            shutil.copytree(HERE.parent.parent / folder, stage / folder)
        for program, folder in (("squadrant", "bin"), ("nu_plugin_squadrant", "plugin")):
            (stage / folder).mkdir()
            shutil.copy(Path(built) / program, stage / folder)
        for name in tests:
            started = time.monotonic()
            passed, output = run_sealed(name, stage, tools)
            print(f"{'ok  ' if passed else 'FAIL'} {name} ({time.monotonic() - started:.0f} s)", flush=True)
            if not passed:
                failed += 1
                print(output, flush=True)
    print(f"e2e: {len(tests) - failed} passed, {failed} failed")
    return 1 if failed or not tests else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
