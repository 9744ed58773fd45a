import pytest

from tests.support.actions import offered

READS_ALL = "(drop (local.get $fd)) (drop (local.get $text)) (drop (local.get $length))"


def fixes(body, call):
    callee = f"(func $show (param $fd i32) (param $text i32) (param $length i32) {body})\n"
    caller = "(func (param $fd i32) (param $text i32) (param $n i32)"
    found = offered(f"{callee}{caller} {call})", ["quickfix"])
    return {title: text.partition(caller)[2][1:-1] for title, text in found.items()}


@pytest.mark.parametrize(
    ("body", "call", "mended"),
    [
        (  # by the arguments' names
            READS_ALL,
            "(call $show (local.get $text) (local.get $n))",
            "(call $show (local.get $fd) (local.get $text) (local.get $n))",
        ),
        (
            READS_ALL,
            "local.get $text local.get $n call $show",
            "local.get $fd local.get $text local.get $n call $show",
        ),
        (  # by the parameter that is not read yet
            "(drop (local.get $text)) (drop (local.get $length))",
            "(call $show (i32.const 1) (i32.const 2))",
            "(call $show (local.get $fd) (i32.const 1) (i32.const 2))",
        ),
        (  # by an address and its length
            READS_ALL,
            "(call $show (i32.const 16) (i32.const 5))",
            "(call $show (local.get $fd) (i32.const 16) (i32.const 5))",
        ),
    ],
)
def test_argument_of_a_new_first_parameter_goes_first(body, call, mended):
    title, text = next(iter(fixes(body, call).items()))
    assert title.endswith(" for `$fd`")
    assert text == mended


def test_each_place_is_offered_by_its_parameter_when_nothing_decides():
    titles = fixes(READS_ALL, "(call $show (i32.const 1) (i32.const 2))")
    named = {title.partition(" for ")[2] for title in titles}
    assert named >= {"`$fd`", "`$text`", "`$length`"}
