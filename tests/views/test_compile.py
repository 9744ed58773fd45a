import pytest
import wasmtime

from tests.views.support import subject_of
from wat_lsp.optimizer import optimize as optimizer
from wat_lsp.views import stored
from wat_lsp.views.compile import compile
from wat_lsp.views.level import Level
from wat_lsp.views.reading import read_subjects
from wat_lsp.views.size import measure_function, measure_module
from wat_lsp.views.stack_ir import list_stack_ir
from wat_lsp.views.subject import Subject, subject_at
from wat_lsp.wasm.code import Body
from wat_lsp.workspace.contents import Kind
from wat_lsp.workspace.document import Document

TEXT = """(module
  (type (struct)) (global (mut i32) (i32.const 1)) (func (param f64) nop)
  (func (export "f") (result i32) (local i32)
    (local.set 0 (i32.add (global.get 0) (i32.sub (i32.const 3) (i32.const 2)))) (local.get 0)))"""
BINARY = bytes(wasmtime.wat2wasm(TEXT))
FORMS = {
    "text": lambda: read_subjects(TEXT)[0],
    "script": lambda: read_subjects(f'(module) {TEXT} (invoke "f")', kind=Kind.SCRIPT)[1],
    "binary": lambda: read_subjects(BINARY)[0],
    "document": lambda: subject_at(Document(TEXT).analyses(), None),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_subject_is_left_whole(form):
    subject = FORMS[form]()
    function = Subject(subject.stored, 1)
    body = compile(function, Level.NONE).binary
    earlier = compile(subject, Level.NONE)
    optimized = compile(subject, Level.FULL)
    assert len(optimized.binary) < len(compile(subject, Level.STACK_IR).binary) < len(BINARY)
    assert compile(subject, Level.FULL).binary == optimized.binary
    assert compile(subject, Level.NONE).binary == earlier.binary == BINARY
    assert len(compile(function, Level.FULL).binary) < len(body)
    assert compile(function, Level.NONE).binary == body
    assert len(optimized.module().funcs) == 1
    assert (function.name, subject.errors(), function.errors()) == ("function 1", [], [])


@pytest.mark.parametrize(("content", "reader"), [(TEXT, "Analysis"), (BINARY, "read_module")])
def test_measuring_reads_a_file_once(monkeypatch, content, reader):
    read, calls = getattr(stored, reader), []
    monkeypatch.setattr(stored, reader, lambda *a, **k: calls.append(a) or read(*a, **k))
    measure_module(read_subjects(content)[0])
    assert len(calls) == 1


def test_a_module_never_grows(monkeypatch):
    def grow(module, *_):
        module.exports[0].name *= 100
        return optimizer.Optimized(module, [0, 1], savings={"a pass": 1})

    monkeypatch.setattr(optimizer, "optimize_module", grow)
    subject = subject_of(TEXT)
    full, plain = compile(subject, Level.FULL), compile(subject, Level.STACK_IR)
    assert full.binary == plain.binary
    assert list_stack_ir(full).text().splitlines() == list_stack_ir(plain).text().splitlines()
    size = measure_module(subject)
    assert size.optimized == len(plain.binary)
    assert size.savings == {"StackIR optimization": size.written - size.optimized}
    assert all(function.optimized == function.stack_ir for function in size.functions)


def test_a_function_never_grows(monkeypatch):
    def grow(module, func, body, savings, *_):
        savings["a pass"] = 1
        return Body([*body.locals, *module.funcs[0].type.signature.params], body.instrs)

    monkeypatch.setattr(optimizer, "optimize_function", grow)
    subject = subject_of(TEXT, 1)
    full, plain = compile(subject, Level.FULL), compile(subject, Level.STACK_IR)
    assert full.binary == plain.binary
    assert list_stack_ir(full).text().splitlines() == list_stack_ir(plain).text().splitlines()
    size = measure_function(subject)
    assert size.savings == {"StackIR optimization": size.written - len(plain.binary)}
