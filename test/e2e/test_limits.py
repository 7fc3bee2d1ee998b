"""Past a limit of docs/security.md comes a refusal that names it, with little memory and time."""

import struct
import zipfile
import zlib
from pathlib import Path

import numpy as np
import onnx
import onnx.parser
import pytest

import checks
import precast
from archives import Archive
from devkit import binaries, tensors
from graphs import Graph, graph_of

CAPS = ["prlimit", f"--as={3 << 30}", "--cpu=60"]


def save(text):
    onnx.save(onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 20]>' + text), "m.onnx")
    return Path("m.onnx")


def assert_compile_refused(model, *flags, mentions):
    command = [*CAPS, binaries.PRECAST, "compile", model, "-o", "out.precast", *flags]
    checks.assert_refused(*command, mentions=mentions)


def assert_run_refused(*arguments, mentions):
    checks.assert_refused(*CAPS, binaries.PRECAST_RUN, *arguments, mentions=mentions)


def relu(*shape):
    return graph_of(lambda g: g.op("Relu", g.input(*shape))).save()


def field(number, contents):
    """Of a protobuf, which need not be one that Python's library would write."""
    length, digits = len(contents), []
    while length > 127:
        length, digits = length >> 7, [*digits, length & 127 | 128]
    return bytes([number << 3 | 2, *digits, length]) + contents


def test_rank():
    checks.compile_for("portable", relu(*[1] * 8))
    assert_compile_refused(relu(*[1] * 9), mentions=["8 axes"])


def test_nodes():
    Path("m.onnx").write_bytes(field(7, field(1, b"") * 20_000_000))
    assert_compile_refused("m.onnx", mentions=["limit of 1000000 nodes"])
    archive = Archive()
    archive.graph["nodes"] = [{}] * 1_000_001
    assert_compile_refused(archive.save(), mentions=["limit of 1000000 nodes"])


def test_nodes_from_functions():
    def function(level):
        op = f"local.f{level - 1}" if level else "Relu"
        header = '<domain: "local", opset_import: ["": 20, "local": 1]>'
        return f"{header} f{level} (x) => (z) {{ y = {op} (x)  z = {op} (y) }}"

    main = "g (float[1] x) => (float[1] y) { y = local.f40 (x) }"
    model = save(main + " ".join(map(function, range(41))))
    assert_compile_refused(model, mentions=["250000 nodes"])


def test_nesting_of_subgraphs():
    graph = b""
    for _ in range(10_000):
        graph = field(1, field(5, field(6, graph)))
    Path("m.onnx").write_bytes(field(7, graph))
    assert_compile_refused("m.onnx", mentions=["limit of 32 nested subgraphs"])


def test_nesting_of_text():
    Path("deep.json").write_text("[" * 1_000_000)
    for flags in (["--encodings"], ["--aimet-encodings"], ["--delegate", "qnn", "--soc"]):
        assert_compile_refused(relu(4), *flags, "deep.json", mentions=["limit of 200"])
    for opening in ("module {", "#a = tuple<" + "tuple<", "#a = ["):
        Path("deep.mlir").write_text(opening + opening.removeprefix("#a = ") * 100_000)
        assert_compile_refused("deep.mlir", mentions=["limit of 200"])


def test_decompressed_size():
    with zipfile.ZipFile("bomb.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", bytes(1000))
        archive.infolist()[0].file_size = 9 << 30
    program = checks.compile_for("portable", relu(4))
    assert_run_refused(program, "--inputs", "bomb.npz", mentions=["bomb.npz", "8589934592"])
    flags = binaries.int8_flags("bomb.npz")
    model = graph_of(lambda g: g.linear(g.input(1, 4), 4)).save()
    assert_compile_refused(model, *flags, mentions=["decompressed size"])


@pytest.mark.parametrize("size", [(17_000, 17_000), (1, 65_536)])
def test_pixels(size):
    header = b"IHDR" + struct.pack(">IIBBBBB", *size, 8, 0, 0, 0, 0)
    chunks = [header, b"IDAT" + zlib.compress(bytes(100)), b"IEND"]
    Path("vast.png").write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + b"".join(
            struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks
        )
    )
    model = graph_of(lambda g: g.conv(g.input(1, 3, 4, 4), 4)).save()
    assert_compile_refused(model, *binaries.int8_flags("vast.png"), mentions=["268435456"])


@pytest.mark.parametrize("target", ["host", "portable"])
@pytest.mark.parametrize(
    "vast",
    [
        "ConstantOfShape <value = float[1] {2}> (shape)",
        "Expand (pair, shape)",
        "Tile (pair, shape)",
    ],
)
def test_folded_constant(vast, target):
    model = save(f"""g (int64[1] at) => (y) <int64[3] shape = {{50000, 50000, 2}},
        float[1, 1, 2] pair = {{1, 2}}> {{ vast = {vast}  y = GatherND (vast, at) }}""")
    assert_compile_refused(model, "--target", target, mentions=["folded constant", "2147483648"])


