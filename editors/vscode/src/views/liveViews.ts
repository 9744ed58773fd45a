import * as vscode from "vscode";
import type { Server } from "../server/server";
import { activeSourceEditor, isSame } from "../sources";
import { LiveView, type ViewState, type ViewType } from "./liveView";

/** Every open view, as text or as a graph. It tells them what happens in the editors. */
export class LiveViews implements vscode.Disposable {
  private readonly views = new Set<LiveView>();
  private readonly changed = new vscode.EventEmitter<LiveView>();
  private readonly subscriptions: vscode.Disposable[];
  /** The source editor that was active last. */
  private followed = activeSourceEditor();

  readonly onDidChange = this.changed.event;

  constructor(private readonly server: Server) {
    const { window, workspace } = vscode;
    const each = (tell: (view: LiveView) => void) => this.views.forEach(tell);
    this.subscriptions = [
      server.onDidStart(() => each((view) => view.refresh())),
      window.onDidChangeActiveTextEditor(() => this.follow()),
      window.onDidChangeTextEditorSelection(({ textEditor }) =>
        each((view) => view.onCursor(textEditor)),
      ),
      workspace.onDidChangeTextDocument((event) => each((view) => view.onEdit(event))),
      workspace.onDidCloseTextDocument((document) => each((view) => view.onOpenOrClose(document))),
      workspace.onDidOpenTextDocument((document) => {
        each((view) => view.onOpenOrClose(document));
        // The active document may just have been given the language wat.
        if (document === window.activeTextEditor?.document) this.follow();
      }),
      workspace.onDidRenameFiles(({ files }) => {
        for (const { oldUri, newUri } of files) each((view) => view.onRename(oldUri, newUri));
      }),
    ];
  }

  /** Makes a view. One that is not locked starts at the source that was active last, if any was. */
  create(type: ViewType, state: ViewState): LiveView {
    const view: LiveView = new LiveView(this.server, type, state, () => this.views.delete(view));
    this.views.add(view);
    this.catchUp(view);
    view.onDidChange(() => this.changed.fire(view));
    return view;
  }

  /** Returns the view in which to show a source: the one locked to it, or else the unlocked one. */
  find(type: ViewType, source: vscode.Uri): LiveView | undefined {
    const candidates = [...this.views].filter((view) => view.type === type);
    return (
      candidates.find((view) => view.locked && isSame(view.source, source)) ??
      candidates.find((view) => !view.locked)
    );
  }

  /** Draws the graphs again, whose counts come and go with a profile. */
  refreshGraphs(): void {
    for (const view of this.views) if (view.type.format === "dot") view.refresh();
  }

  toggleLock(view: LiveView): void {
    view.setLocked(!view.locked);
    this.catchUp(view);
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions, ...this.views).dispose();
  }

  private follow(): void {
    const editor = activeSourceEditor();
    if (!editor) return;
    this.followed = editor;
    for (const view of this.views) view.onActivate(editor);
  }

  private catchUp(view: LiveView): void {
    if (this.followed && !this.followed.document.isClosed) view.onActivate(this.followed);
  }
}
