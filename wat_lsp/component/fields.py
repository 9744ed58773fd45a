"""Reads a component's fields, and the declarations of its component and instance types."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Final, NamedTuple

from wat_lsp.analysis.embedding.pool import ModulePool
from wat_lsp.analysis.embedding.source import OuterSource
from wat_lsp.component.abi import BUILTINS
from wat_lsp.component.canon import CanonReader
from wat_lsp.component.core_module import WrittenModule
from wat_lsp.component.core_types import CoreTypes
from wat_lsp.component.cursor import Cursor, Misfit
from wat_lsp.component.extents import NAME_ATTRIBUTES
from wat_lsp.component.model import Argument, Instantiation, Link, Member, Resource, exported_shape
from wat_lsp.component.references import References, is_reference, sort_of
from wat_lsp.component.resolution import Resolver
from wat_lsp.component.sorts import CORE_SPACES, EXTERNAL_SORTS, OUTER_SORTS, Sort
from wat_lsp.component.types import COMPOUND_TYPES, ValueTypes, core_value_type, primitive
from wat_lsp.diagnostics.wording import quote
from wat_lsp.syntax.tree import SKIPPED, Node
from wat_lsp.text.scanner import Token
from wat_lsp.wasm.source import Span

_SORTS: Final = {sort.keywords: sort for sort in Sort}
FIELDS: Final = (
    "core module", "core instance", "func", "import", "export", "type", "instance", "component",
    "alias", "canon", "core func", "core type", "core rec", "start", "value", "core memory",
    "core table", "core global", "core tag",
)  # fmt: skip
_A_BUILTIN: Final = "`lower` or a built-in such as `resource.drop`"
_A_FIELD: Final = "a component's field, such as `(core module …)`"
_INSTANCE_DECLARATIONS: Final = ("export", "type", "alias", "core type", "core rec")
_COMPONENT_DECLARATIONS: Final = ("import", *_INSTANCE_DECLARATIONS)


@dataclass(eq=False)
class Definition:
    """An item with the field that defines it, which runs from `first` to `last`."""

    item: Member
    first: Span
    last: Span
    keyword: str  # of the field
    label: str = ""  # the name under which it is imported, exported or aliased
    children: list[Definition] = field(default_factory=list)


class Boundary(NamedTuple):
    """A place between fields or declarations, where the component could be cut off and closed."""

    offset: int
    depth: int  # how many lists are open there
    field: Node  # the one that the text just before it belongs to


class FieldReader:
    """Reads a component into items, mentions and links.

    An error ends the reading of its field, which still defines its item.
    """

    def __init__(self, source: OuterSource, pool: ModulePool, root: Node) -> None:
        self.names = names = Resolver(source)
        self.links: list[Link] = []
        self.modules: list[WrittenModule] = []
        self.misfits: list[Misfit] = []
        self.boundaries: list[Boundary] = []
        self._source = source
        self._pool = pool
        self._references = References(source, names, self.links)
        self._types = ValueTypes(source, names)
        self._canon = CanonReader(self._references, self._types)
        self._core_types = CoreTypes(source, names, pool.options)
        self._siblings: list[Definition] = []
        self._path: list[Definition] = []  # the components that are being read
        self._field = root
        self._defining: list[Definition] = []
        cursor = Cursor(source, root)
        cursor.word(("definition",))  # in a script
        self.root = self._declare(Sort.COMPONENT, cursor)
        self._path.append(self.root)
        names.scope.owner = self.root.item
        self._fields(cursor, FIELDS, self.root.children)
        self.boundaries.append(Boundary(root.end, 0, root))
        names.finish()

    def _fields(self, cursor: Cursor, keywords: tuple[str, ...], into: list[Definition]) -> None:
        outer = self._siblings, self._field, self._defining
        self._siblings = into
        is_after_error = False
        if cursor.next:
            self.boundaries.append(Boundary(cursor.next.start, cursor.depth, self._field))
        while node := cursor.next:
            self._field, self._defining = node, []
            cursor.describe(_A_FIELD if keywords is FIELDS else "")
            first_mention = len(self.names.mentions)
            try:
                self._read_field(cursor.expect_list(*keywords), keywords is not FIELDS)
                is_after_error = False
            except Misfit as misfit:
                is_stray = cursor.next is node
                if is_stray:
                    cursor.advance()
                if not (is_stray and is_after_error):
                    self.misfits.append(misfit.with_traceback(None))
                is_after_error = True
                self.names.give_up(node, first_mention)
            self.boundaries.append(Boundary(node.end, cursor.depth, node))
            for definition in self._defining:
                self.names.define(definition.item)
                if definition.keyword == "export":
                    self.names.scope.exports[definition.label] = definition.item
        self._siblings, self._field, self._defining = outer

    def _read_field(self, cursor: Cursor, is_declaration: bool) -> None:
        match cursor.keyword:
            case "import":
                self._external(cursor)
            case "export":
                self._external(cursor) if is_declaration else self._export(cursor)
            case "alias":
                self._alias(cursor, None)
            case "canon":
                self._canon_field(cursor)
            case "start":
                self._start(cursor)
            case "core rec":
                self._core_group(cursor, self._core_types.members(cursor))
            case keywords:
                self._definition(_SORTS[keywords], cursor)
        cursor.end()

    def _note(self, item: Member, node: Node) -> Definition:
        first, last = (self._source.between(at, at) for at in (node.start, node.end))
        self._siblings.append(Definition(item, first, last, self._field.keyword))
        return self._siblings[-1]

    def _declare(self, sort: Sort, cursor: Cursor, label: str = "") -> Definition:
        item = self.names.new_item(sort, cursor.identifier(), cursor.keyword_span)
        definition = self._note(item, self._field)
        definition.label = label
        self._defining.append(definition)
        return definition

    def _external_name(self, cursor: Cursor) -> str:
        old_form = cursor.list("interface") if cursor.next and cursor.next.keyword else None
        name = (old_form or cursor).expect_label()
        while cursor.next and cursor.next.keyword in NAME_ATTRIBUTES:
            attribute = cursor.expect_list(*NAME_ATTRIBUTES)
            attribute.expect_label()
            attribute.end()
        return name

    def _inline_name(self, cursor: Cursor, keyword: str) -> str | None:
        """Reads `(export "a")` or `(import "a")`, but not a field that starts alike."""
        node = cursor.next
        if node and node.keyword == keyword and len(node.children) > 1:
            name, *rest = node.children[1:]
            is_name = name.kind == Token.STRING or name.keyword == "interface"
            if is_name and all(child.keyword in NAME_ATTRIBUTES for child in rest):
                return self._external_name(cursor.expect_list(keyword))
        if node is None or node.keyword != keyword:
            cursor.list(keyword)  # so that an error lists it among the choices
        return None

    def _definition(self, sort: Sort, cursor: Cursor) -> None:
        """Reads a field that starts with its sort."""
        definition = self._declare(sort, cursor)
        item = definition.item
        while sort in EXTERNAL_SORTS and (name := self._inline_name(cursor, "export")) is not None:
            self.names.scope.exports[name] = item
            definition.label = definition.label or name
        if sort in EXTERNAL_SORTS and (name := self._inline_name(cursor, "import")) is not None:
            definition.label = name
            item.shape = self._described(sort, cursor, definition)
        elif _is_inline_alias(cursor.next):
            alias = cursor.expect_list("alias")
            self._alias(alias, definition)
            alias.end()
        else:
            item.shape = self._defined(sort, cursor, definition)

    def _defined(self, sort: Sort, cursor: Cursor, definition: Definition) -> object:
        item = definition.item
        match sort:
            case Sort.CORE_MODULE:
                fields = cursor.token("its fields", SKIPPED) or cursor.fail()
                analysis = self._pool.take(fields.start, fields.end)
                path = [*self._path, definition]
                items, openers = (
                    tuple([one.item for one in path[1:]]),
                    tuple([one.first for one in path]),
                )
                self.modules.append(WrittenModule(analysis, items, openers))
                return self.modules[-1]
            case Sort.CORE_INSTANCE:
                return self._core_instance(cursor)
            case Sort.CORE_TYPE:
                if module := cursor.list("module"):
                    return self._core_types.module_type(module, item)
                self._defining.clear()  # a core type can refer to itself
                self._core_types.group(cursor.node, [(item, cursor)])
                return item.shape
            case Sort.CORE_FUNC:
                canon = cursor.expect_list("canon", "alias")
                if canon.keyword == "alias":
                    self._alias(canon, definition)
                else:
                    canon.describe(_A_BUILTIN)
                    item.shape = self._canon.builtin(canon.expect_word(*BUILTINS), canon)
                canon.end()
                return item.shape
            case Sort.FUNC:
                shape = self._described(sort, cursor, definition)
                canon = cursor.expect_list("canon")
                canon.expect_word("lift")
                self._canon.lift(canon)
                canon.end()
                return shape
            case Sort.TYPE:
                return self._type(cursor, definition)
            case Sort.INSTANCE:
                return self._instance(cursor)
            case Sort.COMPONENT:
                self._path.append(definition)
                with self.names.inside(item) as scope:
                    self._fields(cursor, FIELDS, definition.children)
                self._path.pop()
                return scope.exports
            case Sort.VALUE:
                self._types.value_type(cursor)
                while cursor.next:
                    cursor.advance()
                return None
        self._alias(cursor.expect_list("alias"), definition)
        return item.shape

    def _core_group(self, cursor: Cursor, members: list[tuple[Member, Cursor]]) -> None:
        for item, member in members:
            self._note(item, member.node)
        self._core_types.group(cursor.node, members)

    def _type(self, cursor: Cursor, definition: Definition) -> object:
        cursor.describe("a type, such as `u32`, `(record …)`, `(func …)` or `(instance …)`")
        if flat := primitive(cursor):
            return flat
        inner = cursor.expect_list("func", "instance", "component", "resource", *COMPOUND_TYPES)
        if inner.keyword in COMPOUND_TYPES:
            return self._types.compound(inner)
        if inner.keyword == "resource":
            representation = inner.expect_list("rep")
            shape: object = Resource(core_value_type(representation))
            representation.end()
            if destructor := inner.list("dtor"):
                self._references.index_or_item(destructor, Sort.CORE_FUNC)
                destructor.end()
        else:
            shape = self._inline_type(_SORTS[inner.keyword], inner, definition, definition.item)
        inner.end()
        return shape

    def _inline_type(
        self, sort: Sort, cursor: Cursor, definition: Definition, owner: Member | None
    ) -> object:
        if sort is Sort.FUNC:
            return self._types.function(cursor)
        if sort is Sort.CORE_MODULE:
            return self._core_types.module_type(cursor, owner)
        keywords = _INSTANCE_DECLARATIONS if sort is Sort.INSTANCE else _COMPONENT_DECLARATIONS
        with self.names.inside(owner) as scope:
            self._fields(cursor, keywords, definition.children)
        return scope.exports

    def _described(self, sort: Sort, cursor: Cursor, definition: Definition) -> object:
        """Reads the type of what is imported, exported or lifted."""
        type_sort = Sort.CORE_TYPE if sort is Sort.CORE_MODULE else Sort.TYPE
        if sort is Sort.TYPE or (
            sort is Sort.VALUE and cursor.next and cursor.next.keyword == "eq"
        ):
            bound = cursor.expect_list("eq", "sub")
            if bound.keyword == "eq":
                return self._references.contents(sort, bound).shape
            bound.expect_word("resource")
            bound.end()
            return None
        if is_reference(cursor.next, "type"):
            return self._references.contents(type_sort, cursor.expect_list("type")).shape
        if sort is Sort.VALUE:
            return self._types.value_type(cursor)
        return self.names.imply(type_sort, self._inline_type(sort, cursor, definition, None)).shape

    def _external(self, cursor: Cursor) -> None:
        name = self._external_name(cursor)
        sort, inner = sort_of(cursor, EXTERNAL_SORTS)
        definition = self._declare(sort, inner, name)
        definition.item.shape = self._described(sort, inner, definition)
        inner.end()

    def _export(self, cursor: Cursor) -> None:
        own_name, name = cursor.identifier(), self._external_name(cursor)
        sort, reference = sort_of(cursor, EXTERNAL_SORTS)
        item = self.names.new_item(sort, own_name, cursor.keyword_span)
        definition = self._note(item, self._field)
        definition.label = name
        self._defining.append(definition)
        item.shape = self._references.contents(sort, reference).shape
        if ascribed := cursor.list(sort.keywords):
            item.shape = self._described(sort, ascribed, definition)
            ascribed.end()

    def _alias(self, cursor: Cursor, definition: Definition | None) -> None:
        """Reads an alias. One that stands inside a definition has no sort of its own."""
        target = cursor.expect_word("export", "core", "outer")
        if target == "core":
            cursor.expect_word("export")
        first = cursor.expect_index()
        second = cursor.expect_index() if target == "outer" else cursor.expect_string()
        sorts = {"export": EXTERNAL_SORTS, "core": tuple(CORE_SPACES), "outer": OUTER_SORTS}[target]
        if definition is None:
            sort, inner = sort_of(cursor, sorts)
            definition = self._declare(sort, inner)
            inner.end()
        item = definition.item
        if item.sort not in sorts:
            written = quote("alias core export" if target == "core" else f"alias {target}")
            message = f"{written} cannot give a {item.sort.noun}"
            self._source.report("unexpected-token", self._source.head(cursor.node), message)
        elif target == "outer":
            scope = self.names.outer_scope(first)
            item.shape = self.names.resolve(item.sort, second, scope).shape if scope else None
        elif target == "core":
            item.shape = self._references.core_export(first, second, item.sort)
            definition.label = item.shape.name
        else:
            definition.label = self._source.label(second)
            instance = self.names.resolve(Sort.INSTANCE, first)
            item.shape = exported_shape(instance, definition.label, item.sort)

    def _canon_field(self, cursor: Cursor) -> None:
        cursor.describe("`lift`, " + _A_BUILTIN)
        name = cursor.expect_word("lift", *BUILTINS)
        if name == "lift":
            self._canon.lift(cursor)
            inner = cursor.expect_list("func")
            definition = self._declare(Sort.FUNC, inner)
            definition.item.shape = self._described(Sort.FUNC, inner, definition)
        else:
            shape = self._canon.builtin(name, cursor)
            inner = cursor.expect_list("core func")
            self._declare(Sort.CORE_FUNC, inner).item.shape = shape
        inner.end()

    def _start(self, cursor: Cursor) -> None:
        self.names.resolve(Sort.FUNC, cursor.expect_index())
        while argument := cursor.list("value"):
            self._references.contents(Sort.VALUE, argument)
        while result := cursor.list("result"):
            value = result.expect_list("value")
            self._declare(Sort.VALUE, value)
            value.end()
            result.end()

    def _core_instance(self, cursor: Cursor) -> object:
        call = cursor.list("instantiate")
        if call is None:
            return self._bundle(cursor, is_core=True)
        module = self._references.index_or_item(call, Sort.CORE_MODULE, is_core=True)
        made = Instantiation(
            module, self._source.between(call.node.start, call.node.children[1].end)
        )
        while argument := call.list("with"):
            string = argument.expect_string()
            name, span = self._source.label(string), self._source.span(string)
            instance = self._argument(argument, (Sort.CORE_INSTANCE,))
            first = made.arguments.setdefault(name, Argument(instance, span))
            if first.span is not span:
                message = f"there is already an argument named {quote(self._source.word(string))}"
                self._source.report("duplicate-name", span, message).relate(
                    first.span, "the first is here"
                )
        call.end()
        self.links.append(made)
        return made

    def _instance(self, cursor: Cursor) -> object:
        call = cursor.list("instantiate")
        if call is None:
            return self._bundle(cursor, is_core=False)
        component = self._references.index_or_item(call, Sort.COMPONENT)
        while argument := call.list("with"):
            argument.expect_label()
            self._argument(argument, EXTERNAL_SORTS)
        call.end()
        return component.shape

    def _argument(self, cursor: Cursor, sorts: tuple[Sort, ...]) -> Member:
        is_core = Sort.CORE_INSTANCE in sorts
        sort, inner = sort_of(cursor, sorts, is_core)
        if sort.word == "instance" and (inner.next is None or inner.next.kind == Token.OPEN):
            item = self.names.imply(sort, self._bundle(inner, is_core))
            inner.end()
        else:
            item = self._references.contents(sort, inner)
        cursor.end()
        return item

    def _bundle(self, cursor: Cursor, is_core: bool) -> dict[str, Member]:
        exports: dict[str, Member] = {}
        while export := cursor.list("export"):
            string, name = export.next, self._external_name(export)
            if string and name in exports:
                message = f"there is already an export named {quote(self._source.word(string))}"
                self._source.report("duplicate-export", self._source.span(string), message)
            sorts = tuple(CORE_SPACES) if is_core else EXTERNAL_SORTS
            exports[name] = self._references.item(export, sorts, is_core)
            export.end()
        cursor.end()
        return exports


def _is_inline_alias(node: Node | None) -> bool:
    """Returns whether a list is an alias that ends without a sort, unlike an alias field."""
    return node is not None and node.keyword == "alias" and node.children[-1].kind != Token.OPEN
