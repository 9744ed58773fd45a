"""The shadow memory, in which the instrumented modules of a store and their debugger meet.

It holds the controls, and then a frame for each call under way, in whichever module. A frame is a
header and a slot for each local and operand. All zeros mean "never stop".

A slot holds a number's bits, or for a reference whether it is not null. A reference is also in its
instance's shadow table of that hierarchy, at the slot's address over SLOT. `extern` shares that of
`any`. Each instance also has a memory of flags, with two for each site.
"""

from typing import Final

CLOCK: Final = 0  # i64: the instructions begun, counted to the end of the current straight run
DEADLINE: Final = 8  # i64: stop at this time and after
TOP: Final = 16  # the innermost frame. Frames' addresses count from FRAMES, and 0 is none.
STEPPED: Final = 20  # stop in the frames up to this one
HAS_WATCHPOINTS: Final = 24
WAS_WRITTEN: Final = 28  # whether the last instruction has written what a watchpoint is on
FRAMES: Final = 32

LAST: Final = 0  # in a header: the frame's last slot
PARENT: Final = 4
SITE: Final = 8  # valid at a stop, a call, a write and a trap
IS_LEAVING: Final = 12  # by a tail call, which may still trap
CALLED_AT: Final = 16  # i64: the time of the call that the frame is making
INSTANCE: Final = 24  # its number in the store
HEADER: Final = 32
SLOT: Final = 16
SLOT_LOG2: Final = 4


def breakpoint_flag(site: int) -> int:
    return 2 * site


def run_flag(site: int) -> int:
    """Returns the address of the flag that says whether a straight run has a breakpoint.

    `site` is the run's first.
    """
    return breakpoint_flag(site) + 1


def slot(position: int) -> int:
    """Returns a slot's offset in its frame.

    The locals come first, then the stack from its bottom.
    """
    return HEADER + SLOT * position


def item_key(is_global: bool, index: int) -> int:
    """Returns a number for a global or a memory, which is negative so that it is no site's."""
    return ~(2 * index + is_global)
