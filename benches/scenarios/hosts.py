"""Many hosts, each 100 ms away, beside xargs running the same ssh commands; and how many hosts are too many.

All are one sshd on this machine, behind a relay that holds every packet back, so the hosts' work competes with ours.
"""

import asyncio
import json
import os
import shlex
import subprocess
import threading
import time
from pathlib import Path

import world
from contender import SQUADRANT, Contender
from machines import Network, children
from measure import cpu_seconds, race, resident_mib
from world import HOME

ONE_WAY = 0.05
RELAY_PORT = 2100
SESSIONS = 10


async def carry(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    loop = asyncio.get_running_loop()
    try:
        while data := await reader.read(1 << 16):
            loop.call_later(ONE_WAY, lambda data=data: writer.is_closing() or writer.write(data))
    except ConnectionError:
        pass
    loop.call_later(ONE_WAY, writer.close)


async def relay(port: int, ready: threading.Event) -> None:
    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # What TCP's own handshake would take.
        await asyncio.sleep(2 * ONE_WAY)
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(carry(reader, far_writer), carry(far_reader, writer))

    server = await asyncio.start_server(serve, "127.0.0.1", RELAY_PORT, backlog=1000)
    ready.set()
    await server.serve_forever()


def names(count: int) -> list[str]:
    return [f"h{number}" for number in range(count)]


def squadrant(count: int, *arguments: str) -> list[str]:
    return [SQUADRANT, *arguments, "--json", "--host", ",".join(names(count)), "--host-timeout", "5m"]


def xargs(count: int) -> Contender:
    """It runs exactly what squadrant is seen to run, with the same input."""
    recorder = world.write(HOME / "recorder", 'printf "%s\\n" "$@" >~/arguments; cat >~/script\n')
    variables = os.environ | {"SQUADRANT_SSH": f"sh {recorder}"}
    subprocess.run(squadrant(1), env=variables, capture_output=True, check=False)
    options = shlex.join((HOME / "arguments").read_text().splitlines()[:-2])
    return Contender(
        f"xargs -P {count} ssh",
        ["/usr/bin/xargs", "-P", str(count), "-n", "1", "sh", "-c", f'exec ssh {options} "$0" sh <~/script'],
        count * SESSIONS,
        lambda text: text.count("\n{"),
        str(world.write(HOME / "names", "\n".join(names(count)))),
    )


def proportional_mib(pid: int) -> float:
    return int(Path(f"/proc/{pid}/smaps_rollup").read_text().split("\nPss:")[1].split()[0]) / 1024


def climb(count: int) -> None:
    started, before = time.perf_counter(), os.times()
    rows = json.loads(subprocess.check_output(squadrant(count)))
    seconds, after = time.perf_counter() - started, os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"| {count} | {len(rows)} | {seconds:.1f} | {cpu / count * 1000:.0f} |")


def follow(count: int) -> None:
    with subprocess.Popen(squadrant(count, "watch"), stdout=subprocess.PIPE) as watch:
        assert watch.stdout
        for _ in range(count * SESSIONS):
            assert json.loads(watch.stdout.readline())["reason"] == "initial"
        time.sleep(5)
        clients = children(watch.pid)
        before = sum(map(cpu_seconds, [watch.pid, *clients]))
        time.sleep(20)
        idle = (sum(map(cpu_seconds, [watch.pid, *clients])) - before) / 20
        print(
            f"\nwatch on {count} hosts: {idle:.1%} of a core with its {len(clients)} ssh,"
            f" {resident_mib(watch.pid):.1f} MiB, and {sum(map(proportional_mib, clients)) / count:.1f} MiB for each ssh"
        )
        watch.terminate()


def main() -> None:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    network = Network(HOME / "machines", HOME)
    machine = network.add("far", server="MaxStartups 1000\nLoginGraceTime 0")
    machine.install(Path(SQUADRANT))
    (machine.home / ".claude").symlink_to(HOME / ".claude")
    world.claudes(SESSIONS)
    network.alias("h*", machine, f"Port {RELAY_PORT}")
    ready = threading.Event()
    threading.Thread(target=lambda: asyncio.run(relay(machine.port, ready)), daemon=True).start()
    ready.wait()

    ours = Contender("squadrant --host", squadrant(50), 50 * SESSIONS)
    race(f"50 hosts with {SESSIONS} sessions each, 100 ms away", [xargs(50), ours], rounds=5)
    print("\nMore hosts\n| Hosts | Rows | Seconds | CPU ms a host, ssh included |\n|--:|--:|--:|--:|")
    for count in (1, 10, 100, 300):
        climb(count)
    follow(50)


main()
