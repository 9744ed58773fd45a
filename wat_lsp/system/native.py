"""Memory that a native library owns."""

import ctypes
from typing import Any


def native_bytes(pointer: Any, size: int) -> memoryview:
    """Returns a view of the memory at a ctypes pointer.

    It can be written, and is valid only while the memory is.
    """
    if not size:
        return memoryview(bytearray())
    array = (ctypes.c_ubyte * size).from_address(ctypes.addressof(pointer.contents))
    return memoryview(array).cast("B")


def native_address(pointer: Any) -> int:
    return ctypes.cast(pointer, ctypes.c_void_p).value or 0


def no_finalizer() -> Any:
    """Returns a null pointer to a function that takes a pointer."""
    return ctypes.CFUNCTYPE(None, ctypes.c_void_p)(0)


def null_pointer(target: Any) -> Any:
    """Returns a pointer to a ctypes type, for a native function to set."""
    return ctypes.POINTER(target)()
