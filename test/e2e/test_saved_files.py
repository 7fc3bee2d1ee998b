"""Files as people save them give the clean file's result, or a message that names the cause."""

import gzip
import json
import pickle
import shutil
import struct
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps

import checks
from checks import assert_refused, assert_same_bits
from devkit import binaries, tensors
from graphs import Graph, graph_of
from meter import ROWS, Meter, write_each

X = np.random.default_rng(0).standard_normal((3, 4), np.float32)
IDS = np.array([[2, 0], [1, 1]])
NAMES = ["entrée/x 1", "ids:0"]
LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"4d" * 32 + b"\nsize 12345\n"


@pytest.fixture
def lookup():
    g = Graph()
    x, ids = g.input(3, 4, name=NAMES[0]), g.input(2, 2, name=NAMES[1], dtype=np.int64)
    return checks.compile_for("portable", g.output(g.op("Gather", x, ids), "sortie/é y").save())


def run(program, inputs):
    result = checks.invoke(binaries.PRECAST_RUN, program, "--inputs", inputs, "--outputs", "o.npz")
    assert result.returncode == 0, result.stderr
    return tensors.load(Path("o.npz"))


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
@pytest.mark.parametrize("is_named", [True, False])
def test_arrays(save, is_named, lookup):
    for arrays in [
        (X, IDS),
        (np.asfortranarray(X), np.asfortranarray(IDS)),
        (X.astype(">f4"), IDS.astype(">i8")),
        (X.astype(np.float64), IDS.astype(np.int32)),
        (np.asfortranarray(X, ">f8"), IDS.astype(np.uint8)),
    ]:
        if is_named:
            save("in.npz", **dict(zip(NAMES, arrays, strict=True)))
        else:
            save("in.npz", *arrays)
        assert_same_bits(run(lookup, "in.npz"), {"sortie/é y": X[IDS]})


@pytest.mark.parametrize(
    ("arrays", "mentions"),
    [
        ([X * np.float64(1e300), IDS], [NAMES[0], "cannot hold"]),
        ([X, IDS + 0.5], [NAMES[1], "cannot hold"]),
        ([X, IDS.astype(np.uint64) + 2**63], [NAMES[1], "cannot hold"]),
        ([X, IDS + 2.0**63], [NAMES[1], "cannot hold"]),
        ([X], [NAMES[1], "missing"]),
        ([X, IDS, IDS], ["arr_2"]),
    ],
)
def test_arrays_that_do_not_fit(arrays, mentions, lookup):
    np.savez("in.npz", *arrays)
    assert_refused(binaries.PRECAST_RUN, lookup, "--inputs", "in.npz", mentions=mentions)


def test_a_lone_array_serves_only_one_input(lookup):
    np.save("x.npy", X.astype(np.float64))
    assert_refused(binaries.PRECAST_RUN, lookup, "--inputs", "x.npy", mentions=["model has 2"])
    program = checks.compile_for("host", graph_of(lambda g: g.op("Neg", g.input(3, 4))).save())
    assert_same_bits(run(program, "x.npy"), {"Neg0:0": -X})


def test_an_archive_that_macos_made(lookup):
    with zipfile.ZipFile("in.npz", "w") as archive:
        for name, array in zip(NAMES, (X, IDS), strict=True):
            with archive.open(f"{name}.NPY", "w") as entry:
                np.save(entry, array)
            archive.writestr(f"__MACOSX/._{name}.NPY", b"attributes")
        archive.writestr(".DS_Store", b"icons")
    assert_same_bits(run(lookup, "in.npz"), {"sortie/é y": X[IDS]})


def test_paths_with_blanks_accents_and_capitals():
    g = graph_of(lambda g: g.linear(g.input(3, 4), 64))
    expected = binaries.run(checks.compile_for("host", g.save()), {"x": X})
    folder = Path("mes modèles")
    folder.mkdir()
    model = shutil.copy("model.onnx", folder / "MODÈLE 1.ONNX")
    program = binaries.compile_model(model, folder / "MODÈLE 1.PRECAST")
    assert (folder / "MODÈLE 1.weights").exists()
    with (folder / "X.NPY").open("wb") as file:
        np.save(file, X)
    checks.invoke(binaries.PRECAST_RUN, program, "--inputs", file.name, "--outputs", "Y.NPY")
    np.testing.assert_array_equal(np.load("Y.NPY"), *expected.values())


