"""What this machine offers for work in other processes."""

import os
import sys
from typing import Final

HAS_PROCESSES: Final = sys.platform != "emscripten"
# macOS has the call, but its own libraries start threads, and may then crash a forked child.
CAN_FORK: Final = (
    hasattr(os, "fork")
    and sys.platform not in ("darwin", "emscripten")
    and os.environ.get("WAT_LSP_FORK") != "0"
)
_MOST_ON_WINDOWS: Final = 61  # it waits for at most 63 things at once, and Python needs two


def available_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_ON_WINDOWS) if sys.platform == "win32" else cores or 1
