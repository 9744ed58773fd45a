"""The loops and the conditions of C and Basic."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Final

from wat_lsp.diagnostics.edit import Edit
from wat_lsp.diagnostics.wording import quote
from wat_lsp.repair.candidate import Candidate
from wat_lsp.repair.habits.constructs import (
    FOREIGN_LOOPS,
    closer_of,
    condition_after,
    counts_depths,
    flat_openers,
    head_end,
    is_chained_if,
    is_infix,
    is_label,
    is_trailing_if,
    openers_around,
)
from wat_lsp.repair.habits.operands import as_condition
from wat_lsp.repair.habits.spot import Spot, habit, lesson_up_to
from wat_lsp.repair.words import getter_of
from wat_lsp.text.keywords import BODIES
from wat_lsp.wasm.spelling import fresh_name

_ELSE_IF: Final = ("elseif", "elif", "elsif", "else_if", "else-if")
_LAST_TESTS: Final = ("while", "until")
_HOW_TO_LOOP: Final = "a `loop` repeats when a `br` or `br_if` names it, and a `block` is its exit"
_NESTED_IF: Final = "the next `if` stands inside the else arm"
_STACK: Final = "`if` takes its condition from the stack"


def loop_labels(opener: Spot) -> tuple[str, str]:
    """Returns the labels for the exit and the start of another language's loop."""
    taken = {one.text for one in opener.field.walk() if one.is_name}
    number = 1 + sum(one.word in FOREIGN_LOOPS for one in openers_around(opener))
    ending = str(number) if number > 1 else ""
    return fresh_name(f"$done{ending}", taken), fresh_name(f"$next{ending}", taken)