def test_unnamed_samples():
    meter = Meter(x=ROWS[:1] + 1)
    meter.assert_reads(write_each(".npz", np.savez), x=ROWS)
    np.savez_compressed("stack.npz", ROWS)
    meter.assert_reads("stack.npz", x=ROWS)


def test_stray_files_among_samples():
    meter = Meter(x=ROWS[:1] + 1)
    folder = Path(write_each(".npz", lambda path, row: np.savez(path, x=row), ROWS[:5]))
    np.save(folder / "5.npy", ROWS[5])
    np.save(folder / "labels.npy", np.arange(6))
    Image.new("RGB", (5, 4)).save(folder / "preview.png")
    for name in ("README.md", "Thumbs.db", ".DS_Store", "._0.npz", "0.npz~"):
        (folder / name).write_text("not a sample")
    (folder / "old").mkdir()
    meter.assert_reads(folder, x=ROWS)
    model = graph_of(lambda g: g.conv(g.input(1, 3, 4, 5), 4)).save()
    command = [binaries.PRECAST, "compile", model, "-o", "a.precast", *binaries.int8_flags(folder)]
    assert checks.invoke(*command).stderr == (
        "warning: ignoring 2 file(s) of another kind than the 6 sample(s), such as "
        "samples/labels.npy\n"
    )


def warnings_about(folder):
    model = graph_of(lambda g: g.conv(g.input(1, 3, 4, 5), 4)).save("conv.onnx")
    command = [binaries.PRECAST, "compile", model, "-o", "a.precast", *binaries.int8_flags(folder)]
    result = checks.invoke(*command)
    assert result.returncode == 0, result.stderr
    return result.stderr


def test_labels_of_the_samples_own_kind():
    folder = write_each(".npy", np.save)
    np.save(f"{folder}/labels.npy", np.arange(6))
    Meter(x=ROWS[:1] + 1).assert_reads(folder, x=ROWS)
    assert "labels.npy" in warnings_about(folder)


def test_labels_saved_with_the_samples():
    folder = write_each(".npz", lambda path, row: np.savez(path, label=3, x=row))
    np.savez("stack.npz", labels=np.arange(4), x=ROWS)
    for path in (folder, "stack.npz"):
        Meter(x=ROWS[:1] + 1).assert_reads(path, x=ROWS)
        assert warnings_about(path).count('name no input, such as "label') == 1


def test_what_may_be_no_label_is_not_left_out():
    meter = Meter(pixels=ROWS[:1] + 1)
    np.savez("mistyped.npz", pixles=ROWS, labels=np.arange(6))
    meter.assert_refuses("mistyped.npz", mentions=["did you mean pixels"])
    np.savez("unnamed.npz", ROWS, ROWS)
    meter.assert_refuses("unnamed.npz", mentions=["arr_1"])


@pytest.mark.parametrize("stray", ["preview.png", "mean.npy"])
def test_a_stray_beside_the_folders_of_classes(stray):
    write_each(".npy", np.save, ROWS[:3], "set/a")
    write_each(".npy", np.save, ROWS[3:], "set/b")
    shutil.copy("set/a/0.npy", f"set/{stray}")
    Meter(x=ROWS[:1] + 1).assert_reads("set", x=ROWS)
    assert stray in warnings_about("set")


def test_a_few_samples_beside_a_folder_of_results():
    Path("samples").mkdir()
    for name, row in zip(("source", "target"), ROWS, strict=False):
        row.tofile(f"samples/{name}.raw")
    write_each(".npy", np.save, ROWS[:, 0], "samples/out")
    Meter(x=ROWS[:1] + 1).assert_reads("samples", x=ROWS[:2])


