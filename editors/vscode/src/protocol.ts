// The arguments and results of the server's commands.
import type { Position, Range } from "vscode-languageclient";

export type ViewKind = "stackIR" | "size" | "mir" | "asm" | "diff";
export type Optimize = "none" | "stack-ir" | "full";

export interface Mapping {
  line: number;
  range: Range;
}

export interface ViewResult {
  title: string;
  text: string;
  mappings: Mapping[];
  /** In a graph, the source of each of a block's nodes. */
  otherMappings?: Mapping[];
  /** Of a function's passes: which one the text shows, and all that changed it. */
  step?: number;
  steps?: { name: string; summary: string; canSkip: boolean }[];
  /** The function's source. A view of the module has none. */
  range?: Range | null;
  /** The module's or the function's size. Only the size view has it. */
  bytes?: Bytes;
  /** How many modules `bytes` adds up, and whether they are a component's core modules. */
  modules?: number;
  component?: boolean;
}

export interface MirPlace {
  line: number;
  start: number;
  end: number;
}

/** An id or a block in the text of a MIR view. */
export interface MirSymbol {
  definition: MirPlace;
  uses: MirPlace[];
  line: string;
  meaning: string;
}

export interface Bytes {
  written: number;
  optimized: number;
}

export interface BuildResult {
  path: string;
  bytes: number;
}

/** The command behind the server's hover links, lenses and code actions. */
export const OPEN_VIEW = "wat-lsp.openView";

export interface OpenViewArgument {
  view: ViewKind;
  uri: string;
  position?: Position;
}

/** The command behind the server's lenses and code actions that run a function. */
export const RUN_FUNCTION = "wat-lsp.runFunction";

/** The same for the Profile lens. */
export const PROFILE_FUNCTION = "wat-lsp.profileFunction";

export interface RunFunctionArgument {
  uri: string;
  invoke: string;
  /** What to ask the user. With none, the function runs at once. */
  prompt: string | null;
  args: string | null;
}

/** The command behind the server's Debug lenses. */
export const DEBUG = "wat-lsp.debug";

export type DebugArgument =
  (RunFunctionArgument & { runsByItself: boolean }) | { uri: string; assertion: number };

/** A message of the debugger, as far as we read its events. */
export interface AdapterMessage {
  event?: string;
  body?: { category?: string; output?: string; exitCode?: number };
}

export interface Runnable {
  name: string;
  exported: boolean;
  /** Whether it is the start function, so that invoking it would run it twice. */
  runsByItself: boolean;
  params: { name: string | null; type: string }[];
  results: string[];
  prompt: string | null;
  args: string | null;
}

export interface RunnablesResult {
  functions: Runnable[];
  selected: number | null;
}

export interface Frame {
  name: string;
  uri: string | null;
  range: Range | null;
}

export interface RunResult {
  summary: string;
  standIns: string | null;
  trap: { frames: Frame[] } | null;
  /** The lines that show each range of memory, and why each of the others was not read. */
  read: string[];
  unread: string[];
  profile: Profile | null;
}

export interface Profile {
  instructions: number;
  report: string;
  files: FileCounts[];
}

export interface LineCount {
  line: number;
  entered: number;
  instructions: number;
}

export interface FileCounts {
  uri: string;
  functions: { name: string; position: Position; calls: number }[];
  lines: LineCount[];
  branches: { position: Position; label: string; taken: number }[];
}

/** The command behind the server's lenses and code actions that run a script. */
export const RUN_SCRIPT = "wat-lsp.runScript";

export interface RunScriptArgument {
  uri: string;
  only?: number[];
}

export interface TestsResult {
  version: number | null;
  tests: { index: number; label: string; range: Range }[];
}

export interface Place {
  uri: string;
  range: Range;
}

export interface Verdict {
  /** The assertion's number. A command that is no assertion has none. */
  index: number | null;
  range: Range;
  outcome: "passed" | "failed" | "skipped";
  message: string | null;
  expected: string | null;
  got: string | null;
  frames: (Place & { name: string })[];
}

export interface TestResult {
  version: number | null;
  summary: string;
  success: boolean;
  /** The errors in the script's own text, or in the file that it tests. */
  errors: (Place & { message: string })[];
  coverage: FileCounts[] | null;
}

/** The notification, and the debugger's event and request, for a program that waits for input. */
export const INPUT = "wat-lsp/input";

type Versioned = Pick<TestResult, "version">;

/** What a run tells while it goes on, by the method of each notification. */
export interface RunEvents {
  "wat-lsp/output": (output: { text: string }) => void;
  [INPUT]?: () => void;
  "wat-lsp/began"?: (command: Pick<Verdict, "index" | "range"> & Versioned) => void;
  "wat-lsp/result"?: (verdict: Verdict & Versioned) => void;
}

export const RUN_EVENTS = ["wat-lsp/output", INPUT, "wat-lsp/began", "wat-lsp/result"] as const;