def foreign_loop(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `while`, `for`, `do` … `while` and `repeat` … `until`."""
    follows_loop = spot.before_on_line.word == "loop" and bool(condition_after(spot))
    is_other = (is_label(spot) and not follows_loop) or spot.before_on_line.word == "end"
    if spot.word not in FOREIGN_LOOPS or is_other:
        return
    form = spot.parent
    if spot.is_keyword:
        is_part = form.parent.keyword in ("do", "for") and not form.child(2)
        is_part = is_part or (spot.word == "do" and form.last_child.keyword not in _LAST_TESTS)
    elif spot.word == "while":
        is_part = any(_last_test(one) is spot for one in form.children[: spot.index])
    else:
        is_part = spot.word == "do" and not _last_test(spot)
    if is_part:
        return
    if not spot.is_keyword:
        edits = _flat_while(spot) if spot.word == "while" else _flat_test_last(spot)
        edits += [spot.previous.becomes("")] if edits and follows_loop else []
    elif counts_depths([form]):
        edits = []
    else:
        edits = _test_last(form) if spot.word in ("do", "repeat") else _test_first(form)
    message = f"there is no {quote(spot.word)} loop"
    if edits:
        yield habit(spot.range, message, _HOW_TO_LOOP, "Write it with `loop` and `br_if`", edits)
    if spot.is_keyword:
        yield habit(spot.range, message, _HOW_TO_LOOP)
    else:
        # Its head, its closing word and the height of the stack after it are all misread.
        yield lesson_up_to(form.end, spot.range, message, _HOW_TO_LOOP)


def _test_first(form: Spot) -> list[Edit]:
    """Rewrites `(while TEST …)` and `(for START TEST STEP …)`."""
    is_for = form.keyword == "for"
    test, step = form.child(1 + is_for), form.child(3 if is_for else -1)
    has_body = form.child(4 if is_for else 2)
    code = as_condition(test) if test.is_list and (test.op or is_infix(test)) else ""
    if not (code and has_body) or (is_for and not (form.child(1).op and step.op)):
        return []
    done, again = loop_labels(form.child(0))
    source = form.scene.source
    last = form.last_child
    start = f"(block {done} (loop {again} (br_if {done} (i32.eqz "
    edits = [Edit(form.start, form.child(1).start, ""), test.prefixed(start), test.suffixed("))")]
    edits += [test.becomes(code)] if is_infix(test) else []
    if source.remarks(form.start, form.child(1).start):
        return []
    ending = [step.text] * is_for + [f"(br {again})"]
    if is_for:
        edits.append(source.remove(*step.range))
    if last.keyword in ("do", "then") and last.child(1):
        # Its `)` is left to close the loop.
        edits.append(source.replace(last.start, last.child(0).end, ""))
        last = last.last_child
    else:
        edits.append(form.suffixed(")"))
    gap = source.separator(last.start)
    return [source.insert_after(last.start, last.end, gap.join(ending)), *edits]


def _test_last(form: Spot) -> list[Edit]:
    """Rewrites `(do … (while TEST))` and `(repeat … (until TEST))`."""
    clause = form.last_child
    if clause.keyword not in _LAST_TESTS or not clause.child(1).op or clause.child(2):
        return []
    again = loop_labels(form.child(0))[1]
    edits = [form.child(0).becomes(f"loop {again}"), clause.child(0).becomes(f"br_if {again}")]
    test = clause.child(1)
    return edits + [test.prefixed("(i32.eqz "), test.suffixed(")")] * (clause.keyword == "until")


def _last_test(opener: Spot) -> Spot:
    """Returns the `while` or `until` that ends a flat `do` or `repeat`, by its indentation."""
    source = opener.scene.source
    if opener.word in ("do", "repeat") and source.starts_line(opener.start):
        for one in opener.later:
            is_level = source.indent_at(one.start) == source.indent_at(opener.start)
            if one.word in _LAST_TESTS and is_level:
                return one
    return opener.child(-1)


def _flat_test_last(opener: Spot) -> list[Edit]:
    word = _last_test(opener)
    test = condition_after(word) if word else []
    if not test or not _code_of(test) or counts_depths(opener.later):
        return []
    body = opener.later[: word.index - opener.index]
    if any(one.word in ("break", "continue") for part in body for one in part.walk()):
        return []
    again, source = loop_labels(opener)[1], opener.scene.source
    ending = [_code_of(test), *["i32.eqz"] * (word.word == "until"), f"br_if {again}"]
    lines = source.style.unit + source.separator(opener.start, deeper=True).join(ending)
    first = word.previous if word.before_on_line.word in ("}", "loop") else word
    edits = [Edit(first.start, test[-1].end, f"{lines}{source.separator(opener.start)}end")]
    edits += [opener.next.becomes("")] if opener.next.word == "{" else []
    return [opener.becomes(f"loop {again}"), *edits]


def _code_of(test: list[Spot]) -> str:
    """Returns a condition's code as WebAssembly writes it, or "" if that is not known."""
    whole = test[0].scene.text[test[0].start : test[-1].end]
    return as_condition(test[0]) if len(test) == 1 else whole


def _flat_while(spot: Spot) -> list[Edit]:
    test, closer = condition_after(spot), closer_of(spot)
    if not (test and closer and _code_of(test)) or counts_depths(spot.later):
        return []
    done, again = loop_labels(spot)
    gap = spot.scene.source.separator(spot.start)
    inner = spot.scene.source.separator(spot.start, deeper=True)
    edits = [
        Edit(spot.start, test[0].start, f"block {done} loop {again}{inner}"),
        Edit(test[0].start, test[-1].end, f"{_code_of(test)}{inner}i32.eqz{inner}br_if {done}"),
        closer.becomes(f"{inner[len(gap) :]}br {again}{gap}end end"),
    ]
    return edits + [test[-1].next.becomes("")] * (test[-1].next.word in ("{", "do", "then"))


def condition_last(spot: Spot) -> Iterator[Candidate]:
    """Recognizes a condition that follows a flat `if`."""
    if spot.word != "if" or spot.is_keyword or is_trailing_if(spot):
        return
    test, first = condition_after(spot), head_end(spot).next
    message = "the condition comes before a flat `if`"
    if any(one.keyword == "then" for one in [first, *first.later[:1]]):
        return
    # What follows `if` on its line may also be the start of its body.
    if test and (spot.has_error or test[-1].next_on_line):
        edits = move_condition(test, spot)
        yield habit(spot.range, message, _STACK, "Move it before the `if`", edits)
    elif spot.has_error and _is_only_a_variable(spot.next_on_line):
        code = f"{getter_of(spot.scene, spot.next.text)} {spot.next.text}"
        edits = [spot.scene.source.insert_before(spot.start, code), spot.next.becomes("")]
        advice = f"{_STACK}, and a name after it is its label"
        yield habit(spot.range, message, advice, f"Put {quote(code)} before the `if`", edits)
    elif spot.has_error and first.is_list and first.op:
        edits = move_condition([first], spot)
        found = habit(spot.range, message, _STACK, "Move it before the `if`", edits, is_sure=False)
        yield replace(found, may_reveal=False)


def _is_only_a_variable(name: Spot) -> bool:
    """Returns whether a label has a variable's name, and no branch uses it."""
    if not name.is_name or not getter_of(name.scene, name.text).endswith(".get"):
        return False
    return not any(
        one.text == name.text and is_label(one) for later in name.later for one in later.walk()
    )


def arms_without_then(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `(if TEST A else B)` and `(if TEST { A } else { B })`."""
    test = head_end(spot).next
    words = [one for one in test.later if one.word] if spot.is_keyword and test.is_list else []
    shape = " ".join(one.word for one in words)
    if shape in ("{ }", "{ } else { }"):
        texts = ["(then", ")", "(else", "", ")"]
        edits = [word.becomes(text) for word, text in zip(words, texts, strict=False)]
    elif shape == "else" and test.next.op and test.next is not words[0] and words[0].next:
        edits = [test.next.prefixed("(then "), words[0].previous.suffixed(")")]
        edits += [words[0].prefixed("("), spot.parent.last_child.suffixed(")")]
    else:
        return
    message = "the arms of a folded `if` belong in `(then …)` and `(else …)`"
    yield habit(words[0].range, message, "", "Fold the arms", edits)


def bare_else(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `(then … else …)`."""
    is_in_arm = spot.parent.keyword == "then" and not (spot.parent.next or flat_openers(spot))
    if is_in_arm and spot.next:
        edits = [spot.previous.suffixed(")"), spot.prefixed("(")]
        message = "the second arm of a folded `if` belongs in `(else …)`"
        yield habit(spot.range, message, "it follows the `)` of `(then …)`", "Fold the arm", edits)


def arms_without_if(arm: Spot) -> Iterator[Candidate]:
    """Recognizes a condition and its `(then …)` that no `(if` holds."""
    test = arm.previous
    is_free = arm.parent.keyword in BODIES and not flat_openers(arm)
    if not (is_free and test.is_list and test.op) or test.op.opens:
        return
    last = arm.next if arm.next.keyword == "else" else arm
    for closer in ([last.suffixed(")")], []):
        edits = [test.prefixed("(if "), *closer]
        found = habit(arm.child(0).range, "this `then` has no `if`", "", "Add the `if`", edits)
        yield replace(found, may_reveal=False)


def mixed_if(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `(if TEST then … else …)`, and `if TEST (then …) (else …) end`."""
    if spot.word != "if":
        return
    message = "this `if` is partly flat and partly folded"
    advice = "a folded one is `(if CONDITION (then …) (else …))`, and has no `end`"
    edits: list[Edit] = []
    if spot.is_keyword:
        words = [one for one in spot.later if one.word in ("then", "else", "end", "endif")]
        if [one.word for one in words[:1]] != ["then"] or any(
            one.word == "if" for one in spot.later
        ):
            return
        for word, following in zip(words, [*words[1:], None], strict=True):
            last = following.previous if following else spot.later[-1]
            is_end = word.word.startswith("end")
            edits += [word.becomes("")] if is_end else [word.prefixed("("), last.suffixed(")")]
    else:
        closer = closer_of(spot)
        if closer.previous.keyword not in ("then", "else"):
            return
        edits = [spot.prefixed("("), closer.previous.suffixed(")"), closer.becomes("")]
    yield habit(spot.range, message, advice, "Fold all of it", edits)


def move_condition(test: list[Spot], taker: Spot, word: Spot | None = None) -> list[Edit]:
    """Moves a condition before the instruction that takes it. The word that starts it goes."""
    source, code = taker.scene.source, _code_of(test)
    removal = source.remove((word or test[0]).start, test[-1].end)
    return [source.insert_before(taker.start, code), removal] if code else []


def else_if(spot: Spot) -> Iterator[Candidate]:
    """Recognizes `elseif` and `else if` as the next link of a chain."""
    is_two_words = spot.word == "else" and spot.next_on_line.word == "if"
    if spot.word not in _ELSE_IF and not is_two_words:
        return
    last = spot.next if is_two_words else spot
    place = spot.start, last.end
    message = f"there is no {quote(spot.scene.slice(*place))}"
    edits = _folded_link(spot, last) if spot.is_keyword else _flat_link(spot, last)
    if edits:
        yield habit(place, message, _NESTED_IF, "Put an `if` in the else arm", edits)
    if not is_two_words:
        yield habit(place, message, _NESTED_IF)


def _signature(opener: Spot, link: Spot) -> str:
    """Returns the first `if`'s signature for a later one, unless that has its own."""
    start = opener.next.end if opener.next.is_name else opener.end
    has_own = head_end(link) is not link
    return "" if has_own else opener.scene.text[start : head_end(opener).end]


def _folded_link(first: Spot, last: Spot) -> list[Edit]:
    arm = first.parent
    test = head_end(last).next
    if arm.parent.keyword != "if" or not (test.is_list and test.op and test.next):
        return []
    has_then = test.next.keyword == "then"
    if last is not first and not has_then:
        return []  # a flat `if` may start an else arm
    edits = [Edit(first.start, last.end, "else (if" + _signature(arm.parent.child(0), last))]
    if not has_then:
        edits += [test.next.prefixed("(then "), arm.last_child.suffixed(")")]
    if arm.next:
        edits += [Edit(arm.end - 1, arm.end, ""), arm.parent.last_child.suffixed("))")]
    else:
        edits.append(arm.suffixed(")"))
    return edits


def _flat_link(first: Spot, last: Spot) -> list[Edit]:
    test, openers, closer = condition_after(last), flat_openers(first), closer_of(last)
    if not (test and openers and closer and _code_of(test)):
        return []
    # With an `end` of its own, it is an ordinary `if` in an else arm.
    if is_chained_if(last) and len(openers) == 1 and closer_of(closer):
        return []
    source = first.scene.source
    gap = source.separator(first.start)
    signature = source.text[last.end : head_end(last).end] + _signature(openers[-1], last)
    return [
        Edit(first.start, test[0].start, "else" + gap),
        Edit(test[0].start, test[-1].end, f"{_code_of(test)}{gap}if{signature}"),
        source.insert_before(closer.start, "end"),
    ]
