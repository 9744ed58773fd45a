"""An instruction's operands by name, for its hover and for signature help."""

import re
from typing import Final

from wat_lsp.analysis.module_analysis import Analysis
from wat_lsp.ide.hover.declarations import wasi_function
from wat_lsp.ide.navigation.exports import defining_export
from wat_lsp.ide.navigation.items import locals_of
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Instr
from wat_lsp.wasm.instructions import Imm
from wat_lsp.wasm.spaces import Space
from wat_lsp.wasm.spelling import spell_id
from wat_lsp.wasm.types import Signature, spell_stack
from wat_lsp.workspace.document import Document

# What the last operands are for, by a part of the instruction's name. The first match counts.
_ROLES: Final = {
    r"^(memory|table)\.(copy|init)$": "destination source length",
    r"^(memory|table)\.fill$": "destination value length",
    r"^memory\.grow$": "pages",
    r"^table\.grow$": "value count",
    r"^table\.get$|call_indirect$|^br_table$": "index",
    r"^table\.set$": "index value",
    r"call_ref$|^cont\.new$": "function",
    r"^resume_throw_ref$": "exception continuation",
    r"^(resume|switch|cont\.bind)": "continuation",
    r"_desc_eq|default_desc$": "descriptor",
    r"^(if|br_if)$": "condition",
    r"^select$": "first second condition",
    r"\.cmpxchg": "address expected replacement",
    r"\.wait\d+$": "address expected timeout",
    r"\.notify$": "address count",
    r"\.store|\.rmw|\.load\d+_lane$": "address value",
    r"\.load": "address",
    r"^array\.new$": "value length",
    r"^array\.new_default$": "length",
    r"^array\.new_(data|elem)$": "source length",
    r"^array\.get": "array index",
    r"^array\.set$": "array index value",
    r"^array\.fill$": "array destination value length",
    r"^array\.copy$": "array destination from source length",
    r"^array\.init_": "array destination source length",
    r"^array\.len$": "array",
    r"^struct\.get": "struct",
    r"^struct\.set$": "struct value",
    r"^drop$|^(local|global)\.(set|tee)$|^ref\.i31$": "value",
    r"^ref\.(is_null|as_non_null|test|cast|get_desc)$|^br_on_|\.convert_(any|extern)$": "reference",
    r"^throw_ref$": "exception",
    r"^i\d+\.(div|rem)_|\.div$": "dividend divisor",
    r"x\d+\.sh[lr]": "vector bits",
    r"\.extract_lane": "vector",
    r"\.replace_lane$": "vector value",
    r"madd$": "a b c",
    r"^i64\.(add|sub)128$": "low high low high",
}
# For other operators on numbers and vectors, by the number of operands, as in their descriptions.
_PLAIN_ROLES: Final = {1: "value", 2: "first second", 3: "first second third"}
_IS_PLAIN: Final = re.compile(r"[ifv]\d|ref\.eq$")


def named_operands(
    analysis: Analysis | None, instr: Instr, signature: Signature | None, document: Document | None
) -> tuple[list[str], str]:
    """Returns each operand as `name: type`, and the results in brackets.

    Without a `signature`, the types are the operator's general ones, such as `t`.
    """
    if signature is not None:
        types, results = [str(param) for param in signature.params], spell_stack(signature.results)
    else:
        params, results = instr.op.spell_signature().split(" → ")
        types = [word for word in params.strip("[]").split() if word != "…"]
    names = _operand_names(document, analysis, instr, len(types))
    pairs = zip(names, types, strict=True)
    return [f"{name}: {type}" if name else type for name, type in pairs], results


def _operand_names(
    document: Document | None, analysis: Analysis | None, instr: Instr, count: int
) -> list[str]:
    names: list[str] = []
    if (
        analysis
        and instr.op.imm == Imm.FUNC
        and (field := analysis.field_of(Space.FUNC, instr.index))
    ):
        names = [local.name and spell_id(local.name) for local in locals_of(analysis, field)]
        wasi = wasi_function(analysis.module, instr.index)
        given = list(wasi.param_names) if wasi else []
        if found := document and defining_export(document, analysis, Space.FUNC, instr.index):
            given = [name and spell_id(name) for name in found.parameter_names]
        if len(given) == len(names):
            names = [own or other for own, other in zip(names, given, strict=True)]
    elif instr.op in (ops.STRUCT_NEW, ops.STRUCT_NEW_DESC) and instr.type is not None:
        names = [member.name and spell_id(member.name) for member in instr.type.fields]
        names += ["descriptor"] if instr.op.takes_descriptor else []
    else:
        roles = (words for part, words in _ROLES.items() if re.search(part, instr.op.name))
        plain = _PLAIN_ROLES.get(count, "") if _IS_PLAIN.match(instr.op.name) else ""
        names = next(roles, plain).split()
    return ([""] * (count - len(names)) + names)[:count]
