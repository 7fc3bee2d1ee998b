"""The Python package, as far as it goes without PyTorch."""

import gc
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import ml_dtypes
import numpy as np
import onnx
import pytest
from onnx import TensorProto

import checks
import networks
import precast
from graphs import Graph, graph_of


def difference(g):
    x, y = (g.input(2, 3, declared_shape=["n", 3]) for _ in range(2))
    return [g.op("Sub", x, y), g.op("ArgMax", x, axis=1, keepdims=0)]


@pytest.fixture
def subtract():
    return precast.compile(graph_of(difference).save(), dim={"n": range(1, 100)})


X, Y = np.random.default_rng(0).standard_normal((2, 5, 3), np.float32)


def test_inputs_go_by_position_or_by_name(subtract):
    for result, places in (subtract(X, Y), subtract(X, y=Y), subtract(y=Y, x=X)):
        np.testing.assert_array_equal(result, X - Y, strict=True)
        np.testing.assert_array_equal(places, X.argmax(1), strict=True)
    assert subtract.inputs[0] == precast.Port("x", "float32", (range(1, 100), 3))


@pytest.mark.parametrize(
    ("positional", "named"), [([X], {}), ([X, Y, Y], {}), ([X, Y], {"x": X}), ([X, Y], {"z": Y})]
)
def test_other_arguments_are_a_type_error(subtract, positional, named):
    with pytest.raises(TypeError, match='it takes "x", "y"'):
        subtract(*positional, **named)


def misaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


@pytest.mark.parametrize(
    "change",
    [
        np.float64,
        np.asfortranarray,
        np.ndarray.tolist,
        misaligned,
        lambda x: x.astype(">f4"),
        lambda x: np.repeat(x, 2, 1)[:, ::2],
    ],
)
def test_other_forms_of_an_array_are_copied(subtract, change):
    np.testing.assert_array_equal(subtract(change(X), Y)[0], X - Y)


@pytest.mark.parametrize(
    ("x", "words"),
    [
        (np.uint8(X), "uint8"),
        (X * np.float64(1e300), "do not fit"),
        ("text", "must be float32"),
        (X[0], "shape"),
        (X[:2], "disagree"),
        (np.zeros((1,) * 9), "axes"),
    ],
)
def test_an_input_that_does_not_suit_is_refused(subtract, x, words):
    with pytest.raises(precast.Error, match=words):
        subtract(x, Y)


def test_a_result_outlives_later_runs_and_the_program():
    program = precast.compile(graph_of(difference).save(), dim={"n": 5})
    first, _ = program(X, Y)
    program(Y, X)
    folder = program.path.parent
    del program
    gc.collect()
    assert not folder.exists()
    np.testing.assert_array_equal(first, X - Y)


def test_bfloat16_goes_in_and_comes_out():
    g = graph_of(
        lambda g: g.op("Cast", g.input(5, 3, dtype=ml_dtypes.bfloat16), to=TensorProto.BFLOAT16)
    )
    program, rounded = precast.compile(g.save()), X.astype(ml_dtypes.bfloat16)
    for x in (X, rounded):
        np.testing.assert_array_equal(program(x), np.float32(rounded), strict=True)


@pytest.mark.parametrize("renames", range(3))
def test_a_save_that_is_cut_short_leaves_a_pair(renames, monkeypatch):
    x = np.ones((1, 64), np.float32)
    old, new = (
        precast.compile(graph_of(lambda g: g.linear(g.input(1, 64), 64), seed=seed).save())
        for seed in range(2)
    )
    old.save("saved.precast")
    allowed = iter([os.replace] * renames)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", lambda *paths: next(allowed)(*paths))
        with pytest.raises(StopIteration):
            new.save("saved.precast")
    precast.load("saved.precast").save("copy.precast")
    expected = (new if renames == 2 else old)(x)
    np.testing.assert_array_equal(precast.load("copy.precast")(x), expected)


