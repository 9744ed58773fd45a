"""`build --dts`, judged by TypeScript's compiler and by Node.js."""

import subprocess
from pathlib import Path

import pytest

from tests.support.cli import run
from tests.support.outside import require_tool

MODULE = r"""(module
  ;; Shows a value.
  (import "env" "log" (func $log (param $value i64)))
  (import "env" "pair" (func $pair (result i32 f64)))
  (import "env" "base" (global $base i64)) ;; where counting starts
  (import "env" "table" (table 1 funcref))
  (import "the host" "failed" (tag $failed (param i32)))
  (memory (export "memory") 1)
  (global (export "count") (mut i32) (i32.const 0))
  (global (export "limit") i64 (i64.const 9))
  (export "failed" (tag $failed))
  (export "table" (table 0))
  ;; Adds to the base.
  ;; */ export const escaped: 1; /* @deprecated [a](b)
  (func (export "add") (param $first-one i64) (result i64)
    (call $log (local.get 0))
    (i64.add (global.get $base) (local.get 0)))
  (func (export "pair") (result i32 f64) call $pair)
  (func (export "same") (param externref) (result externref) local.get 0)
  (func (export "vector") (result v128) v128.const i64x2 0 0)
  (func (export "a\"; b\n\u{2028}") (param $this i32) (param $0 i32) (param $a.b i32)
    (param $a_b i32) (param $"x: 1) => 1; //" i32) (param i32) (param $p5 i32)))
"""
# The compiler fails if a line after @ts-expect-error has no error.
HOST = r"""
import type { Exports, Imports } from "./m.js";
declare const bytes: BufferSource;

const imports: Imports = {
  env: {
    log: (value) => console.log(value + 1n),
    pair: () => [1, 2.5],
    base: 40n,
    table: new WebAssembly.Table({ element: "anyfunc", initial: 1 }),
  },
  "the host": { failed: new WebAssembly.Tag({ parameters: ["i32"] }) },
};
const { instance } = await WebAssembly.instantiate(bytes, imports as {});
const m = instance.exports as unknown as Exports;
const sum: bigint = m.add(2n);
const [one, other]: [number, number] = m.pair();
m.count.value = 7;
m['a"; b\n\u2028'](1, 2, 3, 4, 5, 6, 7);
console.log(sum, one, other, m.count.value, m.limit.value + 1n, m.same("x"));
console.log(m.memory.buffer.byteLength, m.table.length, m.failed instanceof WebAssembly.Tag);

const mistakes = [
  // @ts-expect-error
  () => m.add(2),
  // @ts-expect-error
  () => m.add(),
  // @ts-expect-error
  () => m.ad(2n),
  // @ts-expect-error
  () => m.vector(),
  // @ts-expect-error
  () => m.memory(),
  // @ts-expect-error
  () => (m.limit.value = 1n),
  // @ts-expect-error
  () => (m.count.value = 1n),
];
console.log(mistakes.filter((mistake) => { try { mistake(); return true; } catch {} }).length);
// @ts-expect-error
const lacking: Imports = { env: imports.env };
// @ts-expect-error
const single: Imports["env"]["pair"] = () => 1;
// @ts-expect-error
const narrow: Imports["env"]["base"] = 40;
// @ts-expect-error
const number: Imports["the host"]["failed"] = 1;
// @ts-expect-error
const memory: Imports["the host"]["failed"] = m.memory;
// @ts-expect-error
const call: Imports["the host"]["failed"] = m.add;
const again: Imports["the host"]["failed"] = m.failed;
new WebAssembly.Exception(m.failed, [1]);
// @ts-expect-error
type Escaped = typeof import("./m.js").escaped;
"""


def declared(put, text, *flags):
    result = run("build", put("m.wat", text), "--dts", *flags)
    assert result.exit_code == 0, result.output
    return Path("m.d.ts").read_text("utf-8")


