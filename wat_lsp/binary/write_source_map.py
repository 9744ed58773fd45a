"""A source map, version 3. A binary is one line of it, in which a column is an offset."""

import json
import string
from collections.abc import Iterable
from functools import lru_cache
from typing import Final

_DIGITS: Final = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_CONTINUED: Final = 32


# A source's URL, and a line and a column in UTF-16, both from 0.
Place = tuple[str, int, int]


def encode_source_map(url: str, text: str, places: Iterable[tuple[int, Place | None]]) -> bytes:
    """Returns the source map of a binary.

    `places` has the place of each offset, if it has one. Offsets ascend. `text` is that of `url`.
    """
    segments: list[str] = []
    sources: dict[str, int] = {}
    last_offset = last_source = last_line = last_column = 0
    for offset, place in places:
        segment = _vlq(offset - last_offset)
        last_offset = offset
        if place is not None:
            name, line, column = place
            source = sources.setdefault(name, len(sources))
            segment += _vlq(source - last_source) + _vlq(line - last_line)
            segment += _vlq(column - last_column)
            last_source, last_line, last_column = source, line, column
        segments.append(segment)
    urls = list(sources) or [url]
    members = {
        "version": 3,
        "sources": urls,
        "names": [],
        "mappings": ",".join(segments),
        "sourcesContent": [text if one == url else None for one in urls],
    }
    return json.dumps(members, separators=(",", ":")).encode()


@lru_cache(1024)
def _vlq(number: int) -> str:
    rest = abs(number) << 1 | (number < 0)
    digits = ""
    while rest >= _CONTINUED:
        rest, digit = divmod(rest, _CONTINUED)
        digits += _DIGITS[_CONTINUED + digit]
    return digits + _DIGITS[rest]
