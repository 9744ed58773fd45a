// Drives VS Code (code-server, with the built .vsix installed) in headless Chromium.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { chromium } from "playwright-core";
import {
  eventually,
  folderWith,
  loses,
  PATIENCE_MS,
  program,
  PROJECT,
  shows,
  writeFiles,
} from "./common.mjs";

const CALM_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.cursorBlinking": "solid",
  "editor.minimap.enabled": false,
  "extensions.autoCheckUpdates": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "telemetry.telemetryLevel": "off",
  "security.workspace.trust.enabled": false,
  "workbench.colorTheme": "Dark Modern",
  "workbench.hover.delay": 3_600_000, // or the resting mouse's tooltip covers the next click's target
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

/** How long after a change of the cursor or the problems VS Code asks for its light bulb. */
const LIGHT_BULB_DELAY_MS = 250;

/** Settings that put the extension in the browser's own extension host. */
export const IN_BROWSER = { "remote.extensionKind": { "wat-lsp.wat-lsp": ["web"] } };

/** Settings that open the workspace in Restricted Mode. */
export const UNTRUSTING = {
  "security.workspace.trust.enabled": true,
  "security.workspace.trust.startupPrompt": "never",
};

/** Returns a PATH with what code-server's launcher needs, and so without Python or wat-lsp. */
export function barePath() {
  const folder = folderWith();
  for (const name of ["dirname", "readlink", "uname"])
    symlinkSync(program(name), join(folder, name));
  return folder;
}

export class VSCode {
  /** The addresses outside that the page has asked for. */
  blocked = [];

  async start({
    workspace,
    settings = {},
    path = process.env.PATH,
    env = {},
    viewport = { width: 1500, height: 900 },
    deviceScaleFactor,
  }) {
    this.workspace = workspace;
    this.home = folderWith();
    writeFiles(this.home, {
      "User/settings.json": JSON.stringify({ ...CALM_SETTINGS, ...settings }),
    });
    const folders = [
      "--user-data-dir",
      this.home,
      "--extensions-dir",
      join(this.home, "extensions"),
      "--config",
      join(this.home, "config.yaml"),
    ];
    // conda-forge's code-server must run on the Node.js that is beside it.
    const PATH = dirname(program("code-server")) + delimiter + path;
    const options = {
      env: {
        ...process.env,
        EXTENSIONS_GALLERY: "{}",
        XDG_DATA_HOME: this.home,
        // As `code` sets in a terminal: take this PATH, not the login shell's.
        VSCODE_CLI: "1",
        ...env,
        PATH,
      },
    };
    const vsix = join(PROJECT, "editors/vscode/wat-lsp.vsix");
    execFileSync(program("code-server"), [...folders, "--install-extension", vsix], options);
    const flags = [
      "--auth",
      "none",
      "--bind-addr",
      "127.0.0.1:0",
      "--disable-telemetry",
      "--disable-update-check",
      "--disable-proxy",
    ];
    this.server = spawn(program("code-server"), [...folders, ...flags], {
      ...options,
      detached: true,
    });
    process.prependOnceListener("exit", this.#endServer);
    let output = "";
    this.server.stdout.on("data", (data) => (output += data));
    this.server.stderr.on("data", (data) => (output += data));
    const address = /http:\/\/127\.0\.0\.1:\d+/;
    await shows(() => output, address);

    this.browser = await chromium.launch({
      executablePath: program("chromium"),
      // Routes miss service workers and the browser's own requests, so no other name resolves.
      args: [
        "--disable-gpu",
        "--disable-quic",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      ],
    });
    this.page = await this.browser.newPage({ viewport, deviceScaleFactor });
    this.page.setDefaultTimeout(PATIENCE_MS);
    await this.page.context().route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => {
        this.blocked.push(route.request().url());
        return route.abort();
      },
    );
    await this.page.goto(`${address.exec(output)[0]}/?folder=${encodeURIComponent(workspace)}`, {
      waitUntil: "commit",
    });
    await this.#workbench();
  }

  async reload() {
    const loaded = this.page.waitForEvent("load");
    await this.command("Developer: Reload Window");
    await loaded;
    await this.#workbench();
  }

  async stop() {
    // SCREENSHOTS names a folder for each window's last state, which helps with a failure.
    const folder = process.env.SCREENSHOTS;
    if (folder)
      await this.page?.screenshot({ path: join(folder, `${basename(process.argv[1])}.png`) });
    await this.browser?.close();
    this.#endServer();
  }

  configure(settings) {
    writeFiles(this.workspace, { ".vscode/settings.json": JSON.stringify(settings) });
  }

  /** Opens a file with a double click in the Explorer. */
  async open(name) {
    // The event goes to the row itself, which a new file or a banner could move between two clicks.
    await this.#explorerRow(name).dispatchEvent("dblclick", { detail: 2 });
    await this.#showsFile(name);
    await this.hasFocus(0);
  }

