"""A module's entry in the output of `size --json`."""

from wat_lsp.printing.demangling import demangled
from wat_lsp.size.breakdown import Breakdown
from wat_lsp.size.items import ItemSize, total
from wat_lsp.size.measure import FunctionSize, ModuleSize, SectionSize
from wat_lsp.size.packages import NO_PACKAGE
from wat_lsp.wasm.spaces import SPACE_KEYWORDS

Json = dict[str, object]


def json_entry(file: str, size: ModuleSize | Breakdown) -> Json:
    """Returns a module's object for `size --json`.

    Of a Breakdown, the optimizer's figures are null and its lists empty.
    """
    breakdown, levels = (size, None) if isinstance(size, Breakdown) else (size.breakdown, size)
    other = levels.wasm_opt if levels else None
    return {
        "file": file,
        **_levels(len(breakdown.written.data), levels),
        "gzipped": levels and levels.gzipped,
        "sections": _sections(breakdown, levels),
        "functions": _functions(breakdown, levels),
        "shared": [
            {"name": name, "optimized": optimized}
            for name, optimized in (levels.shared.items() if levels else [])
        ],
        "passes": [
            {"name": name, "saved": saved}
            for name, saved in (levels.savings.items() if levels else [])
        ],
        "warnings": levels.notices if levels else [],
        "wasm_opt": other
        and {
            "version": other.version or None,
            "size": other.size,
            "error": other.problem or None,
            "gzipped": other.gzipped,
        },
        "written_gzipped": breakdown.written_gzipped,
        "packages": [
            {"name": _package(name), "written": total(members), "functions": len(members)}
            for name, members in breakdown.packages.items()
        ],
        "data": [
            _named(segment)
            | {"written": segment.size, "address": breakdown.addresses.get(segment.index)}
            for segment in breakdown.items_in("data")
        ],
        **({} if breakdown.file is None else _file(breakdown)),
        **({"module": breakdown.title} if breakdown.title else {}),
    }


def item_json(item: ItemSize) -> Json:
    return {"kind": SPACE_KEYWORDS[item.space], **_named(item), "written": item.size}


def _named(item: ItemSize) -> Json:
    return {"index": item.index, "name": item.name or None}


def _file(breakdown: Breakdown) -> Json:
    return {
        "file_size": breakdown.size,
        "file_gzipped": breakdown.gzipped,
        "file_sections": [
            {"name": name, "size": size} for name, size in breakdown.sections.items()
        ],
    }


def _sections(breakdown: Breakdown, levels: ModuleSize | None) -> list[Json]:
    if levels:
        return [{"name": each.name, **_levels(each.written, each)} for each in levels.sections]
    written = breakdown.written_sections.most_common()
    return [{"name": name, **_levels(size, None)} for name, size in written]


def _functions(breakdown: Breakdown, levels: ModuleSize | None) -> list[Json]:
    sizes = {function.index: function for function in levels.functions} if levels else {}
    packages = {one: name for name, members in breakdown.packages.items() for one in members}
    entries: list[Json] = []
    for function in breakdown.functions:
        size = sizes.get(function.index)
        entries.append(
            {
                **_named(function),
                **_levels(function.size, size),
                "alone": size.alone if size and levels and levels.exports_nothing else None,
                "fate": str(size.removal) if size and size.removal else None,
                "retained": breakdown.retention.retained[function],
                "demangled": demangled(function.name) or None,
                "package": _package(packages.get(function, NO_PACKAGE)),
            }
        )
    return entries


def _package(name: str) -> str | None:
    return None if name == NO_PACKAGE else name


def _levels(written: int, size: ModuleSize | SectionSize | FunctionSize | None) -> Json:
    return {
        "written": written,
        "stack_ir": size and size.stack_ir,
        "optimized": size and size.optimized,
    }
