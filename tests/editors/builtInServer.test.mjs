import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { BuiltInServer } from "./support/builtIn.mjs";
import { BROKEN, eventually, GOOD, THREE_MODULES } from "./support/common.mjs";

const ROOT = "vscode-vfs://host%2Bid/owner/repository";
const UNUSED = '(module (func $idle) (func (export "f")))';

function moduleOf(functions) {
  const body = "(local.set 0 (i32.add (local.get 0) (i32.const 1)))".repeat(20);
  const func = (index) => `(func $f${index} (export "${index}") (param i32) ${body})\n`;
  return `(module\n${Array.from({ length: functions }, (_, index) => func(index)).join("")})`;
}

describe("The built-in server, in a virtual workspace", { timeout: 600_000 }, () => {
  const server = new BuiltInServer();
  const at = (name) => `${ROOT}/${name}`;
  before(() =>
    server.start(ROOT, {
      "main.wat": BROKEN,
      "strict/wat-lsp.toml": '\ufeff[lints]\r\nunused = "off"\r\n',
      "strict/deep/unused.wat": UNUSED,
      "a%20b/%C3%A9.wat": GOOD,
      "a%20b/%C3%A9.wast": '(assert_return (invoke "pick" (i32.const 0)) (i32.const 20))',
      "node_modules/other.wat": GOOD,
      "names.wat": "(module (func $_ZN4core3fmt5write17h0123456789abcdefE))",
      "locked/good.wat": GOOD,
      "linked.wat": GOOD.replaceAll("$scale", "$times"),
      "linked.d.ts": "export type Mine = 1;",
      "component.wat": "(component)",
      "linked.wasm.map": "A linker's map",
    }),
  );
  after(() => server.stop());

  test("runs on WebAssembly, and finds an error", async () => {
    server.open(at("main.wat"));
    assert.deepEqual(await server.diagnostics(at("main.wat")), ["type-mismatch"]);
    assert.match(server.log[0], /on emscripten$/);
  });

  test("has wat-lsp.toml from the first diagnostics on, and follows it", async () => {
    const uri = at("strict/deep/unused.wat");
    server.open(uri);
    assert.deepEqual(await server.diagnostics(uri), []);
    server.files.delete(at("strict/wat-lsp.toml"));
    assert.deepEqual(await server.diagnostics(uri), ["unused"]);
    server.write(at("wat-lsp.toml"), 'lints.unused = "off"');
    assert.deepEqual(await server.diagnostics(uri), []);
  });

  test("lists a closed script, and links an open one to the module beside it", async () => {
    const uri = at("a%20b/%C3%A9.wast");
    assert.equal((await server.command("tests", { uri })).tests.length, 1);
    server.open(uri);
    const position = { line: 0, character: 25 };
    const found = await server.request("textDocument/definition", {
      textDocument: { uri },
      position,
    });
    assert.equal(found.uri, at("a%20b/%C3%A9.wat"));
  });

  test("finds symbols in closed files, also by their demangled names", async () => {
    const search = async (query) =>
      (await server.request("workspace/symbol", { query })).map(({ location }) => location.uri);
    assert.deepEqual(await search("core::fmt::write"), [at("names.wat")]);
    const holders = ["a%20b/%C3%A9.wat", "locked/good.wat", "main.wat"].map(at);
    assert.deepEqual(
      [...new Set(await search("$scale"))].filter((uri) => uri !== at("linked.wat")).sort(),
      holders,
    );
    server.files.delete(at("names.wat"));
    await eventually(async () => assert.deepEqual(await search("core::fmt::write"), []));
  });

  test("builds into the workspace, prints the binary, and locates an offset", async () => {
    const uri = at("a%20b/%C3%A9.wat");
    server.open(uri);
    await server.command("build", { uri, debug: true, sourceMap: true, dts: true });
    const types = Buffer.from(server.files.get(at("a%20b/%C3%A9.d.ts")).content).toString();
    assert.match(types, /readonly scale: \(/);
    const { content } = server.files.get(at("a%20b/%C3%A9.wasm"));
    assert.equal(new WebAssembly.Instance(new WebAssembly.Module(content)).exports.scale(6), 42);
    const map = JSON.parse(Buffer.from(server.files.get(at("a%20b/%C3%A9.wasm.map")).content));
    assert.deepEqual(map.sources, ["%C3%A9.wat"]);
    const data = Buffer.from(content).toString("base64");
    assert.match((await server.command("print", { uri: at("x.wasm"), data })).text, /i32\.mul/);
    const trace = `0x${content.indexOf(0x6a).toString(16)}`;
    assert.match(
      (await server.command("locate", { uri, trace })).frames[0].instruction,
      /i32\.add/,
    );
  });

  test("fails a build that cannot be written, or that would lose a file", async () => {
    server.open(at("locked/good.wat"));
    const locked = server.command("build", { uri: at("locked/good.wat") });
    await assert.rejects(locked, /cannot write good.wasm: it is locked/);
    server.open(at("linked.wat"));
    const build = () => server.command("build", { uri: at("linked.wat"), sourceMap: true });
    await assert.rejects(build(), /is not a source map/);
    server.files.set(at("linked.wasm.map"), { stamp: { mtime: 0, size: 9 } }); // unreadable
    await assert.rejects(build(), /is not a source map/);
    const typed = server.command("build", { uri: at("linked.wat"), dts: true });
    await assert.rejects(typed, /no build wrote linked.d.ts/);
    assert.ok(!server.files.has(at("linked.wasm")));
  });

  test("says that it cannot build a component", async () => {
    server.open(at("component.wat"));
    await assert.rejects(server.command("build", { uri: at("component.wat") }), /needs Wasmtime/);
  });

  test("links files that are not open, follows them, and renames across them", async () => {
    for (const [name, text] of Object.entries(THREE_MODULES)) server.write(at(`app/${name}`), text);
    const uri = at("app/main.wat");
    const exporter = at("app/lib/alloc.wat");
    const seen = [];
    const comes = (expected) =>
      eventually(async () => {
        const codes = await server.diagnostics(uri);
        seen.push(...codes);
        assert.deepEqual(codes, expected);
      });
    server.open(uri);
    await comes(["unmet-import"]);
    assert.deepEqual(seen, ["unmet-import"], "a file that was on its way must not be missing");
    server.write(exporter, THREE_MODULES["lib/alloc.wat"].replace('"malloc"', '"maloc"'));
    await comes([]);
    server.write(at("app/deep/user.wat"), '(import "alloc" "maloc" (func))');
    const place = { textDocument: { uri }, position: { line: 1, character: 21 } };
    const { changes } = await server.request("textDocument/rename", { ...place, newName: "new" });
    assert.deepEqual(Object.keys(changes).sort(), [at("app/deep/user.wat"), exporter, uri]);
    server.files.delete(exporter);
    await comes(["unknown-module"]);
  });

  test("gives every view", async () => {
    const uri = at("linked.wat");
    const expected = { stackIR: /i32\.const 7/, size: /\$times/, mir: /Int32/ };
    for (const [view, pattern] of Object.entries(expected)) {
      assert.match((await server.command(view, { uri, optimize: "full" })).text, pattern);
    }
  });

  test("answers during a long job, cancels it, and outlives its worker", async () => {
    const uri = at("large.wat");
    server.open(uri, moduleOf(200));
    await server.diagnostics(uri);
    const long = () => server.command("mir", { uri, optimize: "full" });
    const cancelled = long();
    await server.nextJob();
    const hover = { textDocument: { uri: at("main.wat") }, position: { line: 1, character: 10 } };
    assert.match(JSON.stringify(await server.request("textDocument/hover", hover)), /\$scale/);
    server.notify("$/cancelRequest", { id: cancelled.id });
    await assert.rejects(cancelled, /cancelled/i);

    const killed = long();
    server.dismiss(await server.nextJob());
    await assert.rejects(killed, /died/);
    assert.match((await server.command("stackIR", { uri })).text, /\$f199/);
  });

  test("has logged no failure", () => assert.deepEqual(server.log.slice(1), []));
});
