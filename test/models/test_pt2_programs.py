"""The inputs, outputs, weights, symbols and control flow of what torch.export saves."""

import pytest
import torch
from torch import nn
from torch.export import Dim

from devkit import binaries, tensors
from pt2 import (
    Apply,
    assert_gives,
    assert_same_as_pytorch,
    both_forms,
    compile_saved,
    refusal,
    run_refusal,
    save,
)

pytestmark = pytest.mark.usefixtures("seeded_scratch")


def get_ports(program, role):
    return binaries.inspect(program)["methods"][0][role]


@both_forms
def test_strided_offset_and_tied_weights(decompose):
    class Tied(nn.Module):
        def __init__(self):
            super().__init__()
            self.turned = nn.Parameter(torch.randn(64, 70).t())
            self.tied = self.turned
            self.register_buffer("spaced", torch.randn(200)[3:143:2])

        def forward(self, x):
            return (x * self.spaced) @ self.turned + x @ self.tied

    module = Tied()
    program = assert_same_as_pytorch(module, torch.randn(2, 70), decompose)
    assert binaries.inspect(program)["weights_bytes"] < 1.5 * module.turned.nbytes


class Scaled(nn.Module):
    def forward(self, x, count, factor, flip, *, offset, mode="plain", unused=None):
        return (-x if flip else x) * count * factor + offset


@both_forms
def test_keyword_and_fixed_inputs(decompose):
    x, offset = torch.randn(2, 3), torch.randn(3)
    keywords = {"offset": offset, "mode": "plain", "unused": None}
    save(Scaled(), x, -3, 0.1, True, kwargs=keywords, decompose=decompose)
    program = compile_saved()
    assert get_ports(program, "inputs")[1:4] == [
        {"name": "count", "type": "int", "fixed": -3},
        {"name": "factor", "type": "float", "fixed": 0.1},
        {"name": "flip", "type": "bool", "fixed": True},
    ]
    inputs, expected = {"x": x, "offset": offset}, Scaled()(x, -3, 0.1, True, offset=offset)
    assert_gives(program, inputs, expected)
    assert_gives(program, inputs | {"count": -3, "factor": 0.1, "flip": True}, expected)
    for name, value in {"count": 4, "factor": 0.2, "flip": False}.items():
        assert f'"{name}" must be' in run_refusal(program, inputs | {name: value})


def test_calibration_with_scalar_inputs(tmp_path):
    class Layer(nn.Linear):
        def forward(self, x, count, factor):
            return super().forward(x * count * factor)

    layer, x = Layer(8, 8), torch.randn(16, 8)
    save(layer, x, 3, 0.5, dynamic_shapes=(None, Dim.DYNAMIC, None))
    sample = {"x": x.numpy(), "count": torch.tensor(5).numpy()}
    program = compile_saved(*binaries.int8_flags(tensors.save_samples(tmp_path / "data", [sample])))
    (actual,) = binaries.run(program, sample).values()
    assert tensors.sqnr_db(layer(x, 5, 0.5).detach().numpy(), actual) > 30


@both_forms
def test_int_that_varies_and_scalar_outputs(decompose):
    class Stepped(nn.Module):
        def forward(self, x, step):
            torch._check(step <= 6)
            moved = x * (step / 2) + torch.arange(step, step + 8) + x[step]
            return (
                step * 2 - 1,
                moved,
                None,
                2.5,
                x.sum().item(),
                True,
                x.narrow(0, step, 2),
            )

    x = torch.randn(8)
    save(Stepped(), x, 3, dynamic_shapes=(None, Dim.DYNAMIC), decompose=decompose)
    program = compile_saved()
    kinds = [port["type"] for port in get_ports(program, "outputs")]
    assert kinds == ["int", "float32", "float", "float", "bool", "float32"]
    for step in (2, 5):
        assert_gives(program, {"x": x, "step": step}, Stepped()(x, step))
    assert '"step" must be' in run_refusal(program, {"x": x, "step": 7})
    assert "missing" in run_refusal(program, {"x": x})