  /** Opens a file with a single click in the Explorer. Its tab must not open on top of a view. */
  async preview(name) {
    await this.#explorerRow(name).click();
    await this.#showsFile(name);
  }

  async rename(name, newName) {
    await this.preview(name);
    await this.press("F2");
    await this.page.locator(".explorer-folders-view input").fill(newName);
    await this.press("Enter");
    await this.#explorerRow(newName).waitFor();
  }

  async showExplorer() {
    await this.command("File: Focus on Files Explorer");
    await this.page.locator(".explorer-folders-view:focus-within").waitFor();
  }

  /** Starts a command from the palette. Wait for its effect, or it may take the focus later. */
  async command(title) {
    await this.#quickInput("F1", `>${title}`, title);
  }

  async goTo(line, column) {
    await this.#quickInput("Control+g", `:${line}:${column}`, `line ${line}`);
    await shows(() => this.status(), new RegExp(`Ln ${line}, Col ${column}\\b`));
  }

  /** Waits until a group is the active one, and its editor has the keyboard. */
  async hasFocus(group) {
    await this.group(group).and(this.page.locator(".active")).waitFor();
    await this.editor(group).and(this.page.locator(".focused")).waitFor();
  }

  /** Waits until a jump has put the source's cursor at `place`, and the keyboard there too. */
  async hasJumpedTo(place) {
    await shows(() => this.status(), place);
    await this.hasFocus(0);
  }

  /** Chooses an entry of the menu behind a group's "…" button. */
  async chooseInTabMenu(group, title) {
    await this.action(group, "More Actions...").click();
    const entry = this.page.getByRole("menuitem", { name: title, exact: true });
    await entry.hover();
    await this.press("Enter");
  }

  /** Closes a tab with its button, which leaves the focus where it is. */
  async closeTab(group, name) {
    const tab = this.group(group).locator(".tab", { hasText: name });
    await tab.hover();
    await tab.getByRole("button", { name: /^Close/ }).click();
  }

  async hasGroups(count) {
    const groups = this.page.locator(".editor-group-container");
    await eventually(async () => assert.equal(await groups.count(), count));
  }

  /** Trusts the workspace, on the page for that, and closes the page. */
  async trust() {
    await this.button(/^Trust\b/)
      .first()
      .click();
    await loses(() => this.status(), /Restricted Mode/);
    const page = this.page.locator(".monaco-modal-editor-block");
    await page.locator(".codicon-close:visible").first().click();
    await page.waitFor({ state: "hidden" });
    await this.page.locator(".part.banner").waitFor({ state: "hidden" });
  }

  async goToSymbol(name) {
    await this.#quickInput("F1", `#${name}`, name);
  }

  /** Types over `length` characters. */
  async replace(line, column, length, text) {
    await this.goTo(line, column);
    await this.press(...Array(length).fill("Shift+ArrowRight"));
    await this.page.keyboard.insertText(text);
  }

  async press(...keys) {
    for (const key of keys) {
      await this.readyForKeys();
      await this.page.keyboard.press(key);
    }
  }

  /**
   * Waits until VS Code knows where the focus is. It notes a lost focus on a timer, which a key can
   * overtake: an Enter then goes to the palette that has just closed, and does nothing.
   */
  readyForKeys() {
    return this.afterTimers(0);
  }

  /** Waits for the page's timers that are due within `delayMs`, however slow the machine is. */
  afterTimers(delayMs) {
    return this.page.evaluate(
      (delay) => new Promise((resume) => setTimeout(resume, delay)),
      delayMs,
    );
  }

  group(index) {
    return this.page.locator(".editor-group-container").nth(index);
  }

  editor(group) {
    return this.group(group).locator(".editor-instance .monaco-editor").first();
  }

  /** Returns an editor's visible text, with its inlay hints. Rows are not in order in the page. */
  async text(group) {
    return (await this.#rows(group, ".view-lines > .view-line")).map((row) => row.text).join("\n");
  }

  /** Returns the lines that have a background of the extension's. */
  async highlighted(group) {
    const marks = await this.#rows(
      group,
      ".view-overlays > div:has([class*=TextEditorDecorationType])",
    );
    const rows = await this.#rows(group, ".view-lines > .view-line");
    return rows
      .filter((row) => marks.some((mark) => mark.top === row.top))
      .map((row) => row.text.trim())
      .join("\n");
  }

  /** Returns the visible lines that have dimmed text. */
  async dimmed(group) {
    const rows = await this.#rows(group, ".view-lines > .view-line");
    return rows.flatMap((row) => (row.isDimmed ? row.text : [])).join("\n");
  }

  line(group, text) {
    return this.editor(group).locator(".view-lines > .view-line", { hasText: text }).first();
  }

  /** Clicks `x` pixels into a line. If a lens moves it meanwhile, no scrolling hides that spot. */
  clickInLine(group, text, x) {
    return this.line(group, text).click({ position: { x, y: 5 }, scroll: "none" });
  }

  tabs(group) {
    return this.read(this.group(group).locator(".tab .label-name"));
  }

