"""Running the real command in processes that come to grief on cue.

`python -m stumbling MODULE...` imports those modules once, and then forks a process for each order
that it reads, which spares each the seconds of starting up.
"""

import atexit
import ctypes
import itertools
import json
import os
import signal
import sys
from importlib import import_module
from pathlib import Path

_CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod", "subprocess.Popen"}
_CAPABILITIES_VERSION = 0x20080522


def _is_step(event, arguments):
    """A step is anything that changes a folder, or opens a file to write it."""
    if event == "open":
        return not isinstance(arguments[0], int) and arguments[2] & (os.O_WRONLY | os.O_RDWR)
    return event in _CHANGES or event == "sqlite3.connect"


def _count_steps(order, record):
    steps = itertools.count()

    def on_event(event, arguments):
        if _is_step(event, arguments) and next(steps) == order.get("step"):
            os.kill(os.getpid(), order.get("signal", signal.SIGKILL))

    descriptor = os.open(record / "steps", os.O_WRONLY | os.O_CREAT)
    atexit.register(lambda: os.write(descriptor, b"%d" % next(steps)))
    sys.addaudithook(on_event)


def _become(order, record):
    import resource

    os.chdir(order["folder"])
    os.environ.clear()
    os.environ.update(order["environment"])
    sys.path += os.environ.get("PYTHONPATH", "").split(os.pathsep)
    sys.argv[1:], sys.dont_write_bytecode = order["arguments"], True
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        if order.get(name) == "unread":
            reader, descriptor = os.pipe()
            os.close(reader)
        else:
            access = os.O_WRONLY if number else os.O_RDONLY
            descriptor = os.open(order.get(name, record / name), access)
        os.dup2(descriptor, number)
    sys.stdout = os.fdopen(1, "w", closefd=False)  # The old one remembers what kind of file it had.
    if limit := order.get("file_limit"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    if order.get("unprivileged") and not os.getuid():
        # Root is then refused like anyone else, and can still read what it owns.
        header, nothing = (ctypes.c_uint32 * 2)(_CAPABILITIES_VERSION), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, nothing) == 0
    _count_steps(order, record)


def _note(path, number):
    path.with_suffix(".new").write_text(str(number))
    path.with_suffix(".new").rename(path)


def _serve():
    """Returns in each new process, once that is ready for its command."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with os.fdopen(os.dup(0)) as orders:
        for order in map(json.loads, orders):
            if os.fork():
                continue
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            record = Path(order["record"])
            if (process := os.fork()) == 0:
                return _become(order, record)
            _note(record / "pid", process)
            _note(record / "status", os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]))
            os._exit(0)
    sys.exit()


if __name__ == "__main__":
    from dragoman.cli import main

    for module in sys.argv[1:]:
        import_module(module)
    _serve()
    main()
