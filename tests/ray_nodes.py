"""Real Ray nodes on loopback, each in a process of its own, which this file is the program of."""

import os
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

# Installed in every process of a test's cluster, the driver included.
SITE_CUSTOMIZE = """
import os, sys

FOLDER = os.path.dirname(__file__)

def keep_to_loopback(event, arguments):
    host = None
    if event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    elif event == "socket.getaddrinfo":
        host = arguments[0]
    if host not in (None, "localhost", "127.0.0.1", "::1"):
        with open(os.path.join(FOLDER, "outside"), "a") as record:
            print(sys.argv[0], host, file=record)
        raise OSError("tests stay on loopback")

class Uninstaller:
    def find_spec(name, *_):
        is_worker = "default_worker" in sys.argv[0]
        if name == "dragoman" and is_worker and os.path.exists(os.path.join(FOLDER, "uninstall")):
            raise ModuleNotFoundError("No module named 'dragoman'")

sys.addaudithook(keep_to_loopback)
sys.meta_path.insert(0, Uninstaller)
"""


class Node:
    """It has one core. Its processes end with it, and it ends with its parent."""

    def __init__(self, variables, head=None):
        self._process = subprocess.Popen(
            [sys.executable, __file__, *([head.address] if head else [])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | variables,
            text=True,
        )
        self.address = self._process.stdout.readline().strip()
        assert self.address, "the node did not start"

    def processes(self):
        """The id and the command of each process under it."""
        children = defaultdict(list)
        for folder in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):  # It has just ended.
                parent = (folder / "stat").read_bytes().rpartition(b")")[2].split()[1]
                children[int(parent)].append(int(folder.name))
        waiting = [self._process.pid]
        while waiting:
            waiting += children[pid := waiting.pop()]
            with suppress(OSError):
                yield pid, Path("/proc", str(pid), "cmdline").read_text()

    def kill(self):
        self._process.kill()
        self.stop()

    def stop(self):
        self._process.stdin.close()
        self._process.stdout.close()
        self._process.wait()


def _serve(head=None):
    from dragoman.cluster.connection import kept_on_this_machine, private_variables

    with private_variables():
        from ray._private.node import Node as RayNode
        from ray._private.parameter import RayParams

        # A dead node refuses connections at once, and a busy one has the usual time to answer.
        quick = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 300}
        parameters = RayParams(
            gcs_address=head,
            node_ip_address="127.0.0.1",
            num_cpus=1,
            num_gpus=0,
            object_store_memory=150_000_000,
            min_worker_port=0,
            max_worker_port=0,
            include_dashboard=False,
            include_log_monitor=False,
            no_monitor=True,
            _system_config=None if head else quick,
        )
        with kept_on_this_machine():
            node = RayNode(parameters, head=head is None)
    print(node.gcs_address, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    _serve(*sys.argv[1:])
