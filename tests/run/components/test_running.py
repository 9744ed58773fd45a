"""Running a component."""

import re
import socket

import pytest

from tests.run.components.samples import COMMAND, CONNECT, MATH, echo
from tests.support.cli import run, run_process
from wat_lsp.component.values import ValueType
from wat_lsp.ide.code_lenses import Figure, code_lenses
from wat_lsp.run.components.arguments import read_words
from wat_lsp.run.launch import launch
from wat_lsp.run.records import CannotRun, InputWanted, NamedSource, Output, Request, UnknownImports
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document
from wat_lsp.workspace.settings import DEFAULT_SETTINGS

IMPORTING = """(component
  (import "my:host/all" (instance $host
    (export "handle" (type (sub resource)))
    (export "log" (func (param "n" s8) (param "is" bool)))
    (export "seed" (func (result u32)))))
  (core func $log (canon lower (func $host "log")))
  (core func $seed (canon lower (func $host "seed")))
  (core module $m
    (import "" "log" (func $log (param i32 i32)))
    (import "" "seed" (func $seed (result i32)))
    (func (export "f") (result i32) (call $log (i32.const -1) (i32.const 1)) (call $seed)))
  (core instance $i
    (instantiate $m (with "" (instance (export "log" (func $log)) (export "seed" (func $seed))))))
  (func (export "f") (result u32) (canon lift (core func $i "f"))))"""


def call(content, invoke=None, *args, **options):
    """Returns the outcome and the output."""
    events = []
    outcome = launch(Request(NamedSource("c.wat", content), invoke, args, **options), events.append)
    return outcome, "".join(one.text for one in events if isinstance(one, Output))


def refusal(*arguments, **options):
    with pytest.raises(CannotRun) as raised:
        call(*arguments, **options)
    return str(raised.value)


def test_a_command_has_only_what_it_is_granted(tmp_path):
    assert call(COMMAND.read_text("utf-8"))[1] == "c.wat\n"
    granted = {"dirs": (f"{tmp_path}::work",), "env": (("HOME", "x"),), "stdin": "é".encode()}
    outcome, output = call(COMMAND.read_text("utf-8"), argv0="tool", **granted)
    assert (outcome.status, outcome.results, output) == (0, (), "tool\nHOME\nwork\né\n")


def test_a_command_can_read_what_an_editor_is_asked_for():
    lines, printed = [b"typed", b""], []

    def listen(event):
        if isinstance(event, InputWanted):
            event.give(lines.pop(0))
        else:
            printed.append(event.text)

    launch(Request(NamedSource("c.wat", COMMAND.read_text("utf-8")), asks_for_input=True), listen)
    assert "".join(printed) == "c.wat\ntyped\n"


@pytest.mark.parametrize("args", [["a"], ["a", "b"]])
def test_a_command_has_our_streams_and_gives_its_status(args):
    result = run_process("run", COMMAND, *args, input=b"typed")
    assert (result.returncode, result.stdout.split()) == (
        1,
        [b"command.wat", *map(str.encode, args), b"typed"],
    )


def test_a_timeout_says_where_it_was_computing():
    text = COMMAND.read_text("utf-8")
    outcome, _ = call(text, None, "a", "b", "c", timeout=0.5)
    assert (outcome.status, outcome.message) == (134, "stopped after the timeout of 0.5 s")
    assert [frame.function for frame in outcome.frames] == ["$run"]


def test_the_cap_on_memory_holds():
    assert "the cap is 1,000 bytes" in refusal(echo("u8"), "say", "", memory_limit=1000)