def test_int_that_is_an_extent():
    class Repeated(nn.Module):
        def forward(self, x, times):
            return x.repeat(times)

    x = torch.randn(3)
    save(Repeated(), x, 4, dynamic_shapes=(None, Dim.DYNAMIC))
    assert "--dim" in refusal()
    program = compile_saved("--dim", "times=6")
    assert_gives(program, {"x": x}, x.repeat(6))
    assert "must be 6" in run_refusal(program, {"x": x, "times": 4})


@both_forms
def test_derived_extents(decompose):
    class Joined(nn.Module):
        def forward(self, pairs, longer):
            count = pairs.shape[0] // 2
            return (pairs.reshape(count, 2).sum(1) + longer[1:]) * count**-0.5, count + 1

    count = Dim("count", min=3, max=9)
    shapes = ({0: 2 * count}, {0: count + 1})
    save(Joined(), torch.randn(8), torch.randn(5), dynamic_shapes=shapes, decompose=decompose)
    for size in (3, 9):
        inputs = {"pairs": torch.randn(2 * size), "longer": torch.randn(size + 1)}
        assert_gives(compile_saved(), inputs, Joined()(**inputs))
    assert "at most 9" in refusal("--dim", "pairs:0=20")
    assert "at least 3" in refusal("--dim", "longer:0=3")
    assert "cannot be 7" in refusal("--dim", "pairs:0=7")
    assert "contradicts" in refusal("--dim", "pairs:0=12", "--dim", "longer:0=5")
    assert '"pairs:0", "longer:0"' in refusal("--dim", "count=6")

    (symbol,) = (
        each for each in torch.export.load("model.pt2").range_constraints if each.is_Symbol
    )
    inputs = {"pairs": torch.randn(12), "longer": torch.randn(7)}
    for flag in ("pairs:0=12", "longer:0=7", f"{symbol}=6"):
        assert_gives(compile_saved("--dim", flag), inputs, Joined()(**inputs))


@both_forms
@pytest.mark.parametrize("batch", [1, 5])
def test_open_batch_and_length(batch, decompose):
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True).eval()
    shapes = ({0: Dim("batch"), 1: Dim("length")},)
    save(layer, torch.randn(2, 3, 8), dynamic_shapes=shapes, decompose=decompose)
    x = torch.randn(batch, 7, 8)
    program = compile_saved("--dim", f"src:0={batch}", "--dim", "src:1=7")
    assert_gives(program, {"src": x}, layer(x))


def test_extent_on_a_path_that_was_not_exported():
    module = Apply(lambda x: x + 1 if x.shape[0] % 3 == 0 else x - 1)
    save(module, torch.randn(6), dynamic_shapes=({0: Dim.AUTO},))
    assert "% 3" in refusal("--dim", "x:0=7")
    x = torch.randn(9)
    assert_gives(compile_saved("--dim", "x:0=9"), {"x": x}, x + 1)


def test_cut():
    module = Apply(lambda layer, x: layer(x).relu_().lgamma(), nn.Linear(3, 4))
    x = torch.randn(2, 3)
    save(module, x)
    program = compile_saved("--output", "relu_", "--output", "linear")
    assert [port["name"] for port in get_ports(program, "outputs")] == ["relu_", "linear"]
    assert_gives(program, {"x": x}, (module.layers[0](x).relu(), module.layers[0](x)))
    assert '"absent"' in refusal("--output", "absent")


@both_forms
def test_cond_and_while_loop(decompose):
    def function(layer, x):
        y = torch.cond(x.sum() > 0, lambda x: layer(x), lambda x: x.cos(), (x,))
        return torch.while_loop(
            lambda _, total: total.sum() < 40,
            lambda trips, total: (trips + 1, total + x.abs()),
            (torch.tensor(0), y),
        )

    module, x = Apply(function, nn.Linear(3, 3).requires_grad_(False)), torch.rand(2, 3)
    program = assert_same_as_pytorch(module, x, decompose)
    for other in (-3 * x, 1000 * x):
        assert_gives(program, {"x": other}, module(other))


def test_change_of_an_input_is_refused():
    for decompose in (False, True):
        save(Apply(lambda x: x[0].mul_(2) + 1), torch.randn(2, 3), decompose=decompose)
        assert "input" in refusal()


def test_checkpoint_is_recognized():
    torch.save(nn.Linear(2, 2).state_dict(), "model.pt2")
    assert "torch.export.save" in refusal()
