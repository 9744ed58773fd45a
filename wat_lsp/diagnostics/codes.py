"""The catalogue of diagnostic codes. A code never changes its meaning once released."""

from enum import IntEnum
from typing import Final, NamedTuple

from wat_lsp.diagnostics.record import Severity


class Damage(IntEnum):
    """How much of the text cannot be trusted after an error. Each includes those before it."""

    NONE = 0
    FIELD = 1  # its field does not parse
    FILE = 2  # nothing in the file is sure to be where it seems
    TOKENS = 3  # the text cannot be cut into tokens there
    SWALLOWS = 4  # it takes in the text after it, and so explains whatever else goes wrong


class Error(NamedTuple):
    meaning: str
    damage: Damage = Damage.NONE


class Lint(NamedTuple):
    meaning: str
    default: Severity
    is_fault: bool = False  # the program will not work, so it also runs on a tool's output
    fades: bool = False  # editors dim the code that it marks


CODES: Final[dict[str, Error | Lint]] = {
    # Reading
    "not-utf8": Error("The file is not UTF-8."),
    "malformed-binary": Error("A binary module cannot be decoded."),
    "invalid-setting": Error("A setting is unknown or has a wrong value."),
    "limit-exceeded": Error("The input is past one of the stated limits."),
    "unsupported-proposal": Error("A proposal that wat-lsp does not support.", Damage.FIELD),
    "feature-disabled": Error("The code needs a proposal that the `features` setting leaves out."),
    "internal-error": Error("wat-lsp itself failed on this file."),
    # Tokens
    "illegal-character": Error(
        "A character is allowed only in comments or strings.", Damage.TOKENS
    ),
    "unclosed-comment": Error("A `(;` has no `;)`.", Damage.SWALLOWS),
    "unclosed-string": Error("A string is not closed on its line.", Damage.SWALLOWS),
    "unclosed-annotation": Error("A `(@` has no `)`.", Damage.SWALLOWS),
    "invalid-annotation": Error(
        "An annotation has no name, or stands where it means nothing.", Damage.TOKENS
    ),
    "unexpanded-annotation": Error(
        "An unknown annotation may stand for a value or a name that is missing."
    ),
    "invalid-string": Error(
        "A string has an unknown escape or a raw control character.", Damage.FIELD
    ),
    "invalid-utf8-name": Error("A string that serves as a name is not UTF-8."),
    "invalid-number": Error("A literal is not a number of the kind needed.", Damage.FIELD),
    "number-out-of-range": Error("A literal does not fit its type."),
    "empty-name": Error("Nothing follows a `$`.", Damage.FIELD),
    "unquoted-name": Error(
        "A name with a comma, a bracket or characters outside ASCII is not quoted.", Damage.FIELD
    ),
    # Grammar
    "unexpected-token": Error("The grammar allows something else here.", Damage.FIELD),
    "unclosed-paren": Error("A `(` has no `)`.", Damage.FILE),
    "extra-paren": Error("A `)` has no `(`.", Damage.FILE),
    "missing-end": Error("A flat `block`, `loop`, `if` or `try` has no `end`.", Damage.FIELD),
    "unmatched-end": Error("An `end`, `else` or `catch` belongs to nothing.", Damage.FIELD),
    "mismatched-label": Error("The label after `end` or `else` is not its construct's."),
    "missing-then": Error("The body of a folded `if` is not in `(then …)`.", Damage.FIELD),
    "misplaced-clause": Error(
        "A clause such as `(param …)` or `(local …)` is out of order.", Damage.FIELD
    ),
    "misplaced-import": Error("An import follows a definition."),
    "misspelled-keyword": Error("The keyword of a field or a clause is unknown.", Damage.FIELD),
    "unknown-instruction": Error("There is no instruction of this name.", Damage.FIELD),
    "unknown-value-type": Error("There is no value type of this name.", Damage.FIELD),
    "old-syntax": Error(
        "A spelling from before WebAssembly 1.0, or from a draft of a proposal.", Damage.FIELD
    ),
    "binaryen-syntax": Error(
        "A tuple or `pop`, which Binaryen prints and WebAssembly does not have.", Damage.FIELD
    ),
    "wrong-lane-count": Error(
        "A vector literal or a shuffle has too few or too many lanes.", Damage.FIELD
    ),
    # Names and indices
    "duplicate-name": Error("Two items of one index space have the same name."),
    "duplicate-export": Error("Two exports have the same name."),
    "multiple-start": Error("There is more than one start function."),
    "unknown-function": Error("No function has this name or index."),
    "unknown-table": Error("No table has this name or index."),
    "unknown-memory": Error("No memory has this name or index."),
    "missing-memory": Error("The code uses memory and the module has none."),
    "unknown-global": Error("No global that is visible here has this name or index."),
    "unknown-tag": Error("No tag has this name or index."),
    "unknown-elem": Error("No element segment has this name or index."),
    "unknown-data": Error("No data segment has this name or index."),
    "unknown-type": Error("No type that is visible here has this name or index."),
    "unknown-local": Error("No parameter or local has this name or index."),
    "unknown-label": Error("No enclosing construct has this label or depth."),
    "unknown-field": Error("The struct has no field of this name or index."),
    # Types
    "type-mismatch": Error("A value has another type than its place demands."),
    "too-few-values": Error("An instruction or the end of a block finds too few values."),
    "too-many-values": Error("A value is left over at the end of a block or function."),
    "undeclared-result": Error(
        "Control never passes a construct, but what follows is still checked."
    ),
    "missing-else": Error("An `if` promises results that only its then arm gives."),
    "inline-type-mismatch": Error("An inline signature disagrees with its `(type …)`."),
    "wrong-type-kind": Error(
        "A function, struct, array or continuation type stands where another kind is needed."
    ),
    "invalid-subtype": Error("A type does not match the supertype that it declares."),
    "invalid-descriptor": Error(
        "A type and its descriptor disagree, or an instruction does not suit a type's descriptor."
    ),
    "invalid-cast": Error("A cast or test names a continuation type."),
    "invalid-result-arity": Error("A typed `select` does not have exactly one result."),
    "not-defaultable": Error("A non-null reference is needed and no value is given."),
    "uninitialized-local": Error("A non-null local may be read before it is set."),
    "immutable-global": Error("`global.set` names an immutable global."),
    "immutable-field": Error("`struct.set` names an immutable field."),
    "immutable-array": Error("An instruction writes to an immutable array."),
    "wrong-extension": Error("A packed field is read without `_s` or `_u`, or another with one."),
    "not-constant": Error("A constant expression holds an instruction that is not constant."),
    "undeclared-function-reference": Error(
        "`ref.func` names a function that is not declared for it."
    ),
    "invalid-rethrow": Error("`rethrow` does not name a catch arm."),
    "invalid-alignment": Error("An alignment is no power of two, or does not suit the access."),
    "offset-out-of-range": Error("An offset does not fit the memory's addresses."),
    "invalid-lane": Error("A lane index is past the vector's last lane."),
    "invalid-start": Error("The start function has parameters or results."),
    "invalid-page-size": Error("A page size is neither 1 nor 65536."),
    "size-too-large": Error("A memory or table is larger than its addresses can reach."),
    "minimum-above-maximum": Error("A minimum size is above its maximum."),
    "shared-without-maximum": Error("A shared memory has no maximum size."),
    "tag-with-results": Error("An exception's tag has results."),
    # Components
    "unknown-instance": Error("No instance that is visible here has this name or index."),
    "unknown-component": Error("No component that is visible here has this name or index."),
    "unknown-value": Error("No value of the component has this name or index."),
    "unmet-import": Error("A file, or an instance in a component, lacks what a module imports."),
    "import-mismatch": Error("A core module's import is given something of another type."),
    "invalid-component": Error("Wasmtime refuses the component: it breaks a rule of the model."),
    "not-checked": Error("Part of a component, or an import, could not be checked. A warning."),
    # Scripts
    "assertion-does-not-fail": Error(
        "A script's assertion expects a module to be invalid, or malformed, and it is not."
    ),
    "unknown-module": Error("A module is not defined, or its file in `[modules]` is unusable."),
    "unknown-export": Error("A script or component uses an export that the module lacks."),
    "assertion-failed": Error("A command of a script did not do what it should when it ran."),
    "not-run": Error("A command of a script cannot be run."),
    "trap": Error("A function that was run trapped here."),
    "timeout": Error("A function that was run was still here when its time was up."),
    # Lints
    "unused": Lint("Nothing refers to this item, local or label.", Severity.HINT, fades=True),
    "unread": Lint("A local or global is written but never read.", Severity.HINT, fades=True),
    "unreachable": Lint("This code can never run.", Severity.HINT, fades=True),
    "shadowed-label": Lint("A label hides an enclosing one of the same name.", Severity.WARNING),
    "needless-mut": Lint("A mutable global is never written.", Severity.OFF),
    "needless-try": Lint(
        "A `try_table` or a catch clause can never catch anything.", Severity.WARNING
    ),
    "segment-name": Lint(
        "A segment is named after a memory or table that it does not fill.", Severity.WARNING
    ),
    "empty-import": Lint("An import names a module, but nothing in it.", Severity.WARNING),
    "unset": Lint("A local is read but never set.", Severity.HINT),
    "always-false": Lint("A comparison with a constant can never be true.", Severity.WARNING),
    "always-traps": Lint("A constant operand makes an instruction trap.", Severity.WARNING),
    "data-overlap": Lint("A data segment overwrites another.", Severity.WARNING),
    "string-range": Lint("An address and a length do not fit their string.", Severity.HINT),
    "data-out-of-bounds": Lint(
        "A data segment lies past the end of its memory.", Severity.WARNING, is_fault=True
    ),
    "wasi-import": Lint(
        "An import does not match WASI preview 1.", Severity.WARNING, is_fault=True
    ),
    "wasi-memory": Lint(
        "A module uses WASI and does not export its memory.", Severity.WARNING, is_fault=True
    ),
    "engine-limit": Lint(
        "The module is valid, but too large for browsers.", Severity.WARNING, is_fault=True
    ),
}


def _errors_with(damage: Damage) -> frozenset[str]:
    return frozenset(
        code for code, facts in CODES.items() if isinstance(facts, Error) and facts.damage >= damage
    )


SYNTAX_CODES: Final = _errors_with(Damage.FIELD)
FILE_WIDE_CODES: Final = _errors_with(Damage.FILE)
LEXICAL_CODES: Final = _errors_with(Damage.TOKENS)
SWALLOWING_CODES: Final = _errors_with(Damage.SWALLOWS)
LINTS: Final = {code: facts for code, facts in CODES.items() if isinstance(facts, Lint)}
DEFAULT_LINTS: Final = {code: lint.default for code, lint in LINTS.items()}
# The values on the stack are not those that an instruction or a block wants.
STACK_CODES: Final = frozenset(
    ["type-mismatch", "too-few-values", "too-many-values", "missing-else", "undeclared-result"]
)
