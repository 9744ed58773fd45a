// What both editors' typing tests type: the files of typed/, which are as the formatter has them.
import { readFileSync } from "node:fs";
import { join } from "node:path";

export function sample(name) {
  return readFileSync(join(import.meta.dirname, "..", "typed", name), "utf8");
}

/** Returns the lines as they are typed: with no indentation, and no break after the last. */
export function typedLines(text) {
  return text
    .trimEnd()
    .split("\n")
    .map((line) => line.trim());
}

/** Strips the indentation, but not of a comment's further lines, which start with dots. */
export function withoutMargins(text) {
  return text.replace(/^ +(?! |(;; )?\.\.\.)/gm, "");
}

/** Returns where Enter must put the cursor for a line, before its first word is known. */
export function widthAfterEnter(line) {
  return line.search(/\S/) + (/^\s*(end|else)\b/.test(line) ? 2 : 0);
}

/** Whether a line ends in a word that completion offers, so that a popup is open at its end. */
export function endsInOfferedWord(line) {
  return /^\(?(?!end|else)[a-z][\w.]+$|^(local\.\w+|br_if) \$\w+$/.test(line.trim());
}

/** Types in VS Code faster than any typist: no key waits for the one before it to be handled. */
export async function burst(code, text) {
  await code.readyForKeys();
  const { keyboard } = code.page;
  return Promise.all([...text].map((key) => keyboard.press(key)));
}

/** Replaces VS Code's text. Inserted text would count as typed, and be indented. */
export async function pasteOverAll(code, text) {
  await code.press("Escape", "Control+a", "Delete");
  if (!text) return;
  await code.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await code.page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await code.press("Control+v");
}

export const LOOP_HEADER = ["(module", '  (func (export "count") (param $n i32) (result i32)'];
/** Each line of a loop, with the opener that has no `end` once it is typed. */
export const LOOP_LINES = [
  ["block $done", "block $done"],
  ["loop $next", "loop $next"],
  ["local.get $n", "loop $next"],
  ["i32.eqz", "loop $next"],
  ["br_if $done", "loop $next"],
  ["local.get $n", "loop $next"],
  ["i32.const 1", "loop $next"],
  ["i32.sub", "loop $next"],
  ["local.set $n", "loop $next"],
  ["br $next", "loop $next"],
  ["end", "block $done"],
];
