"""What one search may spend, and what it has read."""

from typing import Final

from wat_lsp.analysis.field import Field

# Work is counted in characters checked, never in time, so every run gives the same result.
_FOR_EACH_CHECK: Final = 1_000
# The *allowance*: when a declaration changes, its users that have errors are checked again for
# free, in this many trials and for this many characters.
_FREE_ROUNDS: Final = 2
_MOST_FREE_WORK: Final = 1_000_000


class Work:
    """The budget of one search, and what its result depends on."""

    def __init__(self, budget: int) -> None:
        self.budget = budget
        self.spent = 0
        self.ran_out = False
        # The result stands until one of these fields is edited, or another starts to use one of
        # these items, or, if it has read the module's errors, another has an error.
        self.fields: set[Field] = set()
        self.items: set[int] = set()
        self.reads_errors = False
        self._free_rounds = _FREE_ROUNDS
        self._free_work = _MOST_FREE_WORK

    def spend(self, characters: int) -> bool:
        """Spends the work of one check if there is enough left, and returns whether there was."""
        if self.spent + characters + _FOR_EACH_CHECK > self.budget:
            self.ran_out = True
            return False
        self.charge(characters)
        return True

    def charge(self, characters: int) -> None:
        self.spent += characters + _FOR_EACH_CHECK

    def take_allowance(self) -> bool:
        """Uses up one of the free trials, and returns whether there was one left."""
        self._free_rounds -= 1
        return self._free_rounds >= 0

    def spend_allowance(self, characters: int) -> bool:
        """Spends free work, and returns whether there was enough."""
        self._free_work -= characters
        return self._free_work >= 0
