"""Writes new pieces in the layout of the old, with every remark of those."""

from dataclasses import dataclass, field
from itertools import dropwhile

from wat_lsp.ide.savings.pieces import Piece, PieceRole
from wat_lsp.syntax.source import Source


@dataclass
class _Line:
    indent: str
    code: str
    start: int  # where its first piece stood
    above: list[str] = field(default_factory=list)
    after: str = ""


class PieceWriter:
    """Writes new pieces into the lines of the old.

    `twins` gives the old piece that a new one continues. The other old ones are gone.
    """

    def __init__(self, source: Source, opening: Piece, twins: dict[Piece, Piece]) -> None:
        self._source = source
        self._twins = twins
        self._opening = self._previous = opening
        self._lines = [_Line("", opening.text, opening.start)]
        self._indents: dict[Piece, str] = {}  # of the line that each new piece is on
        self._inner: dict[Piece | None, str] = {}  # of the last line that one of its children began
        self._inherited: dict[Piece, list[str]] = {}  # lines, from the pieces gone before it
        self._beside: dict[Piece, str] = {}  # remarks, from those gone on its line
        self._closers = {  # by a new list, the old `)` that it has
            piece.parent: twin
            for piece, twin in twins.items()
            if piece.role is PieceRole.CLOSER and piece.parent
        }
        self._opened_up: set[Piece | None] = set()  # those whose operands now get a line each
        self._widths: dict[Piece, int] = {}  # of each new list, on one line
        self._kept = set(twins.values())
        self._bequeath()

    def _bequeath(self) -> None:
        """Finds a place for the remarks of the pieces that are gone.

        One stays on its line, or else goes above the next. If its line goes and held only operands,
        it joins the line of the operand before.
        """
        lines: list[str] = []
        remarks: list[str] = []
        host = self._opening if self._opening.text else None  # what those can stand beside
        piece = self._opening.following
        while piece is not None:
            if piece.starts_line or piece.following is None:
                if remarks and host:
                    self._beside[host] = " " + " ".join(remarks)
                elif remarks:
                    lines.append(" ".join(remarks))
                is_taken = host is None or host in self._beside or host.after.strip()
                is_last_operand = (
                    piece.role is PieceRole.OPERAND and host and host.role is PieceRole.CLOSER
                )
                remarks, host = [], host if is_last_operand and not is_taken else None
            if piece in self._kept:
                self._inherited[piece], lines, host = lines, [], piece
            else:
                lines += piece.above
                remarks += filter(None, [piece.before.strip(), piece.after.strip()])
            piece = piece.following

    def write(self, pieces: list[Piece]) -> str:
        """Returns the text of some pieces.

        The last piece is the empty one that stands for the rest of the text.
        """
        self._twins[self._opening] = self._opening
        self._widths = _measure(pieces)
        self._lines[0].after = self._beside.get(self._opening, "")
        for piece in pieces:
            twin, before = self._twins.get(piece), self._twins.get(self._previous)
            slot = before.following if before else None
            if self._needs_line(piece, twin) or self._breaks(piece, twin, slot):
                self._begin_line(piece, twin, slot)
            else:
                self._continue_line(piece, twin, slot)
            line = self._lines[-1]
            self._indents[piece] = line.indent if len(self._lines) > 1 else self._opening.indent
            if twin:
                line.after += self._beside.get(twin, "") + twin.after
            self._previous = piece
        written: list[str] = []
        for line in self._lines if self._opening.text else self._lines[1:]:
            written += [*line.above, line.indent + line.code + line.after]
        return self._source.line_break.join(written)

    def _above(self, twin: Piece | None) -> list[str]:
        if twin is None or not self._inherited[twin]:
            return twin.above if twin else []
        lines = self._inherited[twin] + twin.above
        return [
            one for at, one in enumerate(lines) if one.strip() or not at or lines[at - 1].strip()
        ]

    def _needs_line(self, piece: Piece, twin: Piece | None) -> bool:
        """Returns whether a piece must start a line. A comment can wait only for a `)`."""
        can_wait = piece.role is PieceRole.CLOSER and piece.parent is not None
        if self._lines[-1].after.strip():
            has_own = twin is not None and (twin.after.strip() or twin in self._beside)
            if has_own or not can_wait:
                return True
        if len(self._lines) == 1 and not self._opening.text:
            return True
        cannot_lift = piece.role is PieceRole.CLOSER or len(self._lines) == 1
        return cannot_lift and any(map(str.strip, self._above(twin)))

    def _begin_line(self, piece: Piece, twin: Piece | None, slot: Piece | None) -> None:
        indent, above = self._indent(piece, twin, slot), self._above(twin)
        is_first = piece.parent is self._previous and twin is not slot
        if twin and is_first and piece.role is PieceRole.OPERAND and len(self._lines) > 1:
            self._lift_remarks(twin)
            above = []
        elif twin and piece.is_boundary and not any(map(str.strip, above)):
            above = twin.above
        elif is_first:
            above = list(dropwhile(lambda one: not one.strip(), above))
        if twin and (above is not twin.above or indent != twin.indent):
            margin = self._inner.get(piece.parent, indent) if piece.is_boundary else indent
            above = [margin + one.lstrip() if one.strip() else "" for one in above]
        code = (twin.before.lstrip() if twin else "") + piece.text
        self._lines.append(_Line(indent, code, twin.start if twin else 0, above))
        if not piece.is_boundary:
            self._inner[piece.parent] = indent

    def _continue_line(self, piece: Piece, twin: Piece | None, slot: Piece | None) -> None:
        line = self._lines[-1]
        line.after = line.after.rstrip()
        if twin:
            self._lift_remarks(twin)
        if twin and twin is slot:
            line.code += twin.before + piece.text
            return
        if twin and twin.before.strip():
            line.code += " " + twin.before.strip()
        line.code += piece.text if piece.role is PieceRole.CLOSER else " " + piece.text

    def _lift_remarks(self, twin: Piece) -> None:
        """Puts those above it above the current line, in the order that they had."""
        line = self._lines[-1]
        moved = [line.indent + one.lstrip() for one in self._above(twin) if one.strip()]
        at = len(line.above)
        if twin.start < line.start:
            at = next((at for at, one in enumerate(line.above) if one.strip()), at)
        line.above = line.above[:at] + moved + line.above[at:]

    def _breaks(self, piece: Piece, twin: Piece | None, slot: Piece | None) -> bool:
        """Returns whether a piece starts a line. It stands in the place of the old `slot`."""
        own = twin is not None and twin.starts_line
        if piece.role is PieceRole.OPERAND and twin and self._is_long_statement(piece, twin):
            self._opened_up.add(piece.parent)
        if piece.role is PieceRole.OPERAND and piece.parent in self._opened_up:
            return True
        if twin is not None and (twin is slot or piece.is_boundary):
            return own
        if piece.role is PieceRole.CLOSER:
            arm = piece.parent
            outer = self._closers.get(arm.parent) if arm and arm.parent else None
            return arm in self._inner and outer is not None and outer.starts_line
        if piece.role in (PieceRole.ARM, PieceRole.MARK):
            return own or self._is_spread(piece.parent)
        has_slot = slot is not None and slot.role is not PieceRole.CLOSER
        if piece.role is PieceRole.OPERAND:
            parent = self._twins.get(piece.parent) if piece.parent else None
            if parent is None and slot is None:
                return False
            if twin and twin.role is PieceRole.OPERAND and twin.parent is parent:
                return own and (piece.parent is not self._previous or not slot or slot.starts_line)
            return slot.starts_line if slot and has_slot else own
        if slot is None or slot.role in (PieceRole.OPERAND, PieceRole.CLOSER):
            return own or piece.parent in self._inner
        return own or slot.starts_line

    def _is_long_statement(self, piece: Piece, twin: Piece) -> bool:
        """Returns whether a piece was a statement or its value, and does not fit on this line."""
        outermost = twin
        while outermost.role is PieceRole.OPERAND and outermost.parent:
            if outermost.parent in self._kept:
                return False
            outermost = outermost.parent
        user = self._twins.get(piece.parent) if piece.parent else None
        if outermost is not twin and (user is None or user.start < outermost.start):
            return False
        line, last = self._lines[-1], self._closers.get(piece, twin)
        width = len(line.indent + line.code) + self._widths.get(piece, 0)
        return last.line > twin.line or width > self._source.style.width

    def _is_spread(self, construct: Piece | None) -> bool:
        """Returns whether a line has begun inside a construct, or would next."""
        twin = self._twins.get(construct) if construct else None
        first = twin.following if twin else None
        return construct in self._inner or (first is not None and first.starts_line)

    def _indent(self, piece: Piece, twin: Piece | None, slot: Piece | None) -> str:
        """Returns a line's indentation: as far from its parent's as it was, or its siblings'."""
        parent = piece.parent
        was = self._twins.get(parent) if parent else None
        for model in (twin, slot) if was or not parent else ():
            is_alike = model and model.parent is was and model.is_boundary == piece.is_boundary
            if model and is_alike and model.starts_line:
                old, new = (was.indent, self._indents[parent]) if was and parent else ("", "")
                return new[len(old) :] + model.indent[max(len(old) - len(new), 0) :]
        if parent is not None and piece.is_boundary:
            return self._indents[parent]
        if parent in self._inner:
            return self._inner[parent]
        if parent is None and not self._opening.text:
            return self._opening.indent
        outer = self._indents[parent] if parent else self._opening.indent
        return outer + self._source.style.unit


def _measure(pieces: list[Piece]) -> dict[Piece, int]:
    """Returns how wide each folded piece would be on one line, up to its `)`."""
    starts: dict[Piece | None, int] = {}
    widths: dict[Piece, int] = {}
    column = 0
    for piece in pieces:
        if piece.role is PieceRole.CLOSER and piece.parent:
            widths[piece.parent] = column - starts[piece.parent]
            column += 1
        else:
            starts[piece] = column + 1
            column += 1 + len(piece.text)
    return widths
