"""The fuzzers of test/fuzz, and how each takes the files that tests leave."""

import re
import struct
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from devkit import checkout, tensors, tvm_files

CASES = checkout.ROOT / "test" / "fuzz" / "cases"
FROZEN = checkout.ROOT / "test" / "compatibility" / "v1"

# As kSeparator in Fuzz.h.
_join = b"\n--next-file--\n".join


@dataclass(frozen=True)
class Target:
    suffixes: tuple[str, ...]
    # The inputs that a file gives.
    convert: Callable[[Path], Iterator[bytes]]
    max_bytes: int = 16 << 10


def _whole(path: Path) -> Iterator[bytes]:
    yield path.read_bytes()


def _with(suffix: str) -> Callable[[Path], Iterator[bytes]]:
    def convert(path: Path) -> Iterator[bytes]:
        files = [path, path.with_suffix(suffix)]
        yield _join(each.read_bytes() for each in files if each.exists())

    return convert


def _program_of_data(path: Path) -> Iterator[bytes]:
    return (each for each in _with(".weights")(path) if b"PCPU" not in each)


def _qnn_blobs(path: Path) -> Iterator[bytes]:
    """A blob's identifier follows its first four bytes, and its length comes before those."""
    program = path.read_bytes()
    for found in re.finditer(b"(?s)(....)....PQNN", program):
        (length,) = struct.unpack("<I", found[1])
        yield program[found.end(1) :][:length]


def _as_tvm(path: Path) -> Iterator[bytes]:
    arrays = tensors.load(path)
    yield tvm_files.encode_params(arrays)
    yield from map(tvm_files.encode_tensor, arrays.values())


def _archive(path: Path) -> Iterator[bytes]:
    yield path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if "sample_inputs" not in name]
        yield _join(part for name in names for part in (name.encode(), archive.read(name)))


def _sample_or_list(path: Path) -> Iterator[bytes]:
    yield path.read_bytes()
    if path.name.endswith(".inputs.npz"):
        first, *_ = tensors.load(path).values()
        lines = b'# list\r\nx:=a.raw trips:=b.npy\n"a.raw" # one\nb.npy a.raw\n'
        with zipfile.ZipFile(path) as archive:
            array = archive.read(archive.namelist()[-1])
        yield from (_join([line, first[0].tobytes(), array]) for line in lines.splitlines(True))


TARGETS = {
    "program": Target((".precast",), _program_of_data, 32 << 10),
    "qnn": Target((".precast",), _qnn_blobs),
    "numpy": Target((".npy", ".npz"), _whole, 2 << 10),
    "tvm": Target((".npz",), _as_tvm, 1 << 10),
    "onnx": Target((".onnx",), _whole, 8 << 10),
    "pt2": Target((".pt2",), _archive, 64 << 10),
    "encodings": Target((".json", ".encodings"), _with(".npz")),
    "samples": Target((".txt", ".npy", ".npz", ".jpg", ".png"), _sample_or_list, 4 << 10),
    "report": Target((".precast",), _with(".weights"), 32 << 10),
}
