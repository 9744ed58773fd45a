"""Turns rewrites into a function's new text. What they leave alone stays as it is written."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Final

from wat_lsp.binary.encoder import is_same
from wat_lsp.ide.savings.layout import PieceWriter
from wat_lsp.ide.savings.pieces import Piece, PieceRole, list_pieces, read_pieces
from wat_lsp.ide.savings.spelling import Speller, in_hexadecimal
from wat_lsp.optimizer.rewrites.record import Replacement, Step
from wat_lsp.syntax.edits import apply_edits
from wat_lsp.syntax.source import Source
from wat_lsp.wasm import ops
from wat_lsp.wasm.blocks import OperandTree, openers_around, operand_trees
from wat_lsp.wasm.code import Instr

_NUMBER: Final = re.compile(r"[\s)]\d")


def rewritten_steps(rewrites: Sequence[Replacement], positions: range) -> list[Step]:
    """Returns what becomes of those positions. The rewrites are in order, and lie within them."""
    instrs = rewrites[0].instrs
    steps: list[Step] = []
    done = positions.start
    for rewrite in rewrites:
        steps += [Step.of(instrs, position) for position in range(done, rewrite.replaced.start)]
        steps += rewrite.steps
        done = rewrite.replaced.stop
    return steps + [Step.of(instrs, position) for position in range(done, positions.stop)]


def splice(source: Source, speller: Speller, rewrites: Sequence[Replacement]) -> str:
    """Returns a function's text, which is all of `source`, after some rewrites."""
    return _Splice(source, speller, rewrites).text()


