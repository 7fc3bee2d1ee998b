"""Places in the source tree."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
REQUIREMENTS = ROOT / "tools" / "scripts" / "requirements"

# The variable points the tests and the benchmark at another build, such as a sanitized one.
BINARIES = Path(os.environ.get("PRECAST_BIN_DIR") or BUILD / "bin").resolve()