def test_what_is_left_out_of_a_folder_is_named():
    write_each(".npy", np.save)
    write_each(".npy", np.save, np.tile(ROWS, (2, 1, 1, 1)) * 9, "samples/old")
    Path("samples/cat.webp").write_bytes(b"RIFF")
    Meter(x=ROWS[:1] + 1).assert_reads("samples", x=ROWS)
    message = warnings_about("samples")
    assert "samples/old/0.npy" in message
    assert "cat.webp" in message


def test_numbers_in_names_need_no_leading_zeros():
    write_each(".npy", np.save, np.tile(ROWS, (2, 1, 1, 1)))
    for number in (2, 10):
        np.save(f"samples/{number}.npy", ROWS[0] * np.nan)
    Meter(x=ROWS[:1] + 1).assert_refuses("samples", mentions=["samples/2.npy"])


@pytest.mark.parametrize(
    ("wanted", "found"), [(np.float32, np.int32), (np.int32, np.float32), (np.int64, np.float32)]
)
def test_raw_numbers_of_the_other_kind(wanted, found):
    np.array([0, 3.5, 200.25, 1], found).tofile("x.raw")
    Meter(x=np.ones(4, wanted)).assert_refuses("x.raw", mentions=["x.raw", "looks like"])


def test_lists_that_were_joined():
    write_each(".npy", np.save, ROWS[:2])
    Path("list.txt").write_text("\ufeffsamples/0.npy\n\ufeffsamples/1.npy\n")
    Meter(x=ROWS[:1] + 1).assert_reads("list.txt", x=ROWS[:2])


def test_comments_in_an_input_list():
    write_each(" a.npy", np.save, ROWS[:2], "set #1")
    Path("list.txt").write_text('  # all\nset #1/0 a.npy\n\n"set #1/1 a.npy"  # the last\n')
    Meter(x=ROWS[:1] + 1).assert_reads("list.txt", x=ROWS[:2])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_edited_text(encoding):
    def edit(path, comments):
        lines = Path(path).read_text().splitlines()
        text = "\r\n\r\n".join([comments, lines[0] + " // it's \"mine", *lines[1:], ""])
        Path(path).write_bytes(text.encode(encoding))

    g = graph_of(lambda g: g.op("Relu", g.linear(g.input(1, 8), 8), name="é // # /* ["))
    model, calibration = g.save(), checks.calibration_flags(g.samples(4))
    expected = checks.compile_for("portable", model, *calibration, "--save-encodings", "E.JSON")
    expected = expected.read_bytes()
    edit("E.JSON", "# one\r\n/* two\r\n three */")
    assert checks.compile_for("portable", model, "--encodings", "E.JSON").read_bytes() == expected

    command = [binaries.PRECAST, "compile", model, "-o", "a.precast", "--print-ir-after", "import"]
    Path("MODEL.MLIR").write_text(checks.invoke(*command).stdout)
    expected = checks.compile_for("portable", Path("MODEL.MLIR")).read_bytes()
    edit("MODEL.MLIR", "// " + "(" * 300)
    assert checks.compile_for("portable", Path("MODEL.MLIR")).read_bytes() == expected


@pytest.mark.parametrize("key", ['"scheme"', r'"\u0073cheme" '])
def test_a_key_that_an_edit_repeated(key):
    model = graph_of(lambda g: g.op("Relu", g.linear(g.input(1, 8), 8), name='"}:{')).save()
    checks.compile_for("portable", model, "--quantize", "w8", "--save-encodings", "e.json")
    checks.compile_for("portable", model, "--encodings", "e.json")
    text = Path("e.json").read_text().rstrip().removesuffix("}")
    Path("e.json").write_text(f'{text}, {key}: "w4"}}')
    line = text.count("\n") + 1
    command = [binaries.PRECAST, "compile", model, "-o", "a.precast", "--encodings", "e.json"]
    assert_refused(*command, mentions=["e.json", f"line {line} repeats the key {key.strip()}"])


