"""Values across the protocol, and invalid messages from a worker."""

import collections
import copy
import datetime
from contextlib import suppress

import msgspec
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from autograder import kit
from autograder.protocol.messages import (
    DEPTH_LIMIT,
    Node,
    ProtocolError,
    Returned,
    ValueTooLargeError,
    WorkerMessage,
)
from autograder.protocol.peer import Peer

SPARSE_TYPES = [
    getattr(scipy.sparse, f"{name}_{suffix}")
    for name in ("csr", "csc", "coo", "lil", "dok", "dia", "bsr")
    for suffix in ("array", "matrix")
]
numeric_arrays = arrays(
    st.sampled_from(["?", "u1", "i2", "i4", ">i8", "f2", "f4", "f8", "c8"]),
    array_shapes(min_dims=0, min_side=0, max_side=4),
)
scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.integers(1 << 63),
    st.floats(),
    st.complex_numbers(),
    st.text(st.characters()),
    st.binary(),
    st.fractions(),
    st.decimals(allow_nan=False),
    st.dates(),
    st.datetimes(),
    st.timedeltas(),
    st.builds(range, st.integers(-9, 9)),
)
plain_values = st.recursive(
    scalars | st.sets(st.integers(0, 7)) | st.frozensets(st.integers(0, 7)),
    lambda inner: (
        st.lists(inner)
        | st.lists(inner).map(tuple)
        | st.lists(inner).map(collections.deque)
        | st.dictionaries(st.text() | st.integers(), inner)
    ),
    max_leaves=10,
)


class Endpoint(Peer):
    def __init__(self, is_judge):
        super().__init__(is_judge, True, True, ())

    exchange = perform = None


def encode_message(sender, value):
    blobs = sender.pack(message := Returned(), [value])
    return msgspec.msgpack.encode(message), list(map(bytearray, blobs))


def decode_message(receiver, body, blobs):
    return receiver.unpack(msgspec.msgpack.decode(body, type=WorkerMessage), blobs)


def transfer_value(value, sender=None, receiver=None):
    message = encode_message(sender or Endpoint(False), value)
    return decode_message(receiver or Endpoint(True), *message)[0]


@given(plain_values)
def test_plain_value_keeps_its_exact_type_and_value(value):
    assert repr(transfer_value(value)) == repr(value)


@given(numeric_arrays)
def test_array_keeps_its_dtype_shape_and_entries(array):
    for sent, received in zip((array, array.T), transfer_value((array, array.T)), strict=True):
        np.testing.assert_array_equal(received, sent, strict=True)


@given(
    arrays("i1", array_shapes(min_dims=2, max_dims=2)),
    st.sampled_from(["i1", "i8", "f8"]),
    st.sampled_from(SPARSE_TYPES),
)
def test_sparse_matrix_keeps_its_class_and_entries(dense, dtype, matrix_type):
    sent = matrix_type(dense.astype(dtype))
    received = transfer_value(sent)
    assert type(received) is matrix_type
    np.testing.assert_array_equal((received @ received.T).toarray(), (sent @ sent.T).toarray())
    np.testing.assert_array_equal(received.toarray(), dense.astype(dtype), strict=True)


def test_graph_and_data_frame_arrive_equal():
    graph = nx.MultiDiGraph([(1, "a", {"weight": 2.5}), (1, "a")], name="g")
    frame = pd.DataFrame({"a": [1, 2], "b": ["x", None]}, index=pd.date_range("2027", periods=2))
    assert nx.utils.graphs_equal(transfer_value(graph), graph)
    pd.testing.assert_frame_equal(transfer_value(frame), frame, check_freq=False)


@given(st.lists(st.lists(st.integers()), min_size=1), st.integers())
def test_change_in_the_worker_is_copied_back_in_place(rows, added):
    judge, worker, expected = Endpoint(True), Endpoint(False), copy.deepcopy(rows)
    first_row, received = rows[0], transfer_value(rows, judge, worker)
    for each in (received, expected):
        each[0].append(added)
        each.reverse()
    assert transfer_value(received, worker, judge) is rows
    assert rows == expected
    assert rows[-1] is first_row


def test_value_nested_past_the_limit_is_refused_and_not_truncated():
    value = ()
    for _ in range(DEPTH_LIMIT + 2):
        value = (value,)
    with pytest.raises(ValueTooLargeError, match="nested"):
        transfer_value(value)


@given(st.recursive(scalars | numeric_arrays, st.lists, max_leaves=8))
def test_any_answer_is_read_as_finite_numbers_or_is_wrong(value):
    readers = kit.number, lambda v: kit.vector(v, 2), lambda v: kit.sparse_matrix(v, (2, 2)).data
    for read in readers:
        with suppress(kit.Wrong), np.errstate(all="ignore"):
            assert np.isfinite(read(transfer_value(value))).all()


@given(
    st.lists(st.integers(-2, 4), max_size=4), st.lists(st.integers(-1, 4), min_size=1, max_size=4)
)
def test_forged_indices_never_become_an_invalid_matrix(indices, indptr):
    forged = scipy.sparse.csr_array((2, 3))
    forged.data = np.ones(len(indices))
    forged.indices, forged.indptr = np.array(indices, "i4"), np.array(indptr, "i4")
    with suppress(ProtocolError):
        transfer_value(forged).check_format(full_check=True)


class Account:
    def __len__(self):
        return 0


VALID_VALUES = [
    [1 << 70, "é", b"x", {1: {2}}, range(3), datetime.date(2027, 1, 1), collections.Counter("ab")],
    (np.eye(2), np.array([None, 1]), np.float32(1), np.random.default_rng(0)),
    [each(np.eye(2)) for each in SPARSE_TYPES[::2]],
    nx.path_graph(3),
    pd.Series([1.5], name="s"),
    [Account(), Account, len, iter([]), ValueError("text", 2)],
]


def list_nodes(values):
    for node in (each for each in values if isinstance(each, Node)):
        yield node
        yield from list_nodes(node.items)


@given(st.sampled_from(VALID_VALUES), st.data())
def test_mutated_message_is_decoded_or_raises_a_protocol_error(value, data):
    body, blobs = encode_message(Endpoint(False), value)
    message = msgspec.msgpack.decode(body, type=Returned)
    nodes = list(list_nodes(message.values))
    tags = [*(node.tag for node in nodes), "", "shared", "update", "view", "@yours", "@your-class"]
    items = st.none() | st.integers(-(1 << 63), 1 << 62) | st.integers(-1, 5) | st.text(max_size=3)
    for _ in range(data.draw(st.integers(1, 3))):
        node = data.draw(st.sampled_from(nodes))
        node.tag = data.draw(st.just(node.tag) | st.sampled_from(tags))
        index = data.draw(st.integers(0, len(node.items)))
        node.items[index : index + 1] = data.draw(st.lists(items, max_size=2))
    with suppress(ProtocolError, ValueTooLargeError):
        assert len(decode_message(Endpoint(True), msgspec.msgpack.encode(message), blobs)) == 1
