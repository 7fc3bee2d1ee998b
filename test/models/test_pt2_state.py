"""Programs of torch.export that change their buffers, or that have several sizes."""

import subprocess

import numpy as np
import pytest
import torch
from torch import nn

import pt2
from devkit import binaries
from pt2 import both_forms

pytestmark = pytest.mark.usefixtures("seeded_scratch")


class Stateful(nn.Module):
    def __init__(self, step, initial):
        super().__init__()
        self.step = step
        self.register_buffer("memory", initial.clone())
        self.register_buffer("count", torch.tensor([0]))
        self.register_buffer("gain", torch.tensor(1.5))

    def forward(self, x):
        return self.step(self, x)


def accumulate(self, x):
    self.memory.mul_(0.5).add_(x)
    return self.memory.sum(0) * self.gain


def assign(self, x):
    old = self.memory.sum(0)
    self.memory = torch.tanh(self.memory + x)
    return old


def write_through_a_view(self, x):
    self.memory.t()[1:3].add_(x[:2, None])
    return self.memory.sum(0)


def ring(self, x):
    self.memory.index_copy_(0, self.count % 8, x[None])
    self.count += 1
    return self.memory.cumsum(0).sum(0)


def put_columns(self, x):
    self.memory[:, torch.cat([self.count % 2, self.count % 2 - 2])] = x[:2]
    self.count += 1
    return self.memory.sum(0)


INITIAL = {
    "zeros": torch.zeros(8, 4),
    "filled": torch.full((8, 4), 2.5),
    "varied": torch.arange(32.0).reshape(8, 4),
}


@both_forms
@pytest.mark.parametrize(
    ("step", "initial"),
    [
        *((accumulate, initial) for initial in INITIAL),
        *((step, "varied") for step in (assign, write_through_a_view, ring, put_columns)),
    ],
)
def test_buffers_become_states(step, initial, decompose):
    frames = torch.randn(11, 4)
    pt2.save(Stateful(step, INITIAL[initial]), frames[0], decompose=decompose)
    program = pt2.compile_saved()
    names = {state["name"] for state in binaries.inspect(program)["states"]}
    assert names == ({"memory", "count"} if step in (ring, put_columns) else {"memory"})
    (actual,) = binaries.run(program, {"x": frames.numpy()}, "--stacked").values()
    module = Stateful(step, INITIAL[initial])
    np.testing.assert_allclose(actual, [module(x) for x in frames], rtol=1e-5, atol=1e-5)


@both_forms
@pytest.mark.parametrize("step", [ring, put_columns])
def test_an_indexed_write_copies_no_cache(step, decompose):
    cache = torch.zeros(8, 4, 4096)

    def write(self, x):
        if step is ring:
            self.memory.index_copy_(1, self.count, x.expand(8, 1, -1))
        else:
            self.memory[:, self.count] = x
        return self.memory[0, 0, :4]

    pt2.save(Stateful(write, cache), torch.randn(4096), decompose=decompose)
    assert binaries.inspect(pt2.compile_saved())["arena_bytes"] < cache.nbytes


def test_a_buffer_that_one_method_writes_is_a_state_of_all():
    for name, step in [("write", accumulate), ("read", lambda self, x: self.memory.sum(0) + x)]:
        program = torch.export.export(Stateful(step, INITIAL["varied"]), (torch.ones(4),))
        torch.export.save(program, f"{name}.pt2")
    models = ["read=read.pt2", "write=write.pt2"]
    command = [binaries.PRECAST, "compile", *models, "-o", "model.precast"]
    text = subprocess.check_output([*command, "--print-ir-after", "plan"], text=True)
    assert text.count("program.state ") == 1
    assert text.count("program.get_state @memory :") == 2
    (actual,) = binaries.run(
        "model.precast", {"x": np.ones(4, np.float32)}, "--method", "read"
    ).values()
    np.testing.assert_array_equal(actual, INITIAL["varied"].sum(0) + 1)


@both_forms
def test_changing_an_input_is_refused(decompose):
    pt2.save(pt2.Apply(lambda x: x.add_(1) * 2), torch.ones(3), decompose=decompose)
    assert "input" in pt2.refusal()


def test_a_cut_that_needs_a_state_is_refused():
    pt2.save(Stateful(accumulate, INITIAL["zeros"]), torch.ones(4))
    assert '"memory"' in pt2.refusal("--output", "sum_1")


def test_an_int_that_decides_a_shape_may_have_variants():
    class Repeat(nn.Module):
        def forward(self, x, count):
            return x.repeat(count) * count

    dynamic = {"x": {0: torch.export.Dim.DYNAMIC}, "count": torch.export.Dim.DYNAMIC}
    pt2.save(Repeat(), torch.ones(3), 4, dynamic_shapes=dynamic)
    program = pt2.compile_saved("--dim", "x:0=2,5", "--dim", "count=2,4")
    for length, count in [(2, 2), (5, 2), (2, 4), (5, 4)]:
        x = torch.randn(length)
        pt2.assert_gives(program, {"x": x, "count": count}, Repeat()(x, count))
    assert "count=2,4" in pt2.run_refusal(program, {"x": torch.ones(2), "count": 3})