def assert_reads_as_pillow(path):
    with Image.open(path) as picture:
        expected = np.asarray(ImageOps.exif_transpose(picture).convert("RGB"), np.float32)
    model = Meter(x=expected[None])
    (output,) = checks.compare(*model.files, path, "--image-range", 255)["outputs"]
    # JPEG decoders differ a little.
    assert float(output["sqnr_db"]) > (40 if path.endswith(".jpg") else 120)


@pytest.fixture
def picture():
    return Image.fromarray(np.random.default_rng(0).integers(0, 256, (5, 7, 4), np.uint8))


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA"])
def test_grey_and_alpha(mode, picture):
    (picture.convert("RGB") if mode == "P" else picture).convert(mode).save("picture.png")
    assert_reads_as_pillow("picture.png")


@pytest.mark.parametrize("name", ["picture.jpg", "picture.png"])
@pytest.mark.parametrize("orientation", range(10))
def test_exif_orientation(orientation, name, picture):
    exif = Image.Exif()
    exif.endian = "<>"[orientation % 2]
    exif[0x010F], exif[0x0112] = "camera", orientation
    picture.convert("RGB").save(name, exif=exif, quality=100, subsampling=0)
    assert_reads_as_pillow(name)


def zipped(*names):
    with zipfile.ZipFile("scratch.zip", "w") as archive:
        for name in names:
            archive.writestr(name, b"\x80\x02}.")
    return Path("scratch.zip").read_bytes()


HEADER = json.dumps({"w": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}}).encode()
FOREIGN = {
    "model.onnx": (lambda: LFS, "git lfs pull"),
    "model.pt2": (lambda: LFS, "git lfs pull"),
    "model.pth": (lambda: zipped("model/data.pkl", "model/data/0"), "torch.export.save"),
    "old.pt": (lambda: pickle.dumps(0x1950A86A20F9469CFC6C, 2), "torch.export.save"),
    "model.tflite": (lambda: b"\x1c\0\0\0TFL3" + bytes(100), "convert it to ONNX"),
    "model.safetensors": (lambda: struct.pack("<Q", len(HEADER)) + HEADER + bytes(4), "no graph"),
    "model.gguf": (lambda: b"GGUF\3\0\0\0" + bytes(100), "export the original"),
    "page.onnx": (lambda: b"<!DOCTYPE html>\n<html></html>", "web page"),
    "blank.onnx": (lambda: b"\n\n  <!DOCTYPE html>\n<html></html>", "web page"),
    "model.xml": (lambda: b'<?xml version="1.0"?>\n<net/>', "OpenVINO"),
    "config.json": (lambda: b'{\n  "model_type": "bert"\n}', "JSON"),
    "model.zip": (lambda: zipped("model.onnx"), "unpack"),
    "model.onnx.gz": (lambda: gzip.compress(b"model"), "unpack"),
}


@pytest.mark.parametrize("name", FOREIGN)
def test_what_is_not_a_model(name):
    make, advice = FOREIGN[name]
    Path(name).write_bytes(make())
    assert_refused(binaries.PRECAST, "compile", name, "-o", "a.precast", mentions=[name, advice])


@pytest.mark.parametrize("name", ["data", "host.precast", "host.weights", "x.npy"])
def test_any_file_may_be_a_git_lfs_pointer(name):
    g = graph_of(lambda g: g.linear(g.input(3, 4), 128))
    model = g.save(save_as_external_data=True, location="data")
    program = checks.compile_for("host", model)
    np.save("x.npy", X)
    Path(name).write_bytes(LFS)
    command = [binaries.PRECAST, "compare", model, program, "--inputs", "x.npy"]
    assert_refused(*command, mentions=[name, "git lfs pull"])


def test_a_name_does_not_steer_the_terminal():
    g = Graph()
    program = checks.compile_for(
        "portable", g.output(g.op("Neg", g.input(2)), "a\x1b[31m\nb").save()
    )
    assert checks.invoke(binaries.PRECAST_RUN, program).stdout.startswith("a?[31m?b: float32")