def test_a_program_that_was_loaded_through_a_link_is_saved_whole():
    x = np.ones((1, 64), np.float32)
    program = precast.compile(graph_of(lambda g: g.linear(g.input(1, 64), 64)).save())
    Path("link.precast").symlink_to(program.path)
    precast.load("link.precast").save("copy.precast")
    np.testing.assert_array_equal(precast.load("copy.precast")(x), program(x))


def test_a_program_is_not_saved_with_the_weights_of_another():
    ours, theirs = (
        precast.compile(
            graph_of(lambda g: g.linear(g.input(1, 64), 64), seed=seed).save(),
            output=f"{seed}.precast",
        )
        for seed in range(2)
    )
    theirs.path.with_suffix(".weights").replace("0.weights")
    with pytest.raises(precast.Error, match=r"0\.weights"):
        ours.save("copy.precast")


def test_bfloat16_is_rounded_once():
    g = graph_of(lambda g: g.op("Cast", g.input(6, dtype=ml_dtypes.bfloat16), to=TensorProto.FLOAT))
    program = precast.compile(g.save())
    given = [1 + 2**-8 + 2**-40, 1 + 2**-8, -3 * 2.0**-134, np.inf, np.nan, 0]
    wanted = [1 + 2**-7, 1, -(2.0**-132), np.inf, np.nan, 0]
    np.testing.assert_array_equal(program(np.array(given)), wanted)
    with pytest.raises(precast.Error, match="do not fit"):
        program(np.full(6, 3.4e38, np.float32))


def test_rows_of_one_length_fill_a_batch():
    g = graph_of(
        lambda g: g.op("MatMul", g.input(4, 3, 8, declared_shape=[4, "length", 8]), g.normal(8, 8))
    )
    batches = [np.ones((2, length, 8), np.float32) for length in (3, 4, 5, 3, 6, 5)]
    with pytest.warns(precast.CompileWarning, match="4 rows were left out"):
        program = precast.compile(
            g.save(), dim={"length": range(1, 10)}, quantize="w8a8", calibration=batches
        )
    assert "2 calibration sample" in program.summary


def test_a_driver_that_is_named_must_run():
    model = graph_of(lambda g: g.linear(g.input(1, 8), 8)).save()
    options = {"delegate": "qnn", "require_full_delegation": True, "cpu_alternative": True}
    program = precast.compile(model, **options)
    assert program(np.ones((1, 8), np.float32)).shape == (1, 8)
    with pytest.raises(precast.Error, match="htp"):
        precast.load(program, qnn_driver="htp")


def test_saving_spares_other_weights_and_keeps_permissions(subtract):
    Path("yolo.weights").write_text("darknet's")
    with pytest.raises(FileExistsError):
        subtract.save("yolo.precast")
    subtract.save("own.precast")
    files = [Path("own.precast"), Path("own.weights")]
    for path in files:
        path.chmod(0o600)
    subtract.save("own.precast")
    assert [path.stat().st_mode & 0o777 for path in files] == [0o600] * 2


def test_floats_are_not_taken_for_a_quantized_input():
    g = graph_of(lambda g: g.linear(g.input(1, 8), 4))
    program = precast.compile(
        g.save(), quantize="w8a8", calibration=g.samples(4), integer_inputs=True
    )
    assert program.inputs[0].is_quantized
    assert program(np.ones((1, 8), np.int64)).shape == (1, 4)
    with pytest.raises(precast.Error, match="found float32"):
        program(np.ones((1, 8), np.float32))


def test_a_saved_program_is_that_of_the_command_line():
    g = graph_of(networks.resnet)
    model, samples = g.save(), g.samples(4)
    program = precast.compile(
        onnx.load(model),
        quantize="w8a8",
        calibration=iter(samples),
        target=["aarch64", "x86-64"],
        without=["headroom", "smoothing"],
        integer_inputs=False,
    )
    program.save("saved.precast")
    flags = [*checks.calibration_flags(samples), "--without", "headroom,smoothing"]
    theirs = checks.compile_for("aarch64,x86-64", model, *flags)
    assert Path("saved.precast").read_bytes() == theirs.read_bytes()
    assert "SQNR" in program.summary
    assert precast.inspect(program)["int8_multiply_share"] == 1
    checks.assert_near(
        {"y": precast.load("saved.precast", threads=2)(**samples[0])},
        {"y": next(iter(checks.expected_outputs(model, samples[:1]).values()))[0]},
        25,
    )


