"""Compiles the hot core with mypyc. The rest of the packaging is in pyproject.toml.

The same source runs uncompiled: in an editable install, without a C compiler, or with
WAT_LSP_COMPILE=0. WAT_LSP_COMPILE=1 makes the lack of a compiler an error.
"""

import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

# Every line compiled makes installing slower, so this leaves out code that runs once for each
# error, request or command. pygls and click cannot decorate compiled functions at all.
COMPILED = {
    "analysis": "balance collect declare dependencies field function landmarks lint_items"
    " module_analysis printed recut redeclare",
    "repair/nesting": "marks readings shapes walk",
    "binary": "decoder encoder read_body read_code read_sections reader write_sections",
    "check": "aggregate_effects body branches constant_operands constant_ranges context"
    " engine_limits exactness lints module reference_effects stack storage_effects type_section",
    "diagnostics": "suggest",
    "format": "layout roles tokens",
    "optimizer": "backup build code convert cost effects node operators packing program run tree"
    " uses",
    "optimizer/module_passes": "call_sites data duplicates globals inline objects renumber"
    " signatures summaries types unused",
    "optimizer/sharing": "forms outline repeats shapes templates",
    "optimizer/passes": "accesses arithmetic bit_counts blocks branches branchless coalesce"
    " conditions constants dead_code endings fresh_structs hoist ifs initialization jumps"
    " known_bits leftovers liveness logic loops null_branches numbering padding peephole propagate"
    " references results sink splitting stack stores structs tails unused_values",
    "mir": "build constants dump emitter flow graph locals lower prune remarks",
    "printing": "fields flat folded function instructions marks printed_names",
    "stackir": "blocks generate local_to_stack",
    "syntax": "edits positions remarks tree",
    "text": "body_parser buffer code_parser declarations fields immediates lines literals"
    " locals number_lists outline parens reader references scanner scope segments strays"
    " trivia type_definitions type_parser value_types",
    "wasm": "blocks code flow instructions liveness module ops source spaces spelling subtyping"
    " types",
}
# Debug information only costs time, and a new compiler's warnings must not stop an install.
UNIX_FLAGS = ["-O2", "-g0", "-Wno-error"]
if sys.platform == "linux":
    UNIX_FLAGS.append("-fno-plt")  # calls into Python go there directly
# The deallocator of a class marked `acyclic`: any other starts by untracking its object.
ACYCLIC_DEALLOCATOR = re.compile(
    r"(_dealloc\(.*\)\n\{\n) *CPy_TRASHCAN_BEGIN.*\n((?:.*\n)*?) *CPy_TRASHCAN_END.*\n"
)


class ParallelBuild(build_ext):
    """Compiles an extension's C files on every core, with a Unix compiler."""

    def build_extension(self, extension):
        if self.compiler.compiler_type != "unix":  # MSVC's sets itself up at its first file
            return super().build_extension(extension)
        compile_files = self.compiler.compile

        def compile_in_parallel(sources, **options):
            largest_first = sorted(sources, key=os.path.getsize, reverse=True)
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                built = pool.map(lambda source: compile_files([source], **options), largest_first)
                return [path for paths in built for path in paths]

        extension.extra_compile_args = extension.extra_compile_args + UNIX_FLAGS
        self.compiler.compile = compile_in_parallel
        try:
            super().build_extension(extension)
        finally:
            self.compiler.compile = compile_files


def has_c_compiler():
    import sysconfig
    from distutils.ccompiler import new_compiler
    from distutils.sysconfig import customize_compiler

    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "probe.c")
        source.write_text("#include <Python.h>\n")
        try:
            compiler = new_compiler()
            customize_compiler(compiler)
            compiler.compile([str(source)], folder, include_dirs=[sysconfig.get_path("include")])
        except (CCompilerError, ExecError, PlatformError):
            return False
    return True


def extensions():
    choice = os.environ.get("WAT_LSP_COMPILE")
    is_building = "bdist_wheel" in sys.argv or "build_ext" in sys.argv
    if not is_building or choice == "0" or sys.implementation.name != "cpython":
        return []
    if choice != "1" and not has_c_compiler():
        print("wat-lsp: no C compiler or no Python headers; installing the slower, uncompiled core")
        return []
    from mypyc.build import mypycify

    files = [
        f"wat_lsp/{folder}/{name}.py" for folder in COMPILED for name in COMPILED[folder].split()
    ]
    compiled = mypycify(files, multi_file=True, group_name="wat_lsp_core")
    for source in Path("build").glob("__native*.c"):
        free_acyclic_objects_at_once(source)
    return compiled


def free_acyclic_objects_at_once(source):
    """Takes CPython's "trashcan" out of the deallocators of acyclic classes.

    It puts off freeing what lies 50 levels deep, and notes that in the object's collector header.
    These objects have no such header, so mypyc's code would overwrite their neighbours.
    """
    code = source.read_text("utf-8")
    source.write_text(ACYCLIC_DEALLOCATOR.sub(r"\1\2", code), "utf-8")


setup(ext_modules=extensions(), cmdclass={"build_ext": ParallelBuild})