  /** A button in a group's title bar. */
  action(group, name) {
    return this.group(group).locator(".editor-actions").getByRole("button", { name });
  }

  /** The page of the web view that is on show. */
  graph() {
    return this.page.frameLocator("iframe.webview.ready:visible").frameLocator("#active-frame");
  }

  lens(group, name) {
    return this.editor(group).locator(".codelens-decoration a", { hasText: name }).first();
  }

  lenses(group) {
    return this.read(this.editor(group).locator(".codelens-decoration"));
  }

  status() {
    return this.read(this.page.locator(".statusbar-item"));
  }

  async errorCount() {
    return this.read(this.page.locator('[id="status.problems"]')).then(
      (text) => text.trim().split(/\s+/)[0],
    );
  }

  /** Opens the extension's log, and waits until what is in sight of it matches every pattern. */
  async logShows(...patterns) {
    await this.command("WAT: Show Log");
    await this.page.locator(".part.panel .monaco-editor.focused").waitFor();
    const lines = this.page.locator(".part.panel .view-line");
    for (const pattern of patterns) await shows(() => this.read(lines), pattern);
  }

  /** Counts the page's workers that the extension has started for Python. */
  async pythonsInBrowser() {
    const names = this.page.workers().map((worker) => worker.evaluate("self.name").catch(() => ""));
    return (await Promise.all(names)).filter((name) => name.includes("wat-lsp pythonWorker"))
      .length;
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  notifications() {
    return this.read(this.page.locator(".notifications-toasts .notification-list-item-message"));
  }

  async hover(line, column, pattern) {
    await this.lens(0, /./).waitFor(); // a lens is a link only while a server is there to answer
    await this.goTo(line, column);
    await this.press("Control+k", "Control+i");
    await shows(() => this.read(this.page.locator(".monaco-hover:visible")), pattern);
  }

  /** Takes the first code action at the cursor, which must have this in its title. */
  async takeAction(title) {
    await this.#askForActions();
    await this.page
      .locator(".action-widget .monaco-list-row.focused", { hasText: title })
      .waitFor();
    await this.press("Enter");
  }

  /** Opens the menu of code actions, and returns its rows, headings included. */
  async actionMenu() {
    await this.#askForActions();
    const rows = this.page.locator(".action-widget .monaco-list-row");
    await this.page.locator(".action-widget .monaco-list-row.focused").waitFor();
    return rows.allInnerTexts();
  }

  saved(name) {
    return readFileSync(join(this.workspace, name), "utf8");
  }

  async read(locator) {
    return (await locator.allInnerTexts()).join("\n").replaceAll("\u00a0", " ");
  }

  #explorerRow(name) {
    return this.page.locator(".explorer-folders-view").getByRole("treeitem", { name }).first();
  }

  /** Waits until the first group shows a file, and the menus know its language. */
  async #showsFile(name) {
    await this.group(0).locator(".tab.active", { hasText: name }).waitFor();
    await this.editor(0)
      .and(this.page.locator(`[data-uri$="/${name}"], [data-uri*="/${name}.wat?"]`))
      .waitFor();
    if (/\.was?t$/.test(name)) await this.group(0).locator('[data-mode-id="wat"]').waitFor();
  }

  /** Waits for the window, and for its file watcher, which misses what is written before it starts. */
  async #workbench() {
    await this.page.locator(".explorer-folders-view .monaco-list-row").first().waitFor();
    let count = 0;
    const probes = this.#explorerRow(/^zz-probe/);
    await eventually(async () => {
      rmSync(join(this.workspace, `zz-probe${count}`), { force: true });
      writeFiles(this.workspace, { [`zz-probe${++count}`]: "" });
      await probes.waitFor({ timeout: 3000 });
    });
    rmSync(join(this.workspace, `zz-probe${count}`));
    await probes.waitFor({ state: "detached" });
  }

  /** Presses Ctrl+. after the light bulb's own request, which would otherwise cancel this one. */
  async #askForActions() {
    await this.afterTimers(LIGHT_BULB_DELAY_MS + 1);
    await this.press("Control+.");
  }

  #endServer = () => {
    if (this.server) process.kill(-this.server.pid, "SIGKILL");
    this.server = undefined;
    process.off("exit", this.#endServer);
  };

  async #quickInput(key, text, entry) {
    await this.press(key);
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page
      .locator(".quick-input-list .monaco-list-row.focused", { hasText: entry })
      .waitFor();
    await this.press("Enter");
  }

  async #rows(group, selector) {
    const rows = await this.editor(group)
      .locator(selector)
      .evaluateAll((elements) =>
        elements.map((row) => ({
          top: parseInt(row.style.top),
          text: row.textContent.replaceAll("\u00a0", " "),
          isDimmed: [...row.querySelectorAll("span")].some(
            (span) => span.computedStyleMap().get("opacity")?.value < 1,
          ),
        })),
      );
    return rows.sort((first, second) => first.top - second.top);
  }
}
