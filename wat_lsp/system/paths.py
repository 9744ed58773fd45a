"""The platform's name for a file.

Pyodide has no disk of the user's. It keeps copies of the editor's files, whatever their scheme.
"""

import glob
import re
import sys
from pathlib import Path
from urllib.parse import quote, unquote

_URI = re.compile(r"(?P<scheme>[A-Za-z][\w+.-]*):(?://(?P<host>[^/]*))?(?P<path>/[^?#]*)")


def path_of(uri: str) -> Path | None:
    """Returns None for what is not a file that this machine can open."""
    found = _URI.match(uri)
    if found is None:
        return None
    # A name need not be UTF-8: its other bytes go to the file system as they are.
    path = unquote(found["path"], errors="surrogateescape")
    host = found["host"] or ""
    return local_path(found["scheme"].lower(), "" if host.lower() == "localhost" else host, path)


def local_path(scheme: str, host: str, path: str) -> Path | None:
    """Returns the path for the decoded parts of a URI, if it has one here.

    Only Windows opens a file on another host.
    """
    if "\0" in path:
        return None
    if sys.platform == "emscripten" and (scheme != "file" or host):
        return Path(f"/{scheme}:{host}{path}")
    if scheme != "file":
        return None
    if sys.platform == "win32":
        return Path(f"//{host}{path}" if host else re.sub("^/(?=[A-Za-z]:)", "", path))
    return None if host else Path(path)


def uri_of(path: Path) -> str:
    """Returns the URI of a path, undoing `local_path`.

    A scheme of one letter would be a Windows drive.
    """
    copied = re.fullmatch(r"/([a-z][\w+.-]+):([^/]*)(.*)", str(path), re.DOTALL)
    if sys.platform == "emscripten" and copied:
        return f"{copied[1]}://{copied[2]}{quote(copied[3] or '/')}"
    return path.as_uri()


def expand_wildcards(arguments: list[str]) -> list[str]:
    """Expands `*` and `?`, which Windows's shells leave to each program.

    A pattern that matches nothing stays.
    """
    if sys.platform != "win32":
        return arguments
    return [match for argument in arguments for match in _matches(argument) or [argument]]


def _matches(pattern: str) -> list[str]:
    has_wildcard = "*" in pattern or "?" in pattern
    return sorted(glob.glob(pattern.replace("[", "[[]"), recursive=True)) if has_wildcard else []
