"""Labels and jumps as in assembly languages, C and Basic."""

import re
from collections.abc import Iterator
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.habits.constructs import (
    FOREIGN_LOOPS,
    JUMPS,
    closer_of,
    condition_after,
    counts_depths,
    flat_openers,
    head_end,
    is_infix,
    is_label,
    is_trailing_if,
    openers_around,
)
from wat_lsp.repair.habits.loops import loop_labels, move_condition
from wat_lsp.repair.habits.operands import as_condition
from wat_lsp.repair.habits.spot import Spot, habit, lesson_up_to
from wat_lsp.text.keywords import BODIES, CATCH_CLAUSES, FUNCTION_CLAUSES, OPENERS
from wat_lsp.wasm.spaces import Space

_WITH_COLON: Final = re.compile(r"[$.]?([A-Za-z_][\w.-]*):", re.ASCII)
_IF_ZERO: Final = ("br_unless", "br_if_not", "br_ifnot", "br_if_eqz", "brz", "jz", "beqz")
_NO_MARKS: Final = "a label cannot mark a place between instructions"
_TARGETS: Final = "a branch goes to the start of a `loop` or the end of a `block` around it"


def label_first(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `$next: loop`, and `$next:` as a mark between instructions."""
    marked = _WITH_COLON.fullmatch(spot.text) if spot.word else None
    if marked and not (spot.has_error or spot.next_on_line.word in OPENERS):
        return  # a name may end in a colon
    opener = spot.next.child(0) if spot.next.is_list else spot.next
    is_before_opener = opener.word in OPENERS and not opener.next_on_line.is_name
    is_bare = spot.is_name and spot.has_error and spot.next_on_line and not spot.before_on_line
    if is_label(spot) or not (marked or (is_bare and is_before_opener)):
        return
    name = marked[1] if marked else spot.text[1:]
    uses, edits = _jumps_to(spot, name)
    if is_before_opener and all(_is_inside(one, opener) for one in uses):
        written = quote(f"{opener.word} ${name}")
        edits += [spot.becomes(""), opener.suffixed(f" ${name}")]
        message = f"a label comes after `{opener.word}`, and has no colon"
        yield habit(spot.range, message, f"write {written}", f"Change to {written}", edits)
    elif uses:
        yield from _mark(spot, name, uses, edits)
        yield habit(spot.range, _NO_MARKS, _TARGETS)


def label_joined(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `$next:loop`."""
    label, _, opener = spot.text.rpartition(":")
    if spot.has_error and (marked := _WITH_COLON.fullmatch(f"{label}:")):
        written = f"{opener.lower()} ${marked[1]}"
        edits = [spot.becomes(written), *_jumps_to(spot, marked[1])[1]]
        message = f"a label comes after `{opener.lower()}`, and has no colon"
        yield habit(
            spot.range, message, f"write {quote(written)}", f"Change to {quote(written)}", edits
        )


def label_statement(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `label $next` and `(label $next)` as a mark between instructions."""
    name = spot.next_on_line
    if not name.is_name or is_label(spot) or (spot.is_keyword and name.next):
        return
    mark = spot.parent if spot.is_keyword else spot
    uses, edits = _jumps_to(mark, name.text[1:])
    if uses:
        yield from _mark(mark, name.text[1:], uses, edits + [name.becomes("")] * (mark is spot))
        yield habit(mark.range, _NO_MARKS, _TARGETS)


def _jumps_to(mark: Spot, name: str) -> tuple[list[Spot], list[Edit]]:
    """Returns the uses of a label, and the edits that make branches of them."""
    uses = [one for one in mark.parent.walk() if one.word and one is not mark]
    uses = [one for one in uses if one.text.lstrip("$.") == name and _is_target(one)]
    edits = [one.becomes(f"${name}") for one in uses if not one.is_name]
    jumps = [one.previous for one in uses if one.previous.word in JUMPS]
    for one in uses:
        edits += [edit for found in branch_if_zero(one.previous) for edit in found.edits]
    return uses, edits + [jump.becomes(JUMPS[jump.word]) for jump in jumps]


def _is_target(spot: Spot) -> bool:
    return is_label(spot) or spot.before_on_line.is_name or spot.previous.word in _IF_ZERO


def _is_inside(spot: Spot, opener: Spot) -> bool:
    return opener in openers_around(spot)


def _mark(mark: Spot, name: str, uses: list[Spot], edits: list[Edit]) -> Iterator[Candidate]:
    """Makes a loop of a mark that is jumped back to, and a block of one that is jumped ahead to."""
    siblings = mark.parent.children
    if flat_openers(mark) or counts_depths(siblings):
        return
    source = mark.scene.source
    if uses[0].start > mark.start:
        last = next(one for one in siblings if one.end >= uses[-1].end)
        last = next((closer_of(opener) for opener in flat_openers(last)), last)
        is_folded = last.is_list and mark.next.is_list
        line = next((one for one in siblings[last.index :: -1] if not one.before_on_line), last)
        end = last.suffixed(")") if is_folded else source.insert_after(line.start, last.end, "end")
        written = f"loop ${name}"
        edits = [*edits, mark.becomes("(" * is_folded + written), end] if last else []
    elif uses[-1].start < mark.start:
        first = head_end(siblings[0]).next
        while first.keyword in FUNCTION_CLAUSES:
            first = first.next
        written = f"block ${name}"
        edits = [*edits, source.insert_before(first.start, written), mark.becomes("end")]
    else:
        return
    yield habit(mark.range, _NO_MARKS, _TARGETS, f"Put the code in {quote(written)}", edits)


def own_label_caught(spot: Spot) -> Iterator[Candidate]:
    """Recognizes a catch clause that names the label of its own `try_table`."""
    clause = spot.parent
    if not (spot.is_name and clause.keyword in CATCH_CLAUSES and not spot.next and spot.has_error):
        return
    opener = next((one for one in clause.parent.children[clause.index :: -1] if one.op
                   and not one.is_list), clause)  # fmt: skip
    label = opener.next
    if opener.word != "try_table" or label.text != spot.text:
        return
    message = "a catch clause cannot name the label of its own `try_table`"
    advice = "its labels are those around the `try_table`, so put a `block` there"
    head = "block " + spot.scene.text[label.start : head_end(opener).end]
    closer = closer_of(opener)
    if opener.is_keyword:
        edits = [clause.parent.prefixed(f"({head} "), clause.parent.suffixed(")")]
    else:
        end = spot.scene.source.insert_before(closer.start, "end")
        edits = [spot.scene.source.insert_before(opener.start, head), end] if closer else []
    if edits and not counts_depths([clause.parent]):
        title = f"Put it in {quote(f'block {label.text}')}"
        yield habit(spot.range, message, advice, title, [*edits, label.becomes("")])
    yield habit(spot.range, message, advice)


def late_catch(clause: Spot) -> Iterator[Candidate]:
    """Recognizes a catch clause after the body of a folded `try_table`."""
    form = clause.parent
    if clause.keyword not in CATCH_CLAUSES or form.keyword != "try_table":
        return
    last = head_end(form.child(0))
    while last.next.keyword in CATCH_CLAUSES:
        last = last.next
    late = [one for one in last.later if one.keyword in CATCH_CLAUSES]
    if clause in late:
        message = "the catch clauses of a `try_table` come before its body"
        advice = "each names a label around it, where the code that handles the exception follows"
        if not any(part.is_list for one in late for part in one.children):
            edits = [last.suffixed("".join(f" {one.text}" for one in late))]
            edits += [clause.scene.source.remove(*one.range) for one in late]
            yield habit(clause.child(0).range, message, advice, "Move it up", edits)
        yield habit(clause.child(0).range, message, advice)


def miswritten_catch(clause: Spot) -> Iterator[Candidate]:
    """Recognizes a catch clause whose label is left out, or comes before its tag."""
    first, second = clause.child(1), clause.child(2)
    is_in_table = clause.parent.keyword == "try_table" or clause.parent.keyword in BODIES
    if clause.keyword not in ("catch", "catch_ref") or not (is_in_table and first.is_name):
        return
    tags = clause.scene.analysis.scope.spaces[Space.TAG].indices
    if not second:
        advice = "it names a `block` around the `try_table`, after which the handler's code stands"
        found = lesson_up_to(clause.end, clause.child(0).range, "this clause has no label", advice)
        yield from [found] if clause.has_error else []
    elif second.text[1:] in tags and first.text[1:] not in tags:
        edits = clause.scene.source.exchange(first.range, second.range)
        yield habit(first.range, "the tag comes before the label", "", "Swap them", edits)


def break_or_continue(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `break` and `continue` without a label."""
    after = spot.next_on_line
    has_label = after.is_name or after.word.isdecimal()
    if spot.word not in ("break", "continue") or has_label or is_label(spot):
        return
    is_break = spot.word == "break"
    message = f"there is no {quote(spot.text)}"
    advice = "a `br` to a `loop` starts it again"
    advice = (
        "to leave a loop, use `br` with the label of a `block` around it" if is_break else advice
    )
    around = openers_around(spot)
    depth = next((at for at, one in enumerate(around) if one.word in ("loop", *FOREIGN_LOOPS)), -1)
    label = ""
    if depth >= 0 and around[depth].word != "loop":
        # In a `for` or a `do`, `continue` does not go to the start.
        is_plain = around[depth].word == "while" or (is_break and around[depth].word == "for")
        label = loop_labels(around[depth])[not is_break] if is_plain else ""
    elif depth >= 0 and (not is_break or _ends_its_block(*around[depth : depth + 2])):
        target = around[depth + is_break].next
        label = target.text if target.is_name else str(depth + is_break)
    if label:
        edits = [spot.becomes(f"br {label}")]
        yield habit(spot.range, message, advice, f"Change to {quote(f'br {label}')}", edits)
    yield habit(spot.range, message, advice)


def _ends_its_block(loop: Spot, outer: Spot | None = None) -> bool:
    if outer is None or outer.word != "block":
        return False
    last = loop.parent if loop.is_keyword else closer_of(loop)
    return not last.next or last.next is closer_of(outer)


def condition_after_branch(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `br $label if CONDITION`."""
    if not is_trailing_if(spot):
        return
    branch = spot.previous.previous
    edits = [branch.becomes("br_if"), spot.becomes("")]
    if not branch.is_keyword and (test := condition_after(spot)):
        edits = [branch.becomes("br_if"), *move_condition(test, branch, spot)]
    elif is_infix(spot.next):
        edits.append(spot.next.becomes(as_condition(spot.next)))
    advice = "`br_if` branches if the value before it is not zero"
    yield habit(spot.range, "a `br` has no `if` after it", advice, "Change to `br_if`", edits)


def branch_if_zero(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `br_unless`, `jz` and their like."""
    if spot.word not in _IF_ZERO:
        return
    condition = spot.parent.last_child
    if not spot.is_keyword:
        edits = [spot.becomes(f"i32.eqz{spot.scene.source.separator(spot.start)}br_if")]
    elif condition.is_list:
        edits = [spot.becomes("br_if"), condition.prefixed("(i32.eqz "), condition.suffixed(")")]
    else:
        edits = [spot.becomes("br_if"), condition.suffixed(" (i32.eqz)")]
    advice = "`br_if` branches unless its condition is zero, and `i32.eqz` turns that round"
    message = f"there is no {quote(spot.text)}"
    yield habit(spot.range, message, advice, "Change to `i32.eqz` and `br_if`", edits)
