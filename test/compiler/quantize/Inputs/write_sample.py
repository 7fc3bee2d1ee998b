"""write_sample.py FILE NAME VALUE...: an .npz of one float32 vector, without NumPy."""

import struct
import sys
import zipfile

path, name, *values = sys.argv[1:]
header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({len(values)},)}}\n".encode()
data = struct.pack(f"<{len(values)}f", *map(float, values))
with zipfile.ZipFile(path, "w") as archive:
    preamble = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header))
    archive.writestr(f"{name}.npy", preamble + header + data)