def test_arena():
    model = save("""g (float[100000, 1] x, float[1, 100000] y) => (float[1, 1] z) {
        all = Add (x, y)  waves = Sin (all)  z = ReduceMax (waves) }""")
    assert_compile_refused(model, mentions=["--max-ram", "arena"])
    program = checks.compile_for("host", model, "--max-ram", "1000GB")
    assert_run_refused(program, "--max-ram", "1GiB", mentions=["arena", "1073741824"])
    with pytest.raises(precast.Error, match="the limit is 1000"):
        precast.load(program, max_ram_bytes=1000)


def test_more_than_the_machine_has():
    program = checks.compile_for("portable", relu(1 << 39), "--max-ram", "9000GB")
    assert_run_refused(program, mentions=["this machine has"])


def test_loop_trips():
    model = save("""g (float[1] x, int64 n) => (float[1] y) <bool go = {1}> {
        y = Loop (n, go, x) <body = b (int64 i, bool on, float[1] last)
            => (bool still, float[1] next) { still = Identity (on)  next = Neg (last) }> }""")
    program, x = checks.compile_for("host", model), np.ones(1, np.float32)
    command = [program, "--inputs", tensors.save(Path("in.npz"), {"x": x, "n": np.array(2**62)})]
    assert_run_refused(*command, mentions=["limit of 16777216 loop trips"])
    assert_run_refused(*command, "--max-loop-trips", 5, mentions=["limit of 5 loop trips"])
    limited = precast.load(program, max_loop_trips=5)
    assert limited(x, np.array(5)) == -1
    with pytest.raises(precast.Error, match="loop trips"):
        limited(x, np.array(6))


INDEXED = {
    "Gather": "y = Gather (x, at)",
    "table": "y = Gather (table, at)",
    "GatherElements": "flat = Reshape (x, all)  y = GatherElements (flat, at)",
    "GatherND": "y = GatherND (x, at)",
    "ScatterND": "row = Gather (x, zero)  y = ScatterND (x, at, row)",
    "ScatterElements": "flat = Reshape (x, all)  y = ScatterElements (flat, at, one)",
}


@pytest.mark.parametrize("target", ["host", "portable"])
@pytest.mark.parametrize("name", INDEXED)
def test_index_out_of_range(name, target):
    model = save(f"""g (float[4, 2] input, int64[1] at) => (result) <int64[1] all = {{-1}},
        int64 zero = {{0}}, float[1] one = {{1}}, float[4] table = {{1, 2, 3, 4}}> {{
        x = Relu (input)  {INDEXED[name]}  result = Exp (y) }}""")
    program, x = precast.compile(model, target=target), np.ones((4, 2), np.float32)
    for index in (8, -9, 2**32, 2**62, -(2**63)):
        with pytest.raises(precast.Error, match="range"):
            program(x, np.array([index]))
    assert np.isfinite(program(x, np.array([-4]))).all()


def save_with_external_data(folder, location="data"):
    g = Graph()
    g.output(g.linear(g.input(1, 64), 64))
    Path(folder).mkdir(parents=True)
    return g.save(f"{folder}/model.onnx", save_as_external_data=True, location=location)


def move_and_link(path, target):
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    Path(path).symlink_to(Path(path).rename(target).absolute())


def test_a_link_cannot_lead_out_of_the_models_folder():
    model = save_with_external_data("model")
    move_and_link("model/data", "model-private/secret")
    assert_compile_refused(model, mentions=["not inside", "secret"])


@pytest.mark.parametrize("blobs", ["hub/models--a--b/blobs", "hub/blobs/1f"])
def test_the_links_of_a_hugging_face_cache_are_followed(blobs):
    model = save_with_external_data("hub/models--a--b/snapshots/0123/onnx")
    expected = checks.compile_for("portable", model).read_bytes()
    move_and_link(model, "hub/models--a--b/blobs/aaaa")
    move_and_link(model.with_name("data"), f"{blobs}/bbbb")
    assert checks.compile_for("portable", model).read_bytes() == expected
    move_and_link(f"{blobs}/bbbb", "hub/token")
    assert_compile_refused(model, mentions=["not inside"])


def test_an_archive_cannot_name_a_file_outside_it():
    archive = Archive()
    archive.output(archive.weight("w", [1, 2], [2], [1]))
    Path("secret").write_bytes(archive.storages.pop("w"))
    for name in ("../../../secret", str(Path("secret").absolute())):
        archive.weights["w"]["path_name"] = name
        assert_compile_refused(archive.save(), mentions=["the archive has no"])