@pytest.mark.parametrize("batch", [1, 3, 12])
def test_a_loaders_batches_and_labels_make_no_difference(batch):
    model = graph_of(lambda g: g.op("MatMul", g.input(2, 8), g.normal(8, 8))).save()
    rows = np.random.default_rng(0).standard_normal((13, 8), np.float32)
    loader = ([rows[first : first + batch], "label"] for first in range(0, 13, batch))
    programs = [
        precast.compile(model, quantize="w8a8", calibration=each)
        for each in (loader, list(rows[:12].reshape(6, 2, 8)))
    ]
    assert programs[0].path.read_bytes() == programs[1].path.read_bytes()
    errors = precast.compare(model, programs[0], rows)
    assert errors["samples"] == 6
    assert errors["outputs"][0]["sqnr_db"] > 30


def test_methods_share_state():
    g = Graph()
    g.output(g.op("Add", g.input(3, name="past"), g.input(3, name="x")), "present")
    reader = graph_of(lambda g: g.op("Neg", g.input(3, name="past")))
    models = {"add": g.save("add.onnx"), "read": reader.save("read.onnx")}
    program = precast.compile(models, state={"past": "present"})
    assert program["add"](X[0]) == ()
    program["add"](X[1])
    np.testing.assert_array_equal(program["read"](), -(X[0] + X[1]))
    assert not precast.load(program)["read"]().any()
    program.reset_state()
    assert not program["read"]().any()
    with pytest.raises(precast.Error, match="there are: add, read"):
        program(X[0])


def test_errors_and_warnings_are_the_compilers():
    model = graph_of(lambda g: g.op("Det", g.input(2, 3, 3, declared_shape=["n", 3, 3]))).save()
    with pytest.raises(precast.Error, match=r'^the model\'s inputs leave "n" open'):
        precast.compile(model)
    with pytest.raises(precast.UsageError, match="did you mean --quantize"):
        precast.compile(model, quantise="w8")
    with pytest.warns(precast.CompileWarning, match="2 static variants"):
        precast.compile(model, dim={"n": range(1, 3)})
    with pytest.raises(TypeError, match="output="):
        precast.compile(model, "out.precast")
    with pytest.raises(precast.Error, match="no samples"):
        precast.compile(model, dim={"n": 2}, quantize="w8", calibration=[])
    with pytest.raises(precast.Error, match=r"absent\.precast"):
        precast.load("absent.precast")


def test_a_path_is_never_a_flag():
    graph_of(networks.resnet).save("-a=b.onnx")
    precast.compile("-a=b.onnx", output="--help", target="aarch64")
    assert precast.inspect("--help")["ops"]["cpu"] > 0


def test_threads_may_share_a_program(subtract):
    inputs = [X * factor for factor in range(200)]
    with ThreadPoolExecutor(4) as pool:
        for x, (result, _) in zip(inputs, pool.map(lambda x: subtract(x, Y), inputs), strict=True):
            np.testing.assert_array_equal(result, x - Y)


def test_python_goes_on_during_a_run():
    """The program reads its input in place until another thread changes it."""
    text = """<ir_version: 10, opset_import: ["": 20]>
    g (float[1] flag, int64 limit) => (int64 trips) {
        zero = Constant <value = int64 {0}> ()
        yes = Constant <value = bool {1}> ()
        trips = Loop (limit, yes, zero) <
          body = b (int64 i, bool go, int64 last) => (bool on, int64 now) {
            step = Cast <to = 1> (i)
            gone = Less (step, flag)
            on = Squeeze (gone)
            now = Identity (i)
        }>
    }"""
    program, flag, limit = precast.compile(onnx.parser.parse_model(text)), np.float32([1e30]), 10**8
    threading.Timer(0.1, flag.fill, [0]).start()
    assert 0 < program(flag, limit) < limit - 1


