"""WASI for going back: one kind notes what it answers, and one repeats that with no effect."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Final, NamedTuple

import wasmtime
from wasmtime._exportable import AsExtern

from wat_lsp.run import binding
from wat_lsp.run.records import Request, Write, discard
from wat_lsp.run.wasi import VECTOR, WORD, Wasi
from wat_lsp.wasm.module import Memory
from wat_lsp.wasm.wasi import MEMORY_EXPORT

# What a function writes: the argument that points to it, and its size.
_RESULTS: Final = {
    "clock_res_get": (1, 8), "clock_time_get": (2, 8), "fd_fdstat_get": (1, 24),
    "fd_filestat_get": (1, 64), "fd_pread": (4, 4), "fd_prestat_get": (1, 8), "fd_pwrite": (4, 4),
    "fd_read": (3, 4), "fd_readdir": (4, 4), "fd_seek": (3, 8), "fd_tell": (1, 8),
    "fd_write": (3, 4), "path_filestat_get": (4, 64), "path_open": (8, 4),
    "path_readlink": (5, 4), "poll_oneoff": (3, 4),
}  # fmt: skip
# The arguments that point to a buffer and count its items, and an item's size.
_BUFFERS: Final = {
    "fd_prestat_dir_name": (1, 2, 1), "fd_readdir": (1, 2, 1), "path_readlink": (3, 4, 1),
    "poll_oneoff": (1, 2, 32), "random_get": (0, 1, 1),
}  # fmt: skip
_SCATTERING: Final = ("fd_read", "fd_pread")
_MEASURING: Final = ("args_sizes_get", "environ_sizes_get")  # each argument points to a word
_NUL: Final = re.compile(b"\0")


class Answer(NamedTuple):
    """What one call of WASI returned, and what it wrote at which address."""

    errno: int
    writes: tuple[tuple[int, bytes], ...]


class _Intercepted(Wasi, ABC):
    """WASI whose calls go to `_answer`. `observer` gets each answer, with the caller's memory."""

    observer: Callable[[AsExtern, Answer], None] | None = None

    def function(self, name: str, memory: Memory | None) -> AsExtern:
        if name == "proc_exit" or memory is None:  # without a memory, it can do nothing
            return super().function(name, memory)

        def call(caller: wasmtime.Caller, arguments: Sequence[int]) -> int:
            item = caller[MEMORY_EXPORT]
            answer = self._answer(name, memory, item, arguments)
            if self.observer:
                self.observer(item, answer)
            return answer.errno

        return self._calls(name).define(call)

    @abstractmethod
    def _answer(
        self, name: str, memory: Memory, item: AsExtern, arguments: Sequence[int]
    ) -> Answer:
        """Makes a call. `item` is the instance of the caller's memory."""


class Recorder(_Intercepted):
    """Real WASI, which appends each answer to a list."""

    def __init__(
        self, store: wasmtime.Store, request: Request, write: Write | None, answers: list[Answer]
    ) -> None:
        super().__init__(store, request, write)
        self._answers = answers
        self._string_counts = {"args_get": len(request.args) + 1, "environ_get": len(request.env)}
        self._relays: dict[tuple[str, Memory], wasmtime.Func] = {}

    def _answer(
        self, name: str, memory: Memory, item: AsExtern, arguments: Sequence[int]
    ) -> Answer:
        if (name, memory) not in self._relays:
            self._relays[name, memory] = self.relay(name, memory, item)
        content = binding.memory_bytes(self._store, item)  # WASI never grows it
        if name == "fd_write" and self._print(content, *arguments):  # sooner than by the relay
            errno, vectors = 0, []
        else:
            vectors = _vectors(content, *arguments[1:3]) if name in _SCATTERING else []
            errno = self._calls(name).call(self._relays[name, memory], arguments)
        if name in self._string_counts:
            regions = _strings(content, self._string_counts[name], *arguments)
        else:
            regions = _written(name, arguments, content, vectors)
        writes = [] if errno else [(at, bytes(content[at : at + size])) for at, size in regions]
        self._answers.append(Answer(errno, tuple(writes)))
        return self._answers[-1]


class Replayer(_Intercepted):
    """WASI that gives recorded answers. It must be left before it needs one more."""

    def __init__(self, store: wasmtime.Store, request: Request, answers: list[Answer]) -> None:
        super().__init__(store, replace(request, dirs=()), discard)
        self._answers = iter(answers)

    def _answer(
        self, name: str, memory: Memory, item: AsExtern, arguments: Sequence[int]
    ) -> Answer:
        answer = next(self._answers)
        content = binding.memory_bytes(self._store, item)
        for start, written in answer.writes:
            content[start : start + len(written)] = written
        return answer


def _vectors(memory: memoryview, start: int, count: int) -> list[tuple[int, int]]:
    table = memory[start : start + count * VECTOR.size]
    return [] if len(table) % VECTOR.size else list(VECTOR.iter_unpack(table))


def _strings(memory: memoryview, count: int, table: int, first: int) -> Iterator[tuple[int, int]]:
    """Yields the regions of a table of pointers, and of the strings that it points to."""
    if count:
        yield table, count * WORD.size
        end = _NUL.search(memory, WORD.unpack_from(memory, table + (count - 1) * WORD.size)[0])
        yield first, (end.end() if end else len(memory)) - first


def _written(
    name: str, arguments: Sequence[int], memory: memoryview, vectors: list[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """Yields the start and the size of each region that a successful call has written."""
    if name in _MEASURING:
        yield from ((pointer, WORD.size) for pointer in arguments)
    left = None  # of a read, how many items it has given
    if name in _RESULTS:
        pointer, size = _RESULTS[name]
        result = arguments[pointer]
        left = int.from_bytes(memory[result : result + size], "little")
        for start, room in vectors:
            yield start, min(room, left)
            left -= min(room, left)
        yield result, size
    if name in _BUFFERS:
        pointer, count, size = _BUFFERS[name]
        yield (
            arguments[pointer],
            min(arguments[count], len(memory) if left is None else left) * size,
        )
