"""The window beside nodes that flap, hang, reset their counters and change their labels, while its list is edited.

Meanwhile the date jumps both ways and the process is suspended, in a locale that writes a decimal comma. Two more
windows work through a troubled sshd: one polls without exporters, and one through it as a jump host.
"""

import json
import os
import random
import signal
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from harness import Harness, read_line, report, running

NODES = 100
MINUTES = 30
# Nothing is ever wrong with these, so any incident of theirs is a false alarm.
SOUND = range(90, NODES)
JUMPS = {7: "+3d", 12: "-2d", 22: "+0"}
SUSPENDED = 17


def reply_of(node: int, mood: random.Random) -> bytes:
    pod, xid, replays = mood.getrandbits(40), mood.choice([0] * 8 + [13, 79]), mood.randrange(1000)
    lines = []
    for gpu in range(8 if mood.random() > 0.1 else 7):
        labels = f'gpu="{gpu}",UUID="GPU-{node}-{gpu}",modelName="NVIDIA H100",pod="job-{pod}",namespace="n"'
        for name, value in (("GPU_TEMP", random.randint(40, 95)), ("POWER_USAGE", random.randint(80, 700)),
                            ("XID_ERRORS", xid if gpu == 0 else 0), ("PCIE_REPLAY_COUNTER", replays)):
            lines.append(f"DCGM_FI_DEV_{name}{{{labels}}} {value}\n")
    return "".join(lines).encode()


def sound_reply_of(node: int) -> bytes:
    return "".join(f'DCGM_FI_DEV_{name}{{gpu="{gpu}",UUID="GPU-{node}-{gpu}",modelName="NVIDIA H100"}} {value:.2f}\n'
                   for gpu in range(8)
                   for name, value in (("GPU_TEMP", random.uniform(50, 53)), ("POWER_USAGE", random.uniform(290, 310)))
                   ).encode()


class MoodyNode(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        node = int(self.path[1:])
        mood = random.Random(f"{node} {(time.time() + node) // 20}")
        trouble = mood.random()
        if trouble < 0.2 and node not in SOUND:
            time.sleep(8 if trouble < 0.1 else 0)
            self.close_connection = True
            return
        body = sound_reply_of(node) if node in SOUND else reply_of(node, mood)
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))


def usage_of(pid: int) -> str:
    process = Path(f"/proc/{pid}")
    mib = int((process / "status").read_text().partition("VmRSS:")[2].split()[0]) / 1024
    children = sum(len(each.read_text().split()) for each in process.glob("task/*/children"))
    return f"{mib:.0f} MiB, {len(os.listdir(process / 'fd'))} files, {children} children"


class Soak(Harness):
    def soak(self) -> None:
        nodes = self.scratch / "soak.csv"
        with ExitStack() as stack:
            ThreadingHTTPServer.request_queue_size = NODES
            server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), MoodyNode))
            threading.Thread(target=server.serve_forever, daemon=True).start()
            stack.callback(server.shutdown)

            def write_list(minute: int) -> None:
                nodes.write_text("host,url,rack\n" + "".join(
                    f"n{node},http://127.0.0.1:{server.server_port}/{node},r{(node + minute) % 5}\n"
                    for node in range(minute % 2, NODES)))

            write_list(0)
            date = self.scratch / "date"
            date.write_text("+0")
            subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", self.scratch / "de_DE.UTF-8"], check=True)
            window = stack.enter_context(running(
                "prlimit", "--nofile=1024", self.program, "--nodes", nodes, "--interval", 1, quiet=True,
                LOCPATH=str(self.scratch), LC_ALL="de_DE.UTF-8", LD_PRELOAD="/usr/$LIB/faketime/libfaketimeMT.so.1",
                FAKETIME_TIMESTAMP_FILE=str(date), FAKETIME_CACHE_DURATION="1", FAKETIME_DONT_FAKE_MONOTONIC="1"))
            sshd = stack.enter_context(running(self.helper, "moody-sshd", MINUTES))
            over_ssh = (self.program, "--interval", 2, "--ssh-config", read_line(sshd).strip())
            windows = {"": window,
                       " with --ssh": stack.enter_context(running(*over_ssh, "--ssh", "node-[1-16]", quiet=True)),
                       " with --via": stack.enter_context(running(*over_ssh, "--nodes", nodes, "--via", "node",
                                                                  quiet=True))}
            for minute in range(1, MINUTES + 1):
                window.send_signal(signal.SIGSTOP if minute == SUSPENDED else signal.SIGCONT)
                time.sleep(60)
                for way, each in windows.items() if minute % 5 == 0 else ():
                    report(f"soak{way}, after {minute} min", usage_of(each.pid))
                if minute in JUMPS:
                    date.write_text(JUMPS[minute])
                write_list(minute)
            sshd.wait()
        self.judge_record(nodes)

    def judge_record(self, nodes: Path) -> None:
        sound = {f"n{node}" for node in SOUND}
        faults = json.loads(subprocess.check_output([self.program, "faults", "--nodes", nodes, "--json"]))["faults"]
        false = [each for each in faults if sound & {each["node"], *each.get("nodes", [])}]
        report(f"  of {len(faults):,} incidents, on sound nodes", str(len(false)), "none", not false)
        rows = subprocess.check_output([self.program, "export", "--nodes", nodes, "--node", min(sound)], text=True)
        watts = [float(row.split(",")[9]) for row in rows.splitlines() if ",reporting," in row]
        report("  a sound node's polls, and its watts", f"{len(watts) // 8:,}; {min(watts):.0f} to {max(watts):.0f}")
