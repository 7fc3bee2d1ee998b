"""Each form of sample gives the values that NumPy wrote."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest

from checks import compare, compile_for
from devkit import binaries
from graphs import Graph
from meter import ROWS, Meter, write_each

PIXELS = np.random.default_rng(1).integers(0, 256, (4, 5, 3), np.uint8)


@pytest.fixture
def meter():
    return Meter(x=ROWS[:1] + 1)


def write_raw(path, values):
    values.tofile(path)


def write_png(path, pixels):
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = struct.pack(">IIBBBBB", pixels.shape[1], pixels.shape[0], 8, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    chunks = chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    Path(path).write_bytes(b"\x89PNG\r\n\x1a\n" + chunks)


def test_folders(meter):
    write_each(".npy", np.save, folder="plain")
    Path("plain/._0.npy").write_text("left by macOS")
    Path("plain/labels.txt").write_text("not a sample")
    write_each(".npz", lambda path, row: np.savez(path, x=row[None]), folder="keyed")
    write_each(".npy", np.save, ROWS.astype(np.float64), "wide")
    write_each(".raw", write_raw, folder="raw")
    write_each(".npy", np.save, ROWS[:2], "classes/cat")
    write_each(".npy", np.save, ROWS[2:], "classes/dog")
    for folder in ("plain", "keyed", "wide", "raw", "classes"):
        meter.assert_reads(folder, x=ROWS)


@pytest.mark.parametrize("seed", range(4))
def test_stacks(seed):
    random = np.random.default_rng(seed)
    batch, count = 1 + seed % 2, random.integers(2, 7)
    stack = random.standard_normal((count, batch, *random.integers(1, 40, seed)), np.float32)
    meter = Meter(x=stack[0] + 1)
    joined = np.concatenate(stack)
    for values in (stack, joined, np.asfortranarray(joined), joined.astype(">f8")):
        np.save("stack.npy", values)
        np.savez("stack.npz", x=values)
        np.savez_compressed("packed.npz", x=values)
        for path in ("stack.npy", "stack.npz", "packed.npz"):
            meter.assert_reads(path, x=stack)


def test_one_sample(meter):
    for values in (ROWS[0], ROWS[:1]):
        np.save("one.npy", values)
        meter.assert_reads("one.npy", x=ROWS[:1])


def test_tokens():
    ids = np.arange(12).reshape(3, 4)
    meter = Meter(ids=ids[:1] + 7, mask=np.array([[True, True, False, True]]))
    np.savez("good.npz", mask=ids % 2, ids=ids.astype(np.int32))
    meter.assert_reads("good.npz", ids=ids, mask=ids % 2)
    np.savez("uneven.npz", ids=ids, mask=ids[:2] % 2)
    meter.assert_refuses("uneven.npz", mentions=["uneven.npz", "holds 3", "holds 2"])
    np.savez("lossy.npz", ids=ids + 0.5, mask=ids % 2)
    meter.assert_refuses("lossy.npz", mentions=["lossy.npz[0]", "ids", "int64"])
    np.savez("short.npz", ids=ids)
    meter.assert_refuses("short.npz", mentions=["short.npz", "mask"])
    np.save("nameless.npy", ids)
    meter.assert_refuses("nameless.npy", mentions=["nameless.npy", "keyed by input name"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_input_list(encoding):
    ids = np.arange(-4, 20).reshape(6, 4)
    meter = Meter(**{"in/put": ROWS[:1] + 1, "ids": ids[:1].astype(np.int32)})
    write_each(".raw", write_raw, folder="set/x")
    write_each(".raw", write_raw, ids.astype(np.int32), "set/own type")
    write_each(".raw", write_raw, ids.astype(np.float32), "set/floats")
    lines = [
        "#layer",
        "%tensor",
        "x/0.raw floats/0.raw",
        "",
        "ids:=floats/1.raw  in/put:=x/1.raw ",
        "in_put:=set/x/2.raw\tids:=set/floats/2.raw",
        'x/3.raw "own type/3.raw"',
        r"x\4.raw floats\4.raw",
        f"{Path('set/x/5.raw').resolve()} floats/5.raw",
    ]
    Path("set/list.txt").write_bytes("\r\n".join(lines).encode(encoding))
    meter.assert_reads("set/list.txt", **{"in/put": ROWS, "ids": ids})


def test_raw_files_with_channels_last(meter):
    folder = write_each(".raw", write_raw, ROWS.transpose(0, 2, 3, 1))
    meter.assert_reads(folder, "--raw-channels-last", x=ROWS)


def test_bad_input_lists(meter):
    write_raw("good.raw", ROWS[0])
    write_raw("short.raw", ROWS[0, :2])
    for line, mentions in {
        "short.raw": ["short.raw", "240 bytes, found 160"],
        "absent.raw": ["absent.raw"],
        "y:=good.raw": ['"y"', '"x"'],
        "good.raw good.raw": ["expected 1"],
        "x:=good.raw x:=good.raw": ["twice"],
    }.items():
        Path("list.txt").write_text(f"good.raw\n{line}\n")
        meter.assert_refuses("list.txt", mentions=["list.txt:2", *mentions])


def test_bad_arrays_are_named(meter):
    with_nan, too_large = ROWS.copy(), ROWS.astype(np.float64)
    with_nan[4, 0, 1, 2], too_large[2, 0, 0, 0] = np.nan, 1e300
    for values, mentions in [
        (with_nan, ["bad.npy[4]", "NaN"]),
        (too_large, ["bad.npy[2]", "cannot hold"]),
        (ROWS.transpose(0, 2, 3, 1), ["bad.npy", "[1, 3, 4, 5]", "[6, 4, 5, 3]"]),
        (np.ones_like(ROWS, np.uint8), ["bad.npy", "uint8"]),
        (ROWS[:0], ["bad.npy", "no samples"]),
    ]:
        np.save("bad.npy", values)
        meter.assert_refuses("bad.npy", mentions=mentions)


def test_damaged_stacks(meter):
    np.savez("stack.npz", x=ROWS)
    np.save("stack.npy", ROWS)
    archive = bytearray(Path("stack.npz").read_bytes())
    archive[800] ^= 1
    Path("flipped.npz").write_bytes(archive)
    Path("cut.npz").write_bytes(archive[:900])
    Path("cut.npy").write_bytes(Path("stack.npy").read_bytes()[:-4])
    for path in ("flipped.npz", "cut.npz", "cut.npy", "model.onnx"):
        meter.assert_refuses(path, mentions=[path])


def test_minus_infinity_is_no_error():
    mask = np.array([[1, 2, -np.inf]], np.float32)
    np.save("mask.npy", mask * 2)
    (output,) = compare(*Meter(x=mask).files, "mask.npy")["outputs"]
    assert output["sqnr_db"] == pytest.approx(0)


def test_colours_and_layouts():
    write_png("picture.png", PIXELS)
    mean, deviation = np.array([0.4, 0.5, 0.6]), np.array([0.2, 0.3, 0.4])
    normalized = ((PIXELS / 255 - mean) / deviation).transpose(2, 0, 1)
    flags = ["--image-mean", "0.4,0.5,0.6", "--image-std", "0.2,0.3,0.4"]
    Meter(x=ROWS[:1]).assert_reads("picture.png", *flags, x=normalized)
    flags = ["--image-bgr", "--image-range", 255, "--image-mean", "100,110,120"]
    shifted = PIXELS[..., ::-1] - np.array([100, 110, 120])
    Meter(x=np.float32(shifted[None] + 1)).assert_reads("picture.png", *flags, x=shifted)
    Meter(x=PIXELS[None] ^ 1).assert_reads("picture.png", x=PIXELS)


def test_crop_and_letterbox():
    write_png("picture.png", PIXELS)
    cropped, boxed = PIXELS[:, 1:4], np.pad(PIXELS, [(1, 2), (0, 0), (0, 0)], constant_values=9)
    Meter(x=cropped[None] ^ 1).assert_reads("picture.png", "--image-crop", x=cropped)
    flags = ["--image-letterbox", "--image-padding", 9]
    Meter(x=boxed[None] ^ 1).assert_reads("picture.png", *flags, x=boxed)


def test_pictures_fill_batches():
    pictures = np.stack([PIXELS, PIXELS // 2, PIXELS // 3])
    folder = write_each(".PNG", write_png, pictures)
    Meter(x=pictures[:2] ^ 1).assert_reads(folder, x=pictures[[0, 1, 2, 0]])


def test_bad_pictures(meter):
    folder = write_each(".png", write_png, [PIXELS])
    meter.assert_refuses(folder, "--image-resize", 4, mentions=["too small"])
    meter.assert_refuses(folder, "--image-mean", "1,2", mentions=["3 channel"])
    Path("samples/cut.png").write_bytes(Path("samples/0.png").read_bytes()[:60])
    meter.assert_refuses(folder, mentions=["cut.png", "damaged"])
    Path("samples/cut.png").unlink()
    np.save("samples/array.npy", ROWS[0])
    meter.assert_refuses(folder, mentions=["different kinds"])
    meter.assert_refuses("samples/array.npy", "--image-bgr", mentions=["--image"])


def test_calibration_is_the_same_from_any_form():
    g = Graph()
    model = g.output(g.same_conv(g.input(1, 3, 4, 5), 4)).save()
    np.save("stack.npy", ROWS)
    programs = {
        compile_for("portable", model, *binaries.int8_flags(path)).read_bytes()
        for path in ("stack.npy", write_each(".raw", write_raw))
    }
    assert len(programs) == 1
