"""A few files in a folder, which import from each other."""

from tests.support.markers import read_markers
from tests.support.modules import build
from wat_lsp.binary.writer import write_module
from wat_lsp.check.options import ERRORS_ONLY
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.workspace import Workspace


def write(folder, files):
    """Writes each file without its markers. The text of a .wasm file is built."""
    for name, content in files.items():
        if isinstance(content, str):
            text = read_markers(content).text
            content = (
                write_module(build(text), names=True) if name.endswith(".wasm") else text.encode()
            )
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def open_project(folder, files):
    """Writes the files, and opens the one with the cursor, or else the last.

    Returns its document and the cursor.
    """
    write(folder, files)
    marked = (name for name, text in files.items() if isinstance(text, str) and "‸" in text)
    name = next(marked, [*files][-1])
    text, cursor, _ = read_markers(files[name])
    workspace = Workspace()
    workspace.roots = [folder]
    return workspace.open(folder / name, text, Kind.of_name(name), ERRORS_ONLY), cursor