def test_ctrl_c_stops_a_compile():
    model = graph_of(networks.resnet).save()
    # The compiler waits for ever on this, and opening its other end shows that it has begun to.
    os.mkfifo("encodings.json")
    script = f"import precast; precast.compile('{model}', output='out', encodings='encodings.json')"
    environment = {**os.environ, "PYTHONPATH": str(Path(precast.__file__).parents[1])}
    process = subprocess.Popen(
        [sys.executable, "-c", script],
        env=environment,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with Path("encodings.json").open("wb", buffering=0) as pipe:
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        with pytest.raises(BrokenPipeError):
            pipe.write(b"{")
    assert sorted(map(str, Path().iterdir())) == ["encodings.json", "model.onnx"]


def test_progress_shows_only_on_a_terminal():
    script = f"import precast; precast.compile('{graph_of(networks.mobilenet).save()}')"
    command = [sys.executable, "-c", script]
    environment = {"PYTHONPATH": str(Path(precast.__file__).parents[1])}
    assert subprocess.run(command, env=environment, capture_output=True, check=True).stderr == b""
    reader, terminal = os.openpty()
    subprocess.run(command, env=environment, stderr=terminal, check=True)
    assert b"generating code" in os.read(reader, 4096)


def test_mistyped_names_get_suggestions(subtract):
    with pytest.raises(precast.UsageError, match="did you mean threads"):
        precast.load(subtract, thread=2)
    with pytest.raises(precast.Error, match="did you mean forward"):
        subtract["foward"]


def rows_of_8(batch):
    return graph_of(lambda g: g.linear(g.input(2, 8, declared_shape=[batch, 8]), 8)).save()


ROWS = np.random.default_rng(0).standard_normal((12, 8), np.float32)


@pytest.mark.parametrize(
    ("dim", "items"),
    [(2, list(ROWS)), ([2, 4], np.split(ROWS, 4)), (range(2, 5), np.split(ROWS, 2))],
)
def test_rows_are_joined_into_batches_that_the_model_takes(dim, items):
    program = precast.compile(rows_of_8("n"), dim={"n": dim}, quantize="w8a8", calibration=items)
    assert "over 4 calibration" in program.summary


def test_methods_with_other_names():
    model, batches = rows_of_8(2), np.split(ROWS, 6)
    one = precast.compile({"enc": model}, quantize="w8a8", calibration={"enc": batches})
    assert precast.compare(model, one, batches)["method"] == "enc"
    two = precast.compile({"enc": model, "dec": model})
    assert ("dec" in two, "forward" in two) == (True, False)
    errors = [precast.compare(model, two, batches, method=name) for name in two]
    precast.report(two, "report.html", profile=True, comparison=errors)
    page = Path("report.html").read_text()
    assert (page.count('"output_errors":'), page.count('"ms":')) == (2, 2)


def test_a_program_is_not_taken_for_the_one_that_replaced_it():
    first = precast.compile(rows_of_8(2), output="p.precast")
    precast.compile(graph_of(difference).save(), dim={"n": 1}, output="p.precast")
    for use in (lambda: first(ROWS[:2]), lambda: first.save("q.precast")):
        with pytest.raises(precast.Error, match="replaced"):
            use()


def test_options_are_checked_before_samples_are_taken():
    items = iter(np.split(ROWS, 6))
    with pytest.raises(precast.UsageError, match="did you mean --quantize"):
        precast.compile(rows_of_8(2), quantise="w8a8", calibration=items)
    assert len(list(items)) == 6
    with pytest.raises(precast.Error, match=r"^sample 1: .*NaN"):
        precast.compile(rows_of_8(2), quantize="w8a8", calibration=[ROWS[:2], ROWS[:2] * np.nan])
