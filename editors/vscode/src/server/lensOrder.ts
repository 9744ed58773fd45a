// Keeps any answer about a list of lenses from arriving after the list that replaces it. VS Code gives
// the commands that it has resolved to whichever lenses are on that line by then, and keeps them.
import type * as vscode from "vscode";
import { PendingAnswers } from "./pendingAnswers";

type Lenses = vscode.CodeLens[] | null | undefined;

interface Listing {
  current: Set<vscode.CodeLens>;
  resolving: PendingAnswers;
}

export class LensOrder {
  private readonly byDocument = new WeakMap<vscode.TextDocument, Listing>();
  private readonly byLens = new WeakMap<vscode.CodeLens, Listing>();

  async list(document: vscode.TextDocument, lenses: Lenses): Promise<Lenses> {
    const listing: Listing = this.byDocument.get(document) ?? {
      current: new Set(),
      resolving: new PendingAnswers(),
    };
    this.byDocument.set(document, listing);
    while (!listing.resolving.isEmpty) await listing.resolving.sent();
    listing.current = new Set(lenses);
    lenses?.forEach((lens) => this.byLens.set(lens, listing));
    return lenses;
  }

  async resolve(
    lens: vscode.CodeLens,
    ask: () => vscode.ProviderResult<vscode.CodeLens>,
  ): Promise<vscode.CodeLens | null | undefined> {
    const listing = this.byLens.get(lens);
    if (!listing) return ask();
    return listing.current.has(lens) ? listing.resolving.track(ask()) : undefined;
  }
}
