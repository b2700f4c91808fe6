"""Other machines, as far as ssh can tell: for each a real sshd on loopback, with an account and a home of its own.

It covers /etc/passwd with a file of its own, so it is only for a process in its own mount and network namespaces.
"""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

SSHD = "/usr/sbin/sshd"
# Root in a user namespace can't change to sshd's unprivileged account, so there sshd runs as an ordinary user.
IS_ROOT = Path("/proc/self/uid_map").read_text().split()[2] != "1"
UID = 0 if IS_ROOT else 1000
AS_USER = [] if IS_ROOT else ["unshare", f"--map-user={UID}", f"--map-group={UID}"]


def children(pid: int) -> list[int]:
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_text().rsplit(")", 1)[1].split()[1]) == pid:
                found.append(int(stat.parent.name))
    return found


@dataclass
class Machine:
    name: str
    home: Path
    port: int
    config: Path
    server: subprocess.Popen[bytes] | None = None

    def install(self, program: Path, at: str = ".cargo/bin/squadrant") -> None:
        (self.home / at).parent.mkdir(parents=True, exist_ok=True)
        (self.home / at).symlink_to(program)

    def start(self) -> None:
        command = [*AS_USER, SSHD, "-D", "-f", self.config, "-E", self.config.with_suffix(".log")]
        self.server = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        while self.server.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", self.port)) as probe:
                probe.recv(100)
                return
            time.sleep(0.02)
        raise RuntimeError(self.config.with_suffix(".log").read_text())

    def connections(self) -> list[int]:
        """The processes that serve its logins."""
        assert self.server
        return children(self.server.pid)

    def stop(self) -> None:
        """Refuses new connections, and drops those that it has."""
        assert self.server
        self.server.send_signal(signal.SIGSTOP)
        for pid in self.connections():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        self.server.kill()
        self.server.wait()


class Network:
    def __init__(self, directory: Path, home: Path) -> None:
        """`home` becomes that of the account that runs ssh, which looks there and not in HOME."""
        self.directory, self.count = directory, 0
        self.client_config = home / ".ssh/config"
        for folder in (directory, self.client_config.parent):
            folder.mkdir(parents=True, exist_ok=True)
        subprocess.run(["mount", "-t", "tmpfs", "none", "/run"], check=True)
        Path("/run/sshd").mkdir(mode=0o755)
        self.cover("passwd", f"root:*:0:0::{home}:/bin/sh\nsshd:*:101:65534::/run/sshd:/bin/false\n")
        self.cover("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files\n")
        for key in (directory / "host", home / ".ssh/id_ed25519"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
        shutil.copy(home / ".ssh/id_ed25519.pub", directory / "user.pub")
        (home / ".ssh/known_hosts").write_text("known " + (directory / "host.pub").read_text())
        self.client_config.touch(mode=0o600)

    def cover(self, name: str, text: str) -> None:
        (self.directory / name).write_text(text)
        subprocess.run(["mount", "--bind", self.directory / name, f"/etc/{name}"], check=True)

    def add(self, name: str, shell: str | Path = "/bin/sh", server: str = "", client: str = "") -> Machine:
        """`server` and `client` are lines for the two configs."""
        self.count += 1
        machine = Machine(name, self.directory / name, 2200 + self.count, self.directory / f"{name}.conf")
        machine.home.mkdir()
        with (self.directory / "passwd").open("a") as passwd:
            passwd.write(f"{name}:*:{UID}:{UID}::{machine.home}:{shell}\n")
        machine.config.write_text(
            f"{server}\nListenAddress 127.0.0.1:{machine.port}\nHostKey {self.directory}/host\nPidFile none\n"
            f"AuthorizedKeysFile {self.directory}/user.pub\nStrictModes no\nPermitRootLogin yes\n"
        )
        self.alias(name, machine, client)
        machine.start()
        return machine

    def alias(self, pattern: str, machine: Machine, client: str = "") -> None:
        with self.client_config.open("a") as config:
            config.write(
                f"Host {pattern}\n{client}\nHostName 127.0.0.1\nPort {machine.port}\nUser {machine.name}\n"
                "HostKeyAlias known\n"
            )
