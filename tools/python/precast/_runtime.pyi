from collections.abc import Callable
from typing import Any, TypeAlias

# Its name, its type, the bounds of each extent of a tensor, and whether it is fixed, and quantized.
_Port: TypeAlias = tuple[str, str, list[tuple[int, int]] | None, bool, bool]

VERSION: str
MAX_THREADS: int
DEFAULT_MAX_LOOP_TRIPS: int

def list_weights_paths(program: bytes, path: bytes, /) -> tuple[bytes, bytes, bytes]: ...

class Session:
    @staticmethod
    def load(
        path: bytes,
        threads: int,
        check_weights_hash: bool,
        allow_machine_code: bool,
        qnn_driver: str | None,
        max_loop_trips: int,
        max_ram_bytes: int,
    ) -> Session: ...
    def describe_methods(self) -> list[tuple[str, list[_Port], list[_Port]]]: ...
    def run(
        self, method: int, inputs: tuple[Any, ...], convert: Callable[[int, Any], Any]
    ) -> list[Any]: ...
    def reset_state(self) -> None: ...
