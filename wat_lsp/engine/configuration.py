"""The one place where Wasmtime's switches are set."""

import functools
from typing import Final

import wasmtime
from wasmtime import _bindings as ffi

# Those that a program may use when it runs, by the names of Wasmtime's switches.
PROPOSALS: Final = (
    "threads", "tail_call", "multi_memory", "memory64", "relaxed_simd", "exceptions", "gc",
    "relaxed_simd_deterministic", "function_references", "wide_arithmetic", "custom_page_sizes",
)  # fmt: skip
# These are on only for components, and for validating. Stack switching is not among them: with it,
# making an engine aborts the process on a platform that lacks it, such as Windows.
_FOR_COMPONENTS: Final = (
    "compact_imports", "component_model", "component_model_map",
    "component_model_implements", "component_model_canonical_names", "component_model_accessors",
    "component_model_async", "component_model_more_async_builtins",
    "component_model_async_stackful",
)  # fmt: skip


@functools.cache
def engine(
    optimize: bool = False,
    interruptible: bool = False,
    canonical_nans: bool = False,
    components: bool = False,
) -> wasmtime.Engine:
    """Returns the engine that compiles and runs modules, or else components."""
    config = _configuration(PROPOSALS + _FOR_COMPONENTS if components else PROPOSALS)
    config.parallel_compilation = optimize
    config.cranelift_opt_level = "speed" if optimize else "none"
    config.cranelift_nan_canonicalization = canonical_nans
    config.epoch_interruption = interruptible
    return wasmtime.Engine(config)


@functools.cache
def validating_engine() -> wasmtime.Engine:
    """Returns an engine with every proposal on that works on all platforms."""
    config = _configuration(PROPOSALS + _FOR_COMPONENTS)
    config.parallel_compilation = False
    return wasmtime.Engine(config)


def _configuration(proposals: tuple[str, ...]) -> wasmtime.Config:
    config = wasmtime.Config()
    config.shared_memory = True
    for proposal in proposals:
        # The Python class has properties for only some of them.
        getattr(ffi, f"wasmtime_config_wasm_{proposal}_set")(config.ptr(), True)
    return config
