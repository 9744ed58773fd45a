"""Finds where blocks start and end in code that may use other languages' words for that."""

import re
from itertools import takewhile
from typing import Final

from wat_lsp.repair.habits.spot import Spot
from wat_lsp.text.keywords import OPENERS, SIGNATURE_CLAUSES
from wat_lsp.wasm.instructions import Imm

FOREIGN_LOOPS: Final = ("while", "for", "do", "repeat")
JUMPS: Final = {
    **dict.fromkeys(["goto", "jmp", "jump"], "br"),
    **dict.fromkeys(["jnz", "brnz", "bnez"], "br_if"),
}
OPERATORS: Final = {
    "+": "add", "-": "sub", "*": "mul", "/": "div", "%": "rem", "&": "and", "|": "or", "^": "xor",
    "<<": "shl", ">>": "shr", ">>>": "shr_u", "==": "eq", "=": "eq", "!=": "ne", "<>": "ne",
    "<": "lt", ">": "gt", "<=": "le", ">=": "ge",
}  # fmt: skip
_CLOSER: Final = re.compile(r"end(?:[_-]?(?:if|loop|block|try|while|for))?|fi|done|od|wend|next|\}")


def is_closer(spot: Spot) -> bool:
    """Returns whether a word stands for `end`."""
    if spot.word == "}":
        return spot.next.word != "else"
    return bool(_CLOSER.fullmatch(spot.word)) and not is_label(spot)


def is_label(spot: Spot) -> bool:
    """Returns whether a word stands where a label would."""
    before = spot.before_on_line
    needs_label = (before.op and before.op.imm == Imm.LABEL) or before.word in JUMPS
    if spot.op:
        return bool(needs_label) and spot.word in ("loop", "end")
    return bool(needs_label or (before.op and before.op.opens))


def is_infix(form: Spot) -> bool:
    """Returns whether a list is `(a + b)`."""
    has_operator = len(form.node.children) == 3 and form.child(1).word in OPERATORS
    return has_operator and (form.child(0).is_list or not form.op)


def is_trailing_if(spot: Spot) -> bool:
    """Returns whether a word is the `if` of `br $label if`."""
    return spot.word == "if" and spot.before_on_line.before_on_line.word == "br"


def is_chained_if(spot: Spot) -> bool:
    """Returns whether a word is the `if` of a flat `else if CONDITION`."""
    return spot.word == "if" and spot.before_on_line.word == "else" and bool(condition_after(spot))


def head_end(opener: Spot) -> Spot:
    """Returns the last of an opener's word, its label and its signature."""
    last = opener.next if opener.next.is_name and not opener.next.text.endswith(":") else opener
    while last.next.keyword in SIGNATURE_CLAUSES:
        last = last.next
    return last


def condition_after(opener: Spot) -> list[Spot]:
    """Returns the code on the line of a flat opener, unless that is the whole construct."""
    rest = head_end(opener).rest_of_line
    rest = rest[:-1] if rest and rest[-1].word in ("then", "do", "{") else rest
    rest = list(takewhile(lambda one: one.keyword not in (*SIGNATURE_CLAUSES, "then"), rest))
    is_code = rest and (rest[0].op or (is_infix(rest[0]) and len(rest) == 1))
    return rest if is_code and not any(one.word in ("else", "end") for one in rest) else []


def closer_of(spot: Spot) -> Spot:
    """Returns the word that ends the flat construct which is open after a spot."""
    depth = 0
    for later in spot.later:
        depth += _opens(later) - is_closer(later)
        if depth < 0:
            return later
    return spot.child(-1)


def flat_openers(spot: Spot) -> list[Spot]:
    """Returns the flat constructs of its own list that are open at a spot, outermost first."""
    found: list[Spot] = []
    for earlier in spot.parent.children[1 : spot.index]:
        if _opens(earlier):
            found.append(earlier)
        elif is_closer(earlier):
            del found[-1:]
    return found


def openers_around(spot: Spot) -> list[Spot]:
    """Returns the opening word of each construct around a spot, innermost first."""
    found: list[Spot] = []
    while spot.parent:
        found += flat_openers(spot)[::-1]
        head = spot.parent.child(0)
        is_arm = head.word == "do" and spot.parent.parent.keyword in ("try", "while", "for")
        # The condition of a folded `if` is outside it.
        is_outside = head.word == "if" and spot.keyword not in ("then", "else")
        if head.word in (*OPENERS, *FOREIGN_LOOPS) and not (spot is head or is_arm or is_outside):
            found.append(head)
        spot = spot.parent
    return found


def counts_depths(spots: list[Spot]) -> bool:
    """Returns whether code names a label by its depth, which a new block would shift."""
    start = spots[0].start if spots else 0
    for number in (one for spot in spots for one in spot.walk() if one.word.isdecimal()):
        head = number
        while head.previous and not head.op and not head.is_list:
            head = head.previous
        if head.word.startswith("catch"):
            return True
        if head.op and head.op.has_labels:
            # A branch to a construct inside the code is not shifted.
            around = takewhile(lambda one: one.word in OPENERS, openers_around(number))
            if len(number.word) > 3 or int(number.word) >= sum(one.start > start for one in around):
                return True
    return False


def _opens(spot: Spot) -> bool:
    is_opener = spot.word in OPENERS or spot.word == "while"
    if not is_opener or spot.before_on_line.word == "end":
        return False
    if spot.word == "while":
        return spot.before_on_line.word not in ("}", "loop")
    return not (is_chained_if(spot) or is_trailing_if(spot) or is_label(spot))
