"""Puts a model in a file that the compiler reads. Neither torch nor onnx is imported for it."""

import inspect
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from precast._errors import Error
from precast._tools import to_argument


def save(model: Any, stem: Path, example_inputs: Any = None, dynamic_shapes: Any = None) -> str:
    torch, onnx = sys.modules.get("torch"), sys.modules.get("onnx")
    if torch and isinstance(model, torch.nn.Module):
        model = _export(torch, model, example_inputs, dynamic_shapes)
    elif example_inputs is not None or dynamic_shapes is not None:
        raise TypeError(
            "example_inputs and dynamic_shapes are for an nn.Module; the program's path is output="
        )
    if isinstance(model, str | os.PathLike):
        return to_argument(model)
    if torch and isinstance(model, torch.export.ExportedProgram):
        torch.export.save(model, stem.with_suffix(".pt2"))
        return str(stem.with_suffix(".pt2"))
    if onnx and isinstance(model, onnx.ModelProto):
        stem.with_suffix(".onnx").write_bytes(model.SerializeToString())
        return str(stem.with_suffix(".onnx"))
    raise TypeError(
        "a model is a path, an onnx.ModelProto, an ExportedProgram or an nn.Module, "
        f"found {type(model).__name__}"
    )


def _export(torch: Any, module: Any, inputs: Any, dynamic_shapes: Any) -> Any:
    """For inference, whatever mode the module is in. It is left in that mode."""
    if inputs is None:
        raise TypeError("an nn.Module needs example_inputs")
    named = _order_keywords(module, inputs) if isinstance(inputs, Mapping) else {}
    positional = () if named else tuple(inputs) if isinstance(inputs, tuple | list) else (inputs,)
    # The exporter takes two places that hold one tensor for one input.
    positional, named = torch.utils._pytree.tree_map_only(
        torch.Tensor, lambda x: x.detach().clone(), (positional, named)
    )
    was_training, modes = module.training, {each: each.training for each in module.modules()}
    try:
        module.eval()
        return torch.export.export(module, positional, named, dynamic_shapes=dynamic_shapes)
    except Exception as error:
        raise Error(f"torch.export failed: {error}") from error
    finally:
        module.train(was_training)
        for each, mode in modes.items():
            each.training = mode


def _order_keywords(module: Any, inputs: Mapping[str, Any]) -> dict[str, Any]:
    """As `forward` has them, since the program's inputs follow this order."""
    declared = [name for name in inspect.signature(module.forward).parameters if name in inputs]
    return {name: inputs[name] for name in [*declared, *inputs]}