def test_there_is_no_network():
    with socket.create_server(("127.0.0.1", 0)) as server:
        outcome, _ = call(CONNECT.read_text("utf-8"), "connect", str(server.getsockname()[1]))
        assert outcome.results == ("err(access-denied)",)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("value_type", "written", "printed"),
    [
        (
            "(tuple bool s8 u64)",
            "[(true, -128, 0xffff_ffff_ffff_ffff)]",
            f"[(true, -128, {2**64 - 1})]",
        ),
        ("(tuple f32 f64)", "[(0.1, -inf), (-nan, -0)]", "[(0.1, -inf), (nan, -0)]"),
        ("(tuple char string)", r"""[('\'', "é\n\u{1b}\"'"), ('🙂', "")]""", None),
        ('(record (field "a" u8) (field "b" (option u8)))', "[{a: 1,}]", "[{a: 1, b: none}]"),
        ('(variant (case "n" u8) (case "m" u8) (case "ok"))', "[n(1), m(1), %ok]", None),
        ('(enum "red" "none")', "[red, %none]", None),
        ('(flags "w" "r")', "[{}, {w, r}]", "[{}, {r, w}]"),
        ("(option (option u8))", "[none, some(none), some(some(1))]", None),
        ("(result u8 (error u8))", "[ok(1), err(1), 2]", "[ok(1), err(1), ok(2)]"),
        ("(list (result))", "[[], [ok, err]]", None),
    ],
)
def test_each_type_goes_in_and_comes_out(value_type, written, printed):
    assert call(echo(value_type), "echo", written)[0].results == (printed or written,)


def test_a_word_is_a_string_as_it_is_and_a_call_has_literals():
    assert call(echo("u8"), "say", '"a", b')[0].results == (r'"\"a\", b"',)
    assert call(echo("u8"), 'say("a, b)")')[0].call == 'say("a, b)")'


def of(kind, **members):
    return ValueType(kind, tuple(members.items()))


@pytest.mark.parametrize(
    ("value_type", "written", "reason"),
    [
        (of("u8"), "[-1]", "`-1` is out of range for u8"),
        (of("s8"), "[128]", "`128` is out of range for s8"),
        (of("u8"), "[1 2]", "expected `,` or `]`, found `2`"),
        (of("u8"), "[1] 2", "expected nothing more, found `2`"),
        (of("string"), '["a]', 'expected a "string", found `"`'),
        (of("string"), r'["\u{d800}"]', "it is not UTF-8"),
        (of("enum", green=None), "[gren]", "found `gren`; did you mean `green`?"),
        (of("record", a=of("u8")), "[{}]", "the field `a` is missing"),
        (of("resource"), "[1]", "no literal is a resource"),
    ],
)
def test_a_wrong_argument_is_explained(value_type, written, reason):
    with pytest.raises(CannotRun, match=re.escape(reason)):
        read_words("f", [("all", ValueType("list", (("", value_type),)))], [written])


def test_what_wasmtimes_package_cannot_pass_is_refused():
    assert "cannot pass a `map` in or out" in refusal(echo("(map u8 u8)"), "echo", "[]")
    assert "cannot return a `stream`" in refusal(echo("(stream u8)"), "echo", "[]")
    importing = MATH.replace("(component", '(component (import "wait" (func async))', 1)
    assert "cannot supply the `async` wait" in refusal(importing, "deep")
    taking = '(component (import "log" (func (param "all" (list (future u8)))))'
    assert "cannot supply log, which takes a `future`" in refusal(
        MATH.replace("(component", taking, 1), "deep"
    )


def test_what_wasmtime_cannot_run_is_named_as_in_a_module():
    assert "use `try_table`" in refusal(MATH.replace("(call $deep)", "try catch_all end"), "deep")


def test_a_segment_that_does_not_fit_leads_to_its_line():
    segment = '(memory 1) (data $late (i32.const 65535) "ab")'
    text = MATH.replace("(func $deep", f"{segment} (func $deep")
    (frame,) = call(text, "deep")[0].frames
    assert (frame.function, text[frame.start : frame.end]) == ("data segment $late", "$late")


def test_a_record_of_options_may_have_no_fields():
    text = echo('(record (field "a" (option u8)))')
    assert call(text, "echo", "[{:}, {}]")[0].results == ("[{a: none}, {a: none}]",)


def test_a_component_is_not_preloaded(tmp_path):
    (main := tmp_path / "main.wat").write_text('(func (export "_start"))')
    result = run("run", "--preload", f"a={CONNECT}", main)
    assert (result.exit_code, "this is a component" in result.stderr) == (2, True)


def test_a_mangled_name_is_readable_in_a_frame():
    text = MATH.replace("$divide", "$_ZN4core3ops6divide17h0123456789abcdefE")
    assert call(text, "inverse", "0")[0].frames[0].function == "core::ops::divide"


