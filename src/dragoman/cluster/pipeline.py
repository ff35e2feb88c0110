"""One Ray Data dataset that lasts as long as the run: numbered blocks in, and replies out.

What runs on the cluster is defined inside functions, so that Ray sends it by value. It can then
say that a node lacks Dragoman, where importing this module would end in a traceback.
"""

from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any

import pyarrow as pa
import ray
import ray.data

from dragoman.cluster.messages import Brief

# Ray tries a block again for ever, even one that ends every worker that takes it.
_MOST_TRIES = 4


def on_node(node: str) -> dict[str, Any]:
    """Options for a light task that must run on this node."""
    return {"num_cpus": 0, "label_selector": {"ray.io/node-id": node}}


class Pipeline:
    """The driver posts blocks to a mailbox, whose one reader is the dataset's source."""

    def __init__(self, brief: Brief, node: str) -> None:
        self._brief, self._node = brief, node
        options: dict[str, Any] = on_node(node) | {"max_concurrency": 4}
        self._mailbox: Any = ray.remote(**options)(_mailbox()).remote()

    def post(self, number: int, block: bytes) -> None:
        self._mailbox.put.remote((number, block))

    def end(self) -> None:
        """Make `replies` raise, and drop the blocks that are under way."""
        ray.kill(self._mailbox)

    def replies(self) -> Iterator[tuple[int, bytes, str]]:
        """Each block's number with its reply, or else with why its node could not read it.

        They come as they are done, in any order. Ray gives a lost worker's block to another.
        """
        brief = self._brief
        start = ray.data.from_blocks([pa.table({"start": [0]})])
        _configure(start.context)
        blocks = start.map_batches(
            _source(self._mailbox), batch_format="pyarrow", **on_node(self._node)
        )
        # Tasks and not a pool of actors: a pool's actor whose node is lost waits for a free core,
        # and holds its blocks meanwhile. A worker process lasts, and keeps its models.
        replies = blocks.map_batches(
            _translation(self._mailbox, version("dragoman")),
            batch_format="pyarrow",
            num_cpus=brief.cores,
            num_gpus=int(brief.has_gpu),
            max_calls=0,
        )
        for bundle in replies.iter_internal_ref_bundles():
            for table in ray.get(list(bundle.block_refs)):
                yield from ((r["number"], r["reply"], r["fault"]) for r in table.to_pylist())


def _configure(context: ray.data.DataContext) -> None:
    # Each row is a block of ours, and must go on at once and alone.
    context.target_max_block_size = 1
    context.target_min_block_size = 0
    # The driver limits what is under way. Blocks then wait in Ray's queue, so no core idles.
    context.op_resource_reservation_enabled = False
    context.set_config("backpressure_policies.enabled", [])
    # A stream's next line may be hours in coming.
    context.execution_no_progress_timeout_s = -1
    context.issue_detectors_config.detectors = []
    context.memory_usage_poll_interval_s = None
    context.enable_progress_bars = False


def _mailbox() -> Any:
    most_tries = _MOST_TRIES

    class Mailbox:
        def __init__(self) -> None:
            from collections import Counter
            from queue import SimpleQueue

            self._letters: SimpleQueue[Any] = SimpleQueue()
            self._tries: Counter[int] = Counter()
            self._has_reader = False

        def put(self, letter: tuple[int, bytes]) -> None:
            self._letters.put(letter)

        def open(self) -> None:
            # Ray would take a second reader's blocks for those that the first had passed on.
            if self._has_reader:
                raise RuntimeError("the process that hands out blocks was lost")
            self._has_reader = True

        def take(self) -> Any:
            if isinstance(letter := self._letters.get(), Exception):
                raise letter
            return letter

        def begin(self, number: int) -> None:
            self._tries[number] += 1
            if self._tries[number] > most_tries:
                self._letters.put(RuntimeError("its workers keep dying, and Ray's logs say why"))

    return Mailbox


def _source(mailbox: Any) -> Callable[[pa.Table], Iterator[pa.Table]]:
    def hand_out(_: pa.Table) -> Iterator[pa.Table]:
        ray.get(mailbox.open.remote())
        while True:
            number, block = ray.get(mailbox.take.remote())
            yield pa.table({"number": [number], "block": [block]})

    return hand_out


def _translation(mailbox: Any, wanted: str) -> Callable[[pa.Table], pa.Table]:
    def answer(number: int, block: bytes) -> dict[str, Any]:
        import socket
        import sys
        from importlib import metadata

        mailbox.begin.remote(number)
        try:
            found = metadata.version("dragoman")
            if found == wanted:
                from dragoman.cluster.worker import serve

                return {"number": number, "reply": serve(block), "fault": ""}
            lack = f"has Dragoman {found}"
        except metadata.PackageNotFoundError:
            lack = "has no Dragoman"
        except ImportError as error:
            lack = f"cannot load Dragoman ({error})"
        advice = f"install Dragoman {wanted} with its ray extra for {sys.executable} there"
        fault = f"the worker on {socket.gethostname()} {lack}: {advice}"
        return {"number": number, "reply": b"", "fault": fault}

    def translate(blocks: pa.Table) -> pa.Table:
        return pa.Table.from_pylist([answer(**row) for row in blocks.to_pylist()])

    return translate
