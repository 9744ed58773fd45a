"""Short ways to get at a dump."""

from tests.mir.verifier import verify
from tests.support.modules import build
from wat_lsp.mir.dump import dump_function


def listing_of(text, optimize=False, explain=False):
    """Returns the verified dump of the module's last function."""
    module = build(text)
    index = len(module.funcs) - 1
    listing = dump_function(module, index, module.funcs[index].body, optimize, explain)
    verify(module, index, listing.lines)
    return listing


def lines_of(text, optimize=False, explain=False):
    """Returns the lines without indentation, and without the first, which names the function."""
    return [line.strip() for line in listing_of(text, optimize, explain).lines[1:]]


def outline_of(text):
    """Returns the optimized dump as one string of node names for each block, without parameters."""
    blocks = []
    for line in lines_of(text, optimize=True):
        if line.startswith("Block"):
            blocks.append([])
        elif "wasmparameter" not in line:
            blocks[-1].append(line.split()[2].partition(".")[2])
    return [" ".join(names) for names in blocks]