class _Splice:
    def __init__(self, source: Source, speller: Speller, rewrites: Sequence[Replacement]) -> None:
        self._source = source
        self._instrs = instrs = rewrites[0].instrs
        first, last = rewrites[0].replaced[0], rewrites[-1].replaced[-1]
        trees = operand_trees(instrs, first, last, as_written=True, by_stack=False)
        self._positions = positions = range(trees[0].first, trees[-1].last + 1)
        old_steps = {position: Step.of(instrs, position) for position in positions}
        self._old_steps = old_steps
        self._old = list_pieces(trees, old_steps, instrs)
        self._opening, self._closing = read_pieces(source, self._old, old_steps)
        self._heads = {piece.index: piece for piece in self._old if piece.is_head}
        self._steps = rewritten_steps(rewrites, positions)
        self._heirs = self._choose_heirs()
        around = [instrs[at] for at in openers_around(instrs, positions.start)][::-1]
        self._spelled = speller.spell([step.instr for step in self._steps], around)
        self._was_spelled = speller.spell(instrs[positions.start : positions.stop], around)
        self._hexadecimal = self._find_hexadecimal(rewrites)

    def text(self) -> str:
        pieces = list_pieces(self._nest(), dict(enumerate(self._steps)), self._instrs)
        source, text = self._source, self._source.text
        start, end = self._old[0].start, self._old[-1].start + len(self._old[-1].text)
        if not pieces and not source.remarks(start, end):
            return apply_edits(text, [source.remove(start, end)])
        closing = Piece(self._closing.role, -1, None)
        twins = self._find_twins([*pieces, closing]) | {closing: self._closing}
        whole: set[Piece | None] = set()
        for piece in pieces:
            whole.add(self._spell(piece, twins.get(piece)))
        for piece in self._old:
            if piece not in whole:  # what stood between its words needs another place
                inside = source.remarks(piece.start, piece.start + len(piece.text))
                piece.above += [remark.text for remark in inside]
        written = PieceWriter(source, self._opening, twins).write([*pieces, closing])
        return text[: self._opening.start] + written + text[self._closing.start :]

    def _find_hexadecimal(self, rewrites: Sequence[Replacement]) -> set[Instr]:
        """Returns the new instructions of the statements that lose a hexadecimal number."""
        if "0x" not in self._source.text:
            return set()
        ends = accumulate((not step.pushes for step in self._old_steps.values()), initial=0)
        statements = dict(zip(self._positions, ends, strict=False))
        found: set[Instr] = set()
        for rewrite in rewrites:
            losing = {statements[at] for at in rewrite.removed if "0x" in self._written(at)}
            found.update(one.instr for one in rewrite.steps if statements.get(one.origin) in losing)
        return found

    def _written(self, position: int) -> str:
        instr = self._instrs[position]
        return self._source.text[instr.start : instr.end]

    def _choose_heirs(self) -> dict[int, int]:
        """Returns, for each step that takes an old instruction's place, that one's position.

        Of the steps that come from one instruction, that is an equal one, or else the last.
        """
        heirs: dict[int, int] = {}
        settled: set[int] = set()
        for index, step in enumerate(self._steps):
            op, old = step.instr.op, self._instrs[step.origin]
            if op.divides or op.closes or step.origin in settled or step.origin not in self._heads:
                continue
            heirs[step.origin] = index
            if step.instr is old or is_same(step.instr, old) or op.opens:
                settled.add(step.origin)
        return {index: origin for origin, index in heirs.items()}

    def _nest(self) -> list[OperandTree]:
        """Folds into an instruction what was in it, and whatever has taken the place of that."""
        left = {position: step.pops for position, step in self._old_steps.items()}
        for piece in self._old:
            if piece.role is PieceRole.OPERAND and piece.parent:
                left[piece.parent.index] -= self._old_steps[piece.index].pushes
        arm: list[OperandTree] = []
        outer: list[tuple[OperandTree, list[OperandTree]]] = []
        for index, step in enumerate(self._steps):
            op = step.instr.op
            if op.closes:
                construct, arm = outer.pop()
                construct.last = index
                continue
            if op.divides:
                arm = []
                outer[-1][0].arms.append((index, arm))
                continue
            tree = OperandTree(index, step.pushes)
            if self._is_folded(index) and (op is ops.IF or not op.opens):
                origin = self._heirs.get(index)
                self._take_operands(tree, arm, step.pops - (0 if origin is None else left[origin]))
            arm.append(tree)
            if op.opens:
                outer.append((tree, arm))
                arm = []
                tree.arms.append((index, arm))
        return arm

    def _take_operands(self, tree: OperandTree, siblings: list[OperandTree], wanted: int) -> None:
        head = self._heads.get(self._heirs.get(tree.position, -1))
        while siblings and self._is_folded(siblings[-1].position):
            was = self._heads.get(self._heirs.get(siblings[-1].position, -1))
            was_inside = was is not None and was.role is PieceRole.OPERAND and was.parent is head
            if not was_inside and not 0 < siblings[-1].results <= wanted:
                break
            wanted -= siblings[-1].results
            tree.operands.insert(0, siblings.pop())

    def _is_folded(self, index: int) -> bool:
        return self._instrs[self._steps[index].origin].fold_start >= 0

    def _find_twins(self, pieces: list[Piece]) -> dict[Piece, Piece]:
        parts: dict[tuple[Piece | None, PieceRole], list[Piece]] = {}
        for piece in self._old:
            parts.setdefault((piece.parent, piece.role), []).append(piece)
        twins: dict[Piece, Piece] = {}
        for piece, following in pairwise(pieces):
            if piece.is_head:
                if piece.index in self._heirs:
                    twins[piece] = self._heads[self._heirs[piece.index]]
                continue
            free = (
                parts.get((twins.get(piece.parent), piece.role), [])
                if piece.parent in twins
                else []
            )
            if piece.role is PieceRole.MARK:
                op = self._steps[piece.index].instr.op
                found = [one for one in free if self._instrs[one.index].op is op]
            elif piece.role is PieceRole.ARM:
                # Its remarks are about its code, which matters if the arms are swapped.
                inside = self._heads.get(self._heirs.get(following.index, -1))
                is_own = following.is_head and inside is not None and inside.parent in free
                found = [inside.parent] if is_own and inside and inside.parent else free
            else:
                found = free
            if found:
                twins[piece] = found[0]
                free.remove(found[0])
        return twins

    def _spell(self, piece: Piece, twin: Piece | None) -> Piece | None:
        """Gives it its text. Returns the twin, if the text is the twin's."""
        if piece.role is PieceRole.CLOSER:
            return twin
        kept = self._adapt(piece, twin) if twin else None
        if kept is not None:
            piece.text = kept
            return twin
        spelled = self._spelled[piece.index]
        if self._steps[piece.index].instr in self._hexadecimal:
            spelled = in_hexadecimal(spelled)
        piece.text = piece.text or ("(" + spelled if piece.is_folded else spelled)
        return None

    def _adapt(self, piece: Piece, twin: Piece) -> str | None:
        """Returns the author's text with the new name in it, if the immediates stay."""
        new, old = self._steps[piece.index].instr, self._instrs[twin.index]
        if new is old and not new.op.has_labels and piece.is_head:
            return twin.text
        if not piece.is_head and piece.parent and twin.parent:
            labels = self._steps[piece.parent.index].instr, self._instrs[twin.parent.index]
            if new.op is not old.op or labels[0].detail.label != labels[1].detail.label:
                return None
            if new.op.opens or not new.op.has_labels:
                return twin.text
        if new.op.imm != old.op.imm:
            return None
        was = self._was_spelled[twin.index - self._positions.start].removeprefix(old.op.name)
        if self._spelled[piece.index].removeprefix(new.op.name) != was:
            return None
        is_renumbered = new.op.has_labels and old.op.has_labels and new.labels() != old.labels()
        if is_renumbered and _NUMBER.search(twin.text):
            return None
        name = old.start - twin.start
        return twin.text[:name] + new.op.name + twin.text[name + len(old.op.name) :]
