// Somewhere to type for a program that reads standard input, under Run and under Debug.
import * as vscode from "vscode";
import { forTerminal } from "../messages";

const KEPT_OUTPUT = 1 << 16; // characters, from before the terminal opens
const ADVICE = "\x1b[2mThe program reads what you type. Ctrl+D ends its input.\x1b[0m\r\n";
// eslint-disable-next-line no-control-regex
const KEY = /\x1b(?:\[[0-?]*[ -/]*[@-~]|O?.)?|\r\n?|./gsu;
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/u;

/** One program's terminal. It opens when the program first reads, with the output so far. */
export class ProgramTerminal implements vscode.Disposable {
  private readonly screen = new vscode.EventEmitter<string>();
  private terminal: vscode.Terminal | undefined;
  private state: "unopened" | "open" | "closed" = "unopened";
  private hasEnded = false;
  private unshown = "";
  private line: string[] = [];
  /** What was typed ahead. An empty text is the end of the input. */
  private readonly typed: string[] = [];
  private reader: ((text: string) => void) | undefined;

  constructor(
    private readonly name: string,
    private readonly stop: () => void,
  ) {}

  write(text: string): void {
    if (this.state === "unopened") this.unshown = (this.unshown + text).slice(-KEPT_OUTPUT);
    else this.screen.fire(forTerminal(text));
  }

  /** Waits for a line, with its line break. An empty text means the end of the input. */
  read(): Promise<string> {
    if (this.state === "closed") return Promise.resolve("");
    this.terminal ??= vscode.window.createTerminal({
      name: this.name,
      isTransient: true,
      pty: {
        onDidWrite: this.screen.event,
        open: () => this.opened(),
        close: () => this.closed(),
        handleInput: (keys: string) =>
          keys.match(KEY)?.forEach((key) => this.hasEnded || this.press(key)),
      },
    });
    const ahead = this.typed.shift();
    if (ahead !== undefined) return Promise.resolve(ahead);
    this.terminal.show();
    return new Promise((resolve) => (this.reader = resolve));
  }

  /** Stops taking keys. What the program wrote stays on show. */
  end(): void {
    this.hasEnded = true;
  }

  dispose(): void {
    this.terminal?.dispose();
  }

  private opened(): void {
    this.state = "open";
    this.screen.fire(ADVICE + forTerminal(this.unshown));
  }

  private closed(): void {
    this.state = "closed";
    this.give("");
  }

  private press(key: string): void {
    if (key === "\x03") {
      this.stop();
    } else if (key === "\x04") {
      this.give(this.line.splice(0).join(""));
    } else if (/^[\r\n]/.test(key)) {
      this.write("\n");
      this.give(`${this.line.splice(0).join("")}\n`);
    } else if (key === "\x7f" || key === "\b") {
      const erased = this.line.pop();
      if (erased) this.screen.fire("\b \b".repeat(WIDE.test(erased) ? 2 : 1));
    } else if (key === "\t" || !/^\p{Cc}/u.test(key)) {
      this.line.push(key);
      this.write(key === "\t" ? " " : key); // so that it can be erased
    }
  }

  private give(text: string): void {
    if (this.reader) this.reader(text);
    else this.typed.push(text);
    this.reader = undefined;
  }
}
