"""What Wasmtime is asked about a component, and what it answers. These cross between processes."""

from typing import NamedTuple


class Portion(NamedTuple):
    """A piece of a component's text, after which the component could be closed."""

    text: str
    depth: int  # how many lists are open after it


# A component as a binary, or as text.
Question = bytes | list[Portion]


class Refusal(NamedTuple):
    """Why Wasmtime does not accept a component."""

    reason: str
    position: int  # the offset in a binary, or the index of the portion at fault
    is_about_text: bool  # it could not turn the text into a binary
    is_undecided: bool  # it stopped at something that may well be valid
