"""Finds the core modules of a binary component, and their names.

Its other sections are Wasmtime's to judge. They are read only as far as it takes to number the
modules and components, since the name section goes by those numbers.
"""

import contextlib
from typing import Final, NamedTuple

from wat_lsp.binary.decoder import Decoder, Unreadable
from wat_lsp.component.detection import COMPONENT_PREAMBLE
from wat_lsp.component.model import MAX_DEPTH, ItemScope, Member
from wat_lsp.component.sorts import Sort

_SECTIONS: Final = (
    "custom", "core module", "core instance", "core type", "component", "instance", "alias", "type",
    "canon", "start", "import", "export", "value",
)  # fmt: skip
_SORTS: Final = {
    b"\0\x11": Sort.CORE_MODULE,
    b"\2": Sort.VALUE,
    b"\3": Sort.TYPE,
    b"\4": Sort.COMPONENT,
}
_NAME_SECTION: Final = "component-name"
_NAMES_OF_A_SORT: Final = 1
_NAME_WITH_ATTRIBUTES: Final = 2
_OUTER_ALIAS: Final = 2


class ModuleSection(NamedTuple):
    path: tuple[Member, ...]  # the components around it, outermost first, and then itself
    start: int
    end: int


def module_sections(data: bytes) -> list[ModuleSection]:
    """Returns those at any depth, in the order of the file. Raises Unreadable."""
    found: list[ModuleSection] = []
    _read_component(Decoder(data, []), (), found)
    return found


def _read_component(source: Decoder, path: tuple[Member, ...], found: list[ModuleSection]) -> None:
    start = source.position
    if len(path) >= MAX_DEPTH:
        raise source.fault(f"components nest at most {MAX_DEPTH} deep", start, "limit-exceeded")
    if source.take(len(COMPONENT_PREAMBLE)) != COMPONENT_PREAMBLE:
        raise source.fault("not a component, which starts with 00 61 73 6d 0d 00 01 00", start)
    scope = ItemScope()
    name_sections: list[Decoder] = []
    while source.position < source.end:
        keyword = _SECTIONS[source.byte_below(len(_SECTIONS), "section id")]
        section = source.sized(f"{keyword} section")
        if keyword == "core module":
            module = scope.add(Member(Sort.CORE_MODULE))
            found.append(ModuleSection((*path, module), section.position, section.end))
        elif keyword == "component":
            _read_component(section, (*path, scope.add(Member(Sort.COMPONENT))), found)
        elif keyword == "custom" and section.name() == _NAME_SECTION:
            name_sections.append(section)
        elif keyword in ("alias", "import", "export"):
            for _ in range(section.count()):
                if sort := _entry(section, keyword):
                    scope.add(Member(sort))
    for section in name_sections:
        with contextlib.suppress(Unreadable):  # a custom section is never an error
            _read_names(section, scope)


def _entry(source: Decoder, keyword: str) -> Sort | None:
    """Steps over an alias, an import or an export, and returns the sort of the item it defines."""
    if keyword == "alias":
        sort = _sort(source)
        target = source.byte_below(3, "alias target")
        source.unsigned()
        source.unsigned() if target == _OUTER_ALIAS else source.name()
        return sort
    has_attributes = source.byte_below(3, "name") == _NAME_WITH_ATTRIBUTES
    source.name()
    for _ in range(source.count() if has_attributes else 0):
        source.byte()
        source.name()
    if keyword == "import":
        return _external_type(source)
    sort = _sort(source)
    source.unsigned()
    if source.byte_below(2, "flag") == 1:
        _external_type(source)
    return sort


def _external_type(source: Decoder) -> Sort | None:
    sort = _sort(source)
    is_bounded = sort in (Sort.VALUE, Sort.TYPE) and source.byte_below(2, "bound") == 1
    if not (is_bounded and sort is Sort.TYPE):  # a new resource has no index to go with it
        source.unsigned()
    return sort


def _sort(source: Decoder) -> Sort | None:
    """Reads a sort. Returns None for one that makes no difference here."""
    return _SORTS.get(source.take(2 if source.peek() == 0 else 1))


def _read_names(section: Decoder, scope: ItemScope) -> None:
    while section.position < section.end:
        is_of_a_sort = section.byte() == _NAMES_OF_A_SORT
        source = section.sized("names")
        if is_of_a_sort and (sort := _sort(source)):
            members = scope.members[sort]
            for _ in range(source.count()):
                index, name = source.unsigned(), source.name()
                if index < len(members):
                    members[index].name = name