def test_typescript_takes_right_calls_and_refuses_those_that_throw(put):
    tsc = require_tool("tsc", "npm install --global typescript")
    node = require_tool("node", "install Node.js")
    declared(put, MODULE)
    put("host.mts", HOST)
    options = ["--strict", "--target", "es2022", "--module", "nodenext", "--skipDefaultLibCheck"]
    checked = subprocess.run([tsc, *options, "host.mts"], capture_output=True, text=True)
    assert (checked.returncode, checked.stdout) == (0, "")
    start = 'globalThis.bytes = fs.readFileSync("m.wasm"); import("./host.mjs")'
    ran = subprocess.run([node, "-e", start], capture_output=True, text=True)
    assert ran.stdout.splitlines() == ["3n", "42n 1 2.5 7 10n x", "65536 1 true", "0"], ran.stderr


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_names_and_comments_stay_text(put, line_end):
    text = declared(put, MODULE.replace("\n", line_end).encode("utf-8-sig"))
    assert "    /** Shows a value. */\n    log: (value: bigint) => void;\n" in text
    assert '/** where counting starts */\n    base: bigint | WebAssembly.Global<"i64">;' in text
    assert r"   * \*\/ export const escaped: 1; /\* \@deprecated \[a](b)" + "\n   */\n" in text
    assert "readonly add: (first_one: bigint) => bigint;" in text
    names = ["_this", "_0", "a_b", "a_b_3", "x__1_____1____", "p5", "p5_6"]
    params = ", ".join(f"{name}: number" for name in names)
    assert rf'readonly "a\"; b\n\u2028": ({params}) => void;' in text
    assert declared(put, MODULE, "-O") == text


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("(ref extern)", "{} | undefined"),
        ("anyref", "unknown"),
        ("eqref", "number | object | null"),
        ("(ref i31)", "number"),
        ("(ref $struct)", "object"),
        ("(ref null $func)", "Function | null"),
        ("nullref", "null"),
        ("(ref none)", "never"),
    ],
)
def test_references(put, written, expected):
    text = f'(type $struct (struct)) (type $func (func)) (func (export "f") (param {written}))'
    assert f"f: (p0: {expected}) => void;" in declared(put, text)


def test_an_import_that_is_repeated_or_built_in(put):
    text = declared(
        put,
        """(import "m" "f" (func (param i32))) (import "m" "f" (func (param i64)))
        (import "wasm:js-string" "test" (func (param externref) (result i32)))""",
    )
    assert "f: ((p0: number) => void) & ((p0: bigint) => void);" in text
    assert '"wasm:js-string"?: {' in text


def test_string_constants_are_optional(put):
    imports = [f'(import "{name}" "hello" (global (ref extern)))' for name in ("'", "env")]
    text = declared(put, " ".join([*imports, '(import "s" "f" (func))']))
    assert [line for line in text.splitlines() if line.endswith(": {")] == [
        """  "'"?: {""",
        "  env: {",
        "  s: {",
    ]


def test_the_members_of_a_group_have_their_own_comments(put):
    group = """;; The clock.
    (import "clock"
      ;; In seconds.
      (item "now" (func (result f64)))
      (item "zone" (func (result i32))) ;; in minutes
      (item "stop" (func)))"""
    lines = [line.strip() for line in declared(put, group).splitlines() if "/**" in line]
    assert lines == ["/** In seconds. */", "/** in minutes */", "/** The clock. */"]


def test_a_binary_gives_its_names_and_the_file_follows_the_output(put):
    run("build", put("m.wat", MODULE), "--names")
    assert run("build", "m.wasm", "--dts", "--out-dir", "out").exit_code == 0
    assert "add: (first_one: bigint) => bigint;" in Path("out/m.d.ts").read_text()


def test_refusals_write_nothing(put):
    own = put("m.d.ts", "export type Mine = 1;")
    result = run("build", put("m.wat", MODULE), "--dts")
    assert result.exit_code == 2 and "no build wrote m.d.ts" in result.stderr
    assert own.read_text() == "export type Mine = 1;" and not Path("m.wasm").exists()
    assert "name a file with -o" in run("build", "-", "--dts", input=MODULE).stderr
