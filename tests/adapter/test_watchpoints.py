"""Data breakpoints, in both directions."""

from tests.adapter.client import values

WASI = '(import "wasi_snapshot_preview1" "{0}" (func ${0} (param {1}) (result i32)))'
# Each of these writes the byte at 100, and each miss comes as near to it as it can.
WRITES = [
    "(i32.store8 offset=99 (i32.const 1) (i32.const 1))",
    "(f64.store (i32.const 93) (f64.const 1))",
    "(v128.store (i32.const 100) (v128.const i64x2 0 0))",
    "(v128.store16_lane 1 (i32.const 99) (v128.const i64x2 0 0))",
    "(i32.atomic.store (i32.const 100) (i32.const 7))",
    "(drop (i64.atomic.rmw.add (i32.const 96) (i64.const 0)))",
    "(drop (i32.atomic.rmw8.cmpxchg_u (i32.const 100) (i32.const 0x107) (i32.const 9)))",
    "(memory.fill (i32.const 90) (i32.const 0) (i32.const 11))",
    "(memory.copy 0 $far (i32.const 100) (i64.const 0) (i32.const 1))",
    "(memory.init $text (i32.const 99) (i32.const 0) (i32.const 2))",
    "(if (i32.const 1) (then (i32.store (i32.const 97) (i32.const 0))) (else nop))",
    "(drop (call $random_get (i32.const 100) (i32.const 1)))",
    "(drop (call $fd_read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8)))",
    "(drop (call $args_get (i32.const 200) (i32.const 95)))",
]
MISSES = """(i32.store (i32.const 96) (i32.const 1)) (i32.store8 (i32.const 101) (i32.const 1))
  (drop (i32.atomic.load (i32.const 100))) (i32.store $far (i64.const 100) (i32.const 1))
  (drop (memory.atomic.notify (i32.const 100) (i32.const 1)))
  (drop (i32.atomic.rmw.cmpxchg (i32.const 100) (i32.const -1) (i32.const 0)))
  (memory.fill (i32.const 100) (i32.const 0) (i32.const 0))
  (drop (call $args_get (i32.const 200) (i32.const 94)))
  (drop (call $fd_read (i32.const 0) (i32.const 0) (i32.const 1) (i32.const 8)))"""
FILL = """(memory 1) (global $sum (mut i32) (i32.const 0)) (global $fixed i32 (i32.const 1))
(func (export "_start") (local $i i32)
  (loop $again
    (i32.store8 (i32.and (local.get $i) (i32.const 0xfff)) (local.get $i))
    (global.set $sum (i32.add (global.get $sum) (i32.const 1)))
    (br_if $again (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 300000))))
  unreachable)"""  # noqa: E501


def test_every_kind_of_write_is_seen_and_nothing_else(client, launch):
    imports = {"random_get": "i32 i32", "args_get": "i32 i32", "fd_read": "i32 i32 i32 i32"}
    head = " ".join(WASI.format(*one) for one in imports.items())
    head += '(memory (export "memory") 1 1 shared) (memory $far i64 1) (data $text "ab")'
    head += '(data (i32.const 0) "\\62\\00\\00\\00\\08") (func (export "_start") nop'
    launch("\n".join([head, *WRITES, MISSES, "unreachable)"]), stdin="abc", stopOnEntry=True)
    client.go("configurationDone")
    client.watch("100:1")
    lines = range(2, 2 + len(WRITES))
    for line in lines:
        assert client.go("continue")[0] == "data breakpoint"
        assert f"on line {line} wrote the byte at 0x64 of memory 0" in client.stop["text"]
    assert client.go("continue")[0] == "exception"
    for line in reversed(lines):
        assert client.go("reverseContinue")[:2] == ("data breakpoint", line)
    assert list(values(client.scope("Stack")).values()) == ["1 (0x1)", "1 (0x1)"]
    assert (client.number("i32.load8_u 100"), client.go("continue")[0]) == (0, "data breakpoint")
    assert client.number("i32.load8_u 100") == 1


def test_who_wrote_this_byte_in_a_long_loop(client, launch):
    launch(FILL)
    assert client.go("configurationDone")[0] == "exception"
    info = client.ask("dataBreakpointInfo", name="0x10", bytes=2, asAddress=True)
    assert info["description"] == "the 2 bytes at 0x10"
    client.ask("setDataBreakpoints", breakpoints=[{"dataId": info["dataId"]}])
    seen = [(client.go("reverseContinue"), client.number("$i")) for _ in range(3)]
    assert seen == [(("data breakpoint", 4, 6), i) for i in (299025, 299024, 294929)]
    client.watch("$sum", condition="(i32.eq $sum 5)")
    assert (client.go("reverseContinue")[1], client.number("$sum")) == (5, 4)
    client.watch("$sum", hitCondition="% 100000")
    stops = ["continue", "continue", "reverseContinue", "reverseContinue", "continue", "continue"]
    sums = [(client.go(command), client.number("$sum"))[1] for command in stops]
    assert sums == [100004, 200004, 200003, 100003, 100004, 200004]


def test_what_a_client_shows_can_be_watched(client, launch):
    launch(FILL, stopOnEntry=True)
    client.go("configurationDone")
    scopes = {one["name"]: one for one in client.ask("scopes", frameId=1)["scopes"]}

    def info(parent, name):
        assert name in client.unfold(parent)
        handle = parent["variablesReference"]
        return client.ask("dataBreakpointInfo", name=name, variablesReference=handle)

    assert info(scopes["Globals"], "$sum")["description"] == "$sum"
    assert info(scopes["Globals"], "$fixed")["dataId"] is None
    assert info(scopes["Locals"], "$i")["dataId"] is None
    row = client.value("32:16")
    assert info(row, "0x00000021")["description"] == "the byte at 0x21"
    load = client.ask("dataBreakpointInfo", name="i64.load offset=8 $i", frameId=1)
    assert load["description"] == "the 8 bytes at 0x8"
    for name in ("(i32.add 1 2)", "$gone", "0:0", ""):
        assert client.ask("dataBreakpointInfo", name=name, frameId=1)["dataId"] is None
    wanted = [
        {"dataId": "?"}, {"dataId": load["dataId"], "accessType": "read"},
        {"dataId": load["dataId"], "condition": "$i"}, {"dataId": load["dataId"]},
    ]  # fmt: skip
    answers = client.ask("setDataBreakpoints", breakpoints=wanted)["breakpoints"]
    assert [one["verified"] for one in answers] == [False, False, False, True]
    assert (client.go("continue")[0], client.number("$i")) == ("data breakpoint", 8)
