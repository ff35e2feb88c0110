"""Reaching a Ray cluster, or starting one, quietly and with no word to the outside."""

import logging
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from dragoman.errors import DragomanError, UsageError
from dragoman.models.pool import usable_cores

log = logging.getLogger("dragoman")

LOCAL, AUTO = "local", "auto"
_ANSWER_SECONDS = 5
# Blocks are small and short-lived. Ray would set aside 30% of the machine's memory.
_OBJECT_STORE_BYTES = 300_000_000
# Ray's head speaks gRPC, and so answers HTTP/2's greeting with a frame of type 4.
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\4\0\0\0\0\0"
_VARIABLES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_DATA_USAGE_DISABLED": "1",
    # Despite its name it holds on Linux too: nodes that we start listen on loopback alone.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Or a stray call after the end would start a cluster with none of this.
    "RAY_ENABLE_AUTO_CONNECT": "0",
    # Under `uv run`, Ray would upload the working folder.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    # Our own cluster's workers are the run itself, and should not give way to other programs.
    "RAY_worker_niceness": "0",
    # It prints a stack trace on SIGTERM.
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",
}


def check_address(address: str) -> None:
    """Fail at once where Ray would try again for minutes."""
    if address in (LOCAL, AUTO):
        return
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or "/" in address:
        raise UsageError(
            f"--ray takes the head's HOST:PORT, auto or local, not {address!r}: "
            "run the command on one of the cluster's machines"
        )
    try:
        with socket.create_connection((host, port), _ANSWER_SECONDS) as head:
            if os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
                return
            head.sendall(_HTTP2_GREETING)
            cause = "" if head.recv(9)[3:4] == b"\4" else "something else listens there"
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or str(error)
    if cause:
        raise DragomanError(f"no Ray cluster answers at {address} ({cause})")


@contextmanager
def connected(address: str) -> Iterator[str]:
    """Gives the driver's node. A program that has called `ray.init` keeps that connection.

    Stay on one thread: the processes of a local cluster end with the thread that started them.
    """
    with ExitStack() as stack:
        stack.enter_context(private_variables())
        import ray

        if not ray.is_initialized():
            stack.enter_context(_silenced())
            if address == LOCAL:
                # Ray would leave a token in the user's home, and say so.
                stack.enter_context(_variable("RAY_AUTH_TOKEN", secrets.token_hex(32)))
            stack.callback(ray.shutdown)
            with kept_on_this_machine():
                _connect(address)
            # Only now, while Ray's other processes start.
            stack.enter_context(_ray_data(is_ours=address == LOCAL))
        yield ray.get_runtime_context().get_node_id()


@contextmanager
def private_variables() -> Iterator[None]:
    """Ray reads these as it is imported, and the processes that it starts inherit them."""
    with ExitStack() as stack:
        for name, value in _VARIABLES.items():
            stack.enter_context(_variable(name, value))
        yield


@contextmanager
def kept_on_this_machine() -> Iterator[None]:
    """For starting Ray's nodes.

    Even with no dashboard and no usage statistics, Ray starts an API server that asks the clouds'
    metadata addresses where it runs. No option turns that off. Ray also takes 127.0.0.1 to mean
    the machine's outward address.
    """
    from ray._private import ray_constants
    from ray._private.node import Node

    with (
        _replaced(Node, "start_api_server", _nothing),
        _replaced(ray_constants, "ENABLE_RAY_CLUSTER", False),
    ):
        yield


def _connect(address: str) -> None:
    import ray
    from ray._private.node import Node
    from ray._private.services import get_ray_address_from_environment
    from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]
    from ray.job_config import JobConfig

    AuthenticationTokenLoader.instance().reset_cache()  # It may hold an earlier cluster's.
    if address == AUTO:
        try:
            address = get_ray_address_from_environment(AUTO, None)
        except ConnectionError:
            raise DragomanError(
                "no Ray cluster runs on this machine: start one, or use --ray local"
            ) from None
        check_address(address)
    own: dict[str, Any] = {}
    if address == LOCAL:
        own = {"num_cpus": usable_cores(), "object_store_memory": _OBJECT_STORE_BYTES}
    try:
        # Nobody would hear from these two, and each takes a second to start.
        with (
            _replaced(Node, "start_monitor", _nothing),
            _replaced(Node, "start_log_monitor", _nothing),
        ):
            ray.init(
                address,
                include_dashboard=False,
                log_to_driver=False,
                logging_level=logging.CRITICAL,
                # Or else workers would import modules from the folder that is being translated.
                job_config=JobConfig(_client_job=True),
                **own,
            )
    except Exception as error:
        verb = "start Ray" if address == LOCAL else f"join the Ray cluster at {address}"
        raise DragomanError(f"cannot {verb}: {one_line(error.__cause__ or error)}") from error


def node_sizes() -> list[tuple[int, int]]:
    """The cores and the GPUs of each node that is alive."""
    import ray

    nodes: list[dict[str, Any]] = ray.nodes()  # type: ignore[no-untyped-call]
    sizes = (node["Resources"] for node in nodes if node["Alive"])
    return [(int(each.get("CPU", 0)), int(each.get("GPU", 0))) for each in sizes]


def one_line(error: BaseException) -> str:
    return " ".join(str(error).split())[:300] or type(error).__name__


@contextmanager
def _silenced() -> Iterator[None]:
    """Ray tells of a lost worker on standard output, whatever `log_to_driver` says."""
    from ray._private import worker

    def to_our_log(data: dict[str, Any], ignore_prefix: bool) -> None:
        log.debug("Ray: %s", " ".join(data["lines"]))

    with _replaced(worker, "print_to_stdstream", to_our_log):
        yield


@contextmanager
def _ray_data(is_ours: bool) -> Iterator[None]:
    """Its log stays in Ray's own folder. It sets up its logger as it is imported."""
    from ray.data._internal import stats
    from ray.data._internal.cluster_autoscaler import default_autoscaling_coordinator as scaling

    logger = logging.getLogger("ray.data")
    with ExitStack() as stack:
        files = [handler for handler in logger.handlers if handler.name != "console"]
        stack.enter_context(_replaced(logger, "handlers", files))
        if is_ours:  # It has no dashboard and cannot grow, and these are a quarter of its start.
            stack.enter_context(_replaced(stats, "get_or_create_stats_actor", _Absent))
            stack.enter_context(
                _replaced(scaling, "get_or_create_autoscaling_coordinator", _Absent)
            )
        yield


class _Absent:
    """An actor that ignores every call."""

    def __getattr__(self, _: str) -> SimpleNamespace:
        return SimpleNamespace(remote=_nothing)


@contextmanager
def _replaced(owner: object, name: str, value: object) -> Iterator[None]:
    before = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, before)


@contextmanager
def _variable(name: str, value: str) -> Iterator[None]:
    before = os.environ.get(name)
    os.environ[name] = value
    try:
        yield
    finally:
        if before is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = before


def _nothing(*_: object, **__: object) -> None:
    return None
