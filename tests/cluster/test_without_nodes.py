"""What needs no cluster: wrong addresses, and the cutting of blocks."""

import asyncio
import random
import socket
from pathlib import Path
from statistics import pstdev

import pytest
from mocks.server import MockServer
from scripted import LAMP

from dragoman.cluster import ClusterTranslator
from dragoman.cluster.backlog import Backlog
from dragoman.cluster.messages import Kind
from dragoman.errors import DragomanError, UsageError
from dragoman.languages import ENGLISH, Language

KIND = Kind("decide", ENGLISH, Language("de"))


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_an_unreachable_head_is_one_line_and_an_estimate_needs_none(command, closed_port):
    Path("in.txt").write_text(LAMP)
    arguments = "translate", "in.txt", "--from", "en", "--to", "de", "--engine", "scripted:x"
    ran = command(*arguments, "-o", "out.txt", "--no-memory", "--ray", closed_port)
    ran.refused(1, f"no Ray cluster answers at {closed_port}")
    assert not Path("out.txt").exists()
    ran = command(*arguments, "--estimate", "--ray", closed_port)
    assert (ran.status, ran.text) == (0, command(*arguments, "--estimate").text)


def test_another_server_is_not_taken_for_a_head():
    with MockServer() as server, pytest.raises(DragomanError, match="something else listens"):
        ClusterTranslator(server.url.removeprefix("http://"), "de")


@pytest.mark.parametrize("address", ["", "localhost", "localhost:x", "ray://127.0.0.1:10001"])
def test_what_is_no_address_is_refused(address):
    with pytest.raises(UsageError, match="HOST:PORT, auto or local"):
        ClusterTranslator(address, "de")


@pytest.fixture
def loop():
    loop = asyncio.new_event_loop()
    yield loop
    loop.close()


def test_blocks_hold_the_oldest_and_like_lengths_and_shrink_towards_the_end(loop):
    chance, backlog = random.Random(1), Backlog()
    lengths = [chance.randrange(20, 300) for _ in range(4000)]
    for number, length in enumerate(lengths):
        backlog.add(KIND, (number,), length, loop.create_future())
    left, sizes = set(range(len(lengths))), []
    while backlog:
        _, block = backlog.take(workers=2)
        numbers = [errand.arguments[0] for errand in block]
        assert min(left) in numbers
        assert len(left & set(numbers)) == len(numbers)
        left -= set(numbers)
        sizes.append(sum(errand.size for errand in block))
        if len(sizes) == 2:
            assert pstdev(lengths[n] for n in numbers) < pstdev(lengths) / 2
        backlog.time(KIND, block, sizes[-1] / 5000)
    assert not left
    assert max(sizes[-3:]) < max(sizes) / 4


def test_a_block_has_one_kind_and_nothing_cancelled(loop):
    backlog, other = Backlog(), Kind("assess", ENGLISH, Language("de"))
    futures = [loop.create_future() for _ in range(4)]
    for number, future in enumerate(futures):
        backlog.add(other if number % 2 else KIND, (number,), 10, future)
    futures[2].cancel()
    blocks = [backlog.take(workers=1) for _ in range(2)]
    taken = [(kind, [errand.arguments[0] for errand in block]) for kind, block in blocks]
    assert taken == [(KIND, [0]), (other, [1, 3])]
    assert not backlog