def test_the_lenses_of_a_half_typed_component():
    misplaced = MATH.replace("(result u32)", "(result u32) (param)")
    for text in [misplaced, *(MATH[:end] for end in range(len("(component "), len(MATH), 23))]:
        lenses = code_lenses(Document(text, Kind.COMPONENT), DEFAULT_SETTINGS)
        runs = {text[one.start : one.end] for one in lenses if Figure.RUN in one.kinds}
        assert runs <= {"func", "$inverse"}


def test_an_export_is_found_by_its_whole_name_or_its_own():
    assert call(MATH, "my:math/all@1.0.0#ratio", "6", "3")[0].results == ("2",)
    assert call(MATH, "ratio(6, 3)")[0].results == ("2",)
    assert "did you mean `ratio`" in refusal(MATH, "ration")
    assert refusal(MATH, "invers").endswith("did you mean `inverse`?")
    assert "takes 2 arguments (top: u32, bottom: u32), but got 1" in refusal(MATH, "ratio", "1")
    assert "exports no `wasi:cli/run`, so name a function" in refusal(MATH)


@pytest.mark.parametrize("text", [MATH, "\ufeff" + MATH.replace("\n", "\r\n")])
def test_a_trap_leads_to_its_line_in_each_core_module(text):
    outcome, _ = call(text, "inverse", "0")
    assert (outcome.status, outcome.message) == (134, "integer divide by zero")
    assert [(one.function, text[one.start : one.end]) for one in outcome.frames] == [
        ("$divide", "i32.div_u"),
        ("ratio", "call $divide"),
        ("inverse", "call $ratio"),
    ]


@pytest.mark.parametrize(
    "code",
    [
        "(if (local.get 0) (then nop ‸unreachable)) (if (i32.const 0) (then unreachable))",
        "(block (br_if 0 (i32.eqz (local.get 0))) ‸unreachable)",
        "(i32.store (i32.const 0) (i32.add (‸i32.load (local.get 0)) (local.get 0)))",
    ],
)
def test_a_trap_is_not_blamed_on_an_instruction_that_cannot_trap(code):
    marked = f"""(component (core module $m (memory 1) (func (export "f") (param i32) {code}))
      (core instance $i (instantiate $m))
      (func (export "f") (param "n" s32) (canon lift (core func $i "f"))))"""
    assert call(marked.replace("‸", ""), "f", "-4")[0].frames[0].start == marked.index("‸")


def test_a_trap_in_a_binary_has_the_offsets_of_the_file(tmp_path):
    (tmp_path / "c.wat").write_text(MATH, "utf-8")
    assert run("build", tmp_path / "c.wat").exit_code == 0
    binary = (tmp_path / "c.wasm").read_bytes()
    frames = call(binary, "inverse", "0")[0].frames
    assert [binary[one.start] for one in frames] == [0x6E, 0x10, 0x10]
    assert call(binary, "deep")[0].message == "call stack exhausted"


def test_missing_imports_follow_the_rules_of_any_run():
    outcome, output = call(IMPORTING, "f")
    assert output == "my:host/all#log(-1, true)\n"
    assert outcome.stand_ins == "stood in for missing imports: function my:host/all#log"
    assert outcome.message.startswith("my:host/all#seed() was called, but nothing supplies it")
    assert IMPORTING[outcome.frames[0].start :].startswith("call $seed")
    assert call(IMPORTING, "f", unknown_imports=UnknownImports.DEFAULT)[0].results == ("0",)


@pytest.mark.parametrize(
    ("text", "flags", "status", "words"),
    [
        (MATH.replace("i32.div_u", "f32.div"), [], 1, "c.wat:6:"),
        ("(component\n(type (record)))", [], 1, "on line 2: Wasmtime refuses this"),
        (MATH, ["--profile"], 2, "can be run but not debugged, profiled or preloaded"),
        (MATH, ["--read", "0:1"], 2, "keeps its memories to itself"),
    ],
)
def test_refusals(tmp_path, text, flags, status, words):
    (tmp_path / "c.wat").write_text(text, "utf-8")
    result = run("run", tmp_path / "c.wat", "--invoke", "inverse", "1", *flags)
    assert (result.exit_code, words in result.stderr) == (status, True), result.stderr
