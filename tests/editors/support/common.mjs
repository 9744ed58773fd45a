import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

export const PROJECT = join(import.meta.dirname, "..", "..", "..");
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

export const GOOD = `(module
  (func $scale (export "scale") (param $x i32) (result i32)
    (i32.mul
      (local.get $x)
      (i32.add (i32.const 3) (i32.const 4))))

  (func $pick (export "pick") (param $flag i32) (result i32)
    local.get 0
    if (result i32)
      i32.const 10
      call $scale
    else
      i32.const 20
    end))
`;
export const BROKEN = GOOD.replace("i32.const 4", "i64.const 4");
export const TWO_MODULES = `(component
  (core module $first (func $one (export "one") (result i32) i32.const 1))
  (core module $second (func $two (export "two") (result i32) i32.const 2)))
`;

/**
 * Repeats a check until it stops throwing, and returns its value. A check only reads. To repeat a
 * click or a key would hide a race, so wait for what the action needs, and then act once.
 */
export async function eventually(check, timeoutMs = PATIENCE_MS) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(150);
    }
  }
}

export function shows(read, pattern, timeoutMs) {
  return eventually(async () => assert.match(await read(), pattern), timeoutMs);
}

export function loses(read, pattern) {
  return eventually(async () => assert.doesNotMatch(await read(), pattern));
}

/** Returns a `test` for steps that build on each other: a failure skips the rest. */
export function inSequence() {
  let failed = false;
  return (name, body) =>
    test(name, async (t) => {
      if (failed) return t.skip("an earlier step failed");
      failed = true;
      await body();
      failed = false;
    });
}

const temporary = [];
process.once("exit", () => {
  for (const folder of temporary) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});

/** Makes a temporary folder that holds `files`. Those that start with `#!` are programs. */
export function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "wat-lsp-"));
  temporary.push(folder);
  writeFiles(folder, files);
  return folder;
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, {
      mode: String(content).startsWith("#!") ? 0o755 : 0o644,
    });
  }
}

/** Returns a small binary whose text is over 50 MiB, since it often calls a long name. */
export function binaryWithLongText() {
  const cwd = folderWith({ "long.wat": `(func $${"f".repeat(900)} ${"call 0 ".repeat(60_000)})` });
  execFileSync(program("wat-lsp"), ["build", "--names", "long.wat"], { cwd, stdio: "pipe" });
  return readFileSync(join(cwd, "long.wasm"));
}

export function program(name) {
  const path = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
  return path ?? assert.fail(`These tests need \`${name}\` on PATH. .ci/editors installs it.`);
}

export function pathWithoutServer() {
  return process.env.PATH.split(delimiter)
    .filter((folder) => !existsSync(join(folder, "wat-lsp")))
    .join(delimiter);
}

/** A script that only leaves its process id beside itself, in `<script>.pid`, and fails. */
export const RECORDING_PROGRAM = '#!/bin/sh\necho $$ > "$0.pid"\nexit 1\n';

/** Returns a script that runs the real server and leaves its process id beside itself, in `<script>.pid`. */
export function recordingServer() {
  return `#!/bin/sh\necho $$ > "$0.pid"\nexec "${program("wat-lsp")}" "$@"\n`;
}

export function crash(script) {
  process.kill(Number(readFileSync(`${script}.pid`, "utf8")), "SIGKILL");
}

export function git(folder, ...args) {
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"];
  return execFileSync("git", [...identity, ...args], { cwd: folder, encoding: "utf8" }).trim();
}

/** Commits the project's working tree to a new repository, for installers to clone. */
export function publishedCopy() {
  const copy = join(folderWith(), "wat-lsp");
  const files = git(PROJECT, "ls-files", "--cached", "--others", "--exclude-standard").split("\n");
  for (const name of files.filter((name) => existsSync(join(PROJECT, name)))) {
    cpSync(join(PROJECT, name), join(copy, name));
  }
  git(copy, "init", "--quiet", "--initial-branch=main");
  git(copy, "add", ".");
  git(copy, "commit", "--quiet", "--message=Copy");
  return copy;
}

/** Returns the code block of docs/guide/editors.md that contains `text`. */
export function documented(text) {
  const page = readFileSync(join(PROJECT, "docs/guide/editors.md"), "utf8");
  const blocks = [...page.matchAll(/^```\w+\n(.*?)^```/gms)].map((match) => match[1]);
  return blocks.find((block) => block.includes(text)) ?? assert.fail(`No example has ${text}`);
}

/** A program of three modules. `main.wat` misspells an import, and has yet to import another. */
export const THREE_MODULES = {
  "wat-lsp.toml": '[modules]\nalloc = "lib/alloc.wat"\nbuilt = "built.wasm"\n',
  // It exports an empty function as "f", which is on line 4 of its text.
  "built.wasm": Buffer.from(
    "0061736d0100000001040160000003020100070501016600000a040102000b",
    "hex",
  ),
  "user.wat": '(import "built" "f" (func $f))\n(start $f)\n',
  "lib/alloc.wat": `(module
  ;; Returns the address of new bytes.
  (func $malloc (export "malloc") (param $size i32) (result i32)
    (local.get $size)))
`,
  "list.wat": `(module
  (import "alloc" "malloc" (func $get (param i32) (result i32)))
  (func $push (export "push") (param $value i32) (result i32)
    (call $get (local.get $value))))
`,
  "main.wat": `(module
  (import "alloc" "maloc" (func $new (param i32) (result i32)))

  (func (export "main") (result i32)
    (call $new (i32.const 8))))
`,
};
