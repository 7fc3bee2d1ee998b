"""The commands of `precast` as functions. A keyword is a flag: `min_sqnr=35` is `--min-sqnr 35`."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from precast import _models, _samples
from precast._errors import Error
from precast._program import Program
from precast._tools import AnyPath, Option, run, to_argument, to_flags

Samples: TypeAlias = AnyPath | Iterable[Any]

# Those that decide what a model's inputs are.
_IMPORT_OPTIONS = ("dim", "state", "output_tensors")


def compile(
    model: Any,
    example_inputs: Any = None,
    *,
    output: AnyPath | None = None,
    calibration: Samples | None = None,
    dynamic_shapes: Any = None,
    **options: Option,
) -> Program:
    """Compiles a path, an ONNX model, an ExportedProgram, or an nn.Module with example inputs.

    A dict of models gives a method for each, and then `example_inputs`, `dynamic_shapes` and
    `calibration` are dicts by method too. `calibration` is a path or any iterable of samples.
    With no `output` the program is temporary, until it is saved.
    """
    folder = None
    if output is None:
        folder = tempfile.TemporaryDirectory(prefix="precast-")
        output = Path(folder.name, "model.precast")
    with tempfile.TemporaryDirectory(prefix="precast-") as name:
        scratch = Path(name)
        if isinstance(model, Mapping):
            examples, shapes = example_inputs or {}, dynamic_shapes or {}
            models = []
            for index, (method, each) in enumerate(model.items()):
                stem = scratch / str(index)
                file = _models.save(each, stem, examples.get(method), shapes.get(method))
                models.append(f"{method}={file}")
        else:
            models = [_models.save(model, scratch / "model", example_inputs, dynamic_shapes)]
        flags = list(to_flags(options))
        if calibration is not None:
            flags += _calibration_flags(calibration, models, options, scratch)
        summary = run("precast", "compile", *models, "-o", to_argument(output), *flags)
    program = Program(output)
    program.summary, program._folder = summary, folder
    return program


def inspect(program: AnyPath) -> dict[str, Any]:
    """Verifies a program, and describes it as `precast inspect --json` does."""
    return dict(json.loads(run("precast", "inspect", to_argument(program), "--json")))


def compare(
    model: Any,
    program: AnyPath,
    inputs: Samples,
    *,
    method: str | None = None,
    example_inputs: Any = None,
    dynamic_shapes: Any = None,
    **options: Option,
) -> dict[str, Any]:
    """Measures a program against its model, as `precast compare --json` does."""
    with tempfile.TemporaryDirectory(prefix="precast-") as scratch:
        source = _models.save(model, Path(scratch, "model"), example_inputs, dynamic_shapes)
        if not isinstance(inputs, str | os.PathLike):
            ports = _find_inputs(inspect(program), method or "forward")
            inputs = _samples.save(inputs, ports, Path(scratch, "samples"))
        flags = to_flags({"inputs": inputs, "json": True, **options})
        arguments = f"{method}={source}" if method else source, to_argument(program)
        return dict(json.loads(run("precast", "compare", *arguments, *flags)))


def report(
    program: AnyPath,
    output: AnyPath,
    *,
    profile: bool | AnyPath = False,
    comparison: Mapping[str, Any] | None = None,
) -> None:
    """Writes the page of `precast report`.

    `profile` is a file from `precast-run --profile --json`, or True to time the program here on
    made-up inputs. `comparison` is what `compare` gave.
    """
    path = to_argument(program)
    with tempfile.TemporaryDirectory(prefix="precast-") as scratch:
        files: dict[str, Option] = {"profile": profile}
        if profile is True:
            files["profile"] = times = Path(scratch, "profile.json")
            times.write_text(run("precast-run", path, "--profile", "--json", warns=False), "utf-8")
        if comparison is not None:
            files["compare"] = errors = Path(scratch, "comparison.json")
            errors.write_text(json.dumps(comparison))
        run("precast", "report", path, "-o", to_argument(output), *to_flags(files))


def _calibration_flags(
    calibration: Samples, models: Sequence[str], options: Mapping[str, Option], scratch: Path
) -> list[str]:
    if isinstance(calibration, str | os.PathLike):
        return [f"--calibration={to_argument(calibration)}"]
    # Only the compiler knows the inputs' names and shapes, and this is its quickest way to say.
    draft = str(scratch / "draft.precast")
    flags = to_flags({name: options.get(name) for name in _IMPORT_OPTIONS})
    run("precast", "compile", *models, "-o", draft, "--target=portable", *flags, warns=False)
    description = inspect(draft)
    methods = [method["name"] for method in description["methods"]]
    by_method: dict[str, Samples] = {methods[0]: calibration}
    if len(methods) > 1:
        if not isinstance(calibration, Mapping):
            raise TypeError(f"calibration must be a path, or a dict with keys among {methods}")
        by_method = dict(calibration)
    result = []
    for index, (method, samples) in enumerate(by_method.items()):
        if not isinstance(samples, str | os.PathLike):
            samples = _samples.save(
                samples, _find_inputs(description, method), scratch / f"samples{index}"
            )
        result.append(f"--calibration={method}={os.fspath(samples)}")
    return result


def _find_inputs(description: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    methods = {method["name"]: method for method in description["methods"]}
    if name not in methods:
        raise Error(f'there is no method "{name}"; there are: {", ".join(methods)}')
    return list(methods[name]["inputs"])
