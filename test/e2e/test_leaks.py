"""A million runs from several threads leave the process as large as it was."""

import contextlib
import ctypes
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import precast
from devkit import tensors
from devkit.fuzz.targets import FROZEN
from graphs import graph_of

THREADS = 4


class HeapFigures(ctypes.Structure):
    """glibc's mallinfo2."""

    _fields_ = [
        ("first", ctypes.c_size_t * 4),
        ("hblkhd", ctypes.c_size_t),
        ("middle", ctypes.c_size_t * 2),
        ("uordblks", ctypes.c_size_t),
        ("last", ctypes.c_size_t * 2),
    ]


def measure_growth(work, count):
    """In bytes of the heap, once each thread has warmed up."""
    describe_heap = ctypes.CDLL(None).mallinfo2
    describe_heap.restype = HeapFigures
    sizes = []
    with ThreadPoolExecutor(THREADS) as pool:
        for each in (100, count // THREADS):
            list(pool.map(work, range(THREADS), [each] * THREADS))
            sizes.append(describe_heap().uordblks + describe_heap().hblkhd)
    return sizes[1] - sizes[0]


def test_a_million_runs():
    model = graph_of(lambda g: g.op("Relu", g.linear(g.input(1, 4), 4))).save()
    npu = precast.compile(model, delegate="qnn", require_full_delegation=True)
    programs = [
        precast.load(precast.compile(model), threads=2),
        precast.load(precast.compile(model, target="portable")),
        precast.load(npu, qnn_driver="sim"),
        precast.load(FROZEN / "stateful.precast"),
    ]
    x = np.ones((1, 4), np.float32)

    def work(thread, count):
        for _ in range(count):
            programs[thread](x)

    # The least that malloc gives, lost in each run of one thread, would be 8 MB.
    assert measure_growth(work, 1_000_000) < 200_000


def test_loads_and_failed_runs():
    x = tensors.load(FROZEN / "cpu.inputs.npz")["x"][0]

    def work(thread, count):
        path = FROZEN / f"{['cpu', 'qnn', 'portable', 'quantized'][thread]}.precast"
        for _ in range(count):
            program = precast.load(path, threads=2, qnn_driver="sim")
            program(x)
            with contextlib.suppress(precast.Error):
                program(x[0])

    assert measure_growth(work, 8_000) < 50_000
