"""Frames and products over both kinds of link, at sizes on each side of their buffers."""

import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from support.commands import linux_only

from autograder.protocol.channel import Channel, ConnectionClosedError
from autograder.protocol.messages import WorkerMessage
from autograder.sandbox.pipes import create_link_pair


@pytest.fixture(params=[socket.socketpair, pytest.param(create_link_pair, marks=linux_only)])
def links(request):
    judge_end, worker_end = request.param()
    judge_end.settimeout(0.005)
    with closing(judge_end):
        yield judge_end, worker_end


class AbortError(Exception):
    pass


def abort_wait():
    raise AbortError


@pytest.mark.parametrize("size", [1, 511, 8191, 8192, 32_768, 500_001])
def test_product_of_any_size_arrives_unchanged(links, size):
    judge = Channel(links[0], WorkerMessage)
    worker = Channel(links[1], WorkerMessage)
    x = np.arange(float(size))
    with closing(links[1]), ThreadPoolExecutor(1) as pool:
        for _ in range(2):
            future = pool.submit(worker.request_product, 4, 7, x.tobytes(), 16 * size)
            tag, cached_count, payload = judge.receive_frame()
            judge.write(np.tile(np.frombuffer(payload), 2).tobytes())
            assert (tag, cached_count) == (4, 7)
            np.testing.assert_array_equal(np.frombuffer(future.result()), np.r_[x, x])


def test_idle_worker_does_not_block_the_judge(links):
    judge = Channel(links[0], WorkerMessage, abort_wait)
    with closing(links[1]):
        with pytest.raises(AbortError):
            judge.receive_frame()
        with pytest.raises(AbortError):
            judge.write(bytes(1 << 24))


def test_closed_link_raises(links):
    links[1].close()
    with pytest.raises(ConnectionClosedError):
        Channel(links[0], WorkerMessage).receive_frame()
    with pytest.raises(ConnectionClosedError):
        Channel(links[0], WorkerMessage).write(b"x")
