"""Components in .wast scripts."""

import pytest

from tests.component.samples import GREETER
from tests.support.diagnostics import diagnose
from wat_lsp.workspace.contents import Kind

USE = '(assert_return (invoke "greet" (record.const (field "age" u8.const 1))) (u32.const 2))'


@pytest.mark.parametrize(
    ("marked", "codes"),
    [
        (GREETER + USE, []),
        ("(component definition $c) (component instance $i «$d»)", ["unknown-module"]),
        ('(component quote "(type (list «$t»))")', ["unknown-type"]),
        ('(assert_invalid (component (type (record))) "for Wasmtime to say")', []),
        ('(assert_invalid (component (core module (func drop))) "expected")', []),
        (
            "(component\n  (core module\n    «(func» (nop))\n  (type u8))\n(module (func «drop»))",
            ["unclosed-paren", "too-few-values"],
        ),
        (
            "(component\n  (type u8)«)»\n  (type u8))\n(module (func «drop»))",
            ["extra-paren", "too-few-values"],
        ),
    ],
)
def test_diagnostics(marked, codes):
    diagnose(marked, *codes, kind=Kind.SCRIPT)
