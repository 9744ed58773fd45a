// Runs the real server for a script, and lets a refresh of the inlay hints overtake some answers.
// While `<script>.hold` exists it keeps hints back, and says so with `<script>.held`.
import { spawn } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { program } from "./common.mjs";

const [script, ...args] = process.argv.slice(2);
const server = spawn(program("wat-lsp"), args, { stdio: ["inherit", "pipe", "inherit"] });
const held = [];
let unread = "";

function relay(message) {
  if (message.includes("paddingLeft") && existsSync(`${script}.hold`)) {
    held.push(message);
    writeFileSync(`${script}.held`, "");
    return;
  }
  process.stdout.write(message, "latin1");
  if (message.includes("workspace/inlayHint/refresh") && held.length > 0) {
    rmSync(`${script}.hold`);
    process.stdout.write(held.splice(0).join(""), "latin1");
  }
}

for await (const chunk of server.stdout.setEncoding("latin1")) {
  unread += chunk;
  for (let header; (header = /^Content-Length: (\d+).*?\r\n\r\n/s.exec(unread));) {
    const end = header[0].length + Number(header[1]);
    if (unread.length < end) break;
    relay(unread.slice(0, end));
    unread = unread.slice(end);
  }
}
