"""The commands of `precast` as functions. A keyword is a flag: `min_sqnr=35` is `--min-sqnr 35`."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from precast import _models, _samples
from precast._errors import Error, UsageError, no_such_method
from precast._program import Program
from precast._tools import AnyPath, Option, run, to_argument, to_flags

Samples: TypeAlias = AnyPath | Iterable[Any]
_Measurement: TypeAlias = AnyPath | Mapping[str, Any]
_Measurements: TypeAlias = _Measurement | Sequence[_Measurement]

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
    flags = list(to_flags(options))
    _check_usage(flags, calibration is not None)
    folder = None
    if output is None:
        if options.get("emit") == "object":
            raise UsageError('emit="object" needs an output')
        folder = tempfile.TemporaryDirectory(prefix="precast-")
        output = Path(folder.name, "model.precast")
    with _samples.scratch_folder() as scratch:
        if isinstance(model, Mapping):
            examples, shapes = example_inputs or {}, dynamic_shapes or {}
            models = []
            for index, (method, each) in enumerate(model.items()):
                stem = scratch / str(index)
                file = _models.save(each, stem, examples.get(method), shapes.get(method))
                models.append(f"{method}={file}")
        else:
            models = [_models.save(model, scratch / "model", example_inputs, dynamic_shapes)]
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
    description = inspect(program)
    methods = _list_methods(description)
    method = method or (methods[0] if len(methods) == 1 else "forward")
    ports = _find_inputs(description, method)
    with _samples.scratch_folder() as scratch:
        source = _models.save(model, scratch / "model", example_inputs, dynamic_shapes)
        if not isinstance(inputs, str | os.PathLike):
            inputs = _samples.save(inputs, ports, scratch / "samples")
        flags = to_flags({"inputs": inputs, "json": True, **options})
        arguments = f"{method}={source}", to_argument(program)
        return dict(json.loads(run("precast", "compare", *arguments, *flags)))


def report(
    program: AnyPath,
    output: AnyPath,
    *,
    profile: bool | _Measurements = False,
    comparison: _Measurements = (),
) -> None:
    """Writes the page of `precast report`.

    `profile` is what `precast-run --profile --json` printed, or True to time each method here on
    made-up inputs. `comparison` is what `compare` gave. Each is a dict or a file, or a list with
    one for each method.
    """
    path = to_argument(program)
    if profile is True:
        profile = [
            json.loads(
                run("precast-run", path, f"--method={name}", "--profile", "--json", warns=False)
            )
            for name in _list_methods(inspect(path))
        ]
    with tempfile.TemporaryDirectory(prefix="precast-") as scratch:
        flags: list[str] = []
        for flag, given in {"profile": profile or (), "compare": comparison or ()}.items():
            for each in [given] if isinstance(given, str | os.PathLike | Mapping) else given:
                if isinstance(each, Mapping):
                    text, each = json.dumps(dict(each)), Path(scratch, f"{len(flags)}.json")
                    each.write_text(text)
                flags.append(f"--{flag}={os.fspath(each)}")
        run("precast", "report", path, "-o", to_argument(output), *flags)


def _check_usage(flags: Sequence[str], has_samples: bool) -> None:
    """Before a model is exported or a loader used up. Wrong usage comes before any refusal."""
    samples = ["--calibration=samples"] if has_samples else []
    try:
        run("precast", "compile", os.devnull, "-o", os.devnull, *flags, *samples, warns=False)
    except UsageError:
        raise
    except Error:
        pass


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
    methods = _list_methods(description)
    by_method: dict[str, Samples] = {methods[0]: calibration}
    if isinstance(calibration, Mapping) and (len(methods) > 1 or list(calibration) == methods):
        by_method = dict(calibration)
    elif len(methods) > 1:
        raise TypeError(f"calibration must be a path, or a dict with keys among {methods}")
    result = []
    for index, (method, samples) in enumerate(by_method.items()):
        if not isinstance(samples, str | os.PathLike):
            samples = _samples.save(
                samples, _find_inputs(description, method), scratch / f"samples{index}"
            )
        result.append(f"--calibration={method}={os.fspath(samples)}")
    return result


def _list_methods(description: Mapping[str, Any]) -> list[str]:
    return [method["name"] for method in description["methods"]]


def _find_inputs(description: Mapping[str, Any], name: str) -> list[dict[str, Any]]:
    methods = {method["name"]: method for method in description["methods"]}
    if name not in methods:
        raise no_such_method(name, methods)
    return list(methods[name]["inputs"])
