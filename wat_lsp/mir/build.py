"""Builds a function's graph in one pass over its checked instructions."""

from wat_lsp.mir.emitter import Emitter, Label
from wat_lsp.mir.extras import named, table_extra, type_extra
from wat_lsp.mir.graph import (
    ANYTHING,
    KEPT,
    NO_VALUE,
    PURE,
    REFERENCE,
    STACK_RESULTS,
    UNIQUE,
    Block,
    Graph,
    MirNode,
    mir_type,
)
from wat_lsp.mir.locals import UNLIMITED, Locals
from wat_lsp.mir.lower import lower
from wat_lsp.mir.lower_continuations import lower_continuation
from wat_lsp.mir.lower_objects import (
    compare_with_null,
    has_tag,
    load_payload,
    new_exception,
    type_check,
)
from wat_lsp.mir.prune import remove_trivial_phis, remove_unused_phis
from wat_lsp.wasm import ops
from wat_lsp.wasm.code import Body, Catch, Instr
from wat_lsp.wasm.instructions import Imm, Op
from wat_lsp.wasm.module import Func, Module
from wat_lsp.wasm.source import Span
from wat_lsp.wasm.types import CONT


def build_graph(module: Module, func: Func, body: Body, budget: int = UNLIMITED) -> Graph:
    """Returns a function's SSA graph.

    `body` must have been checked without errors. The blocks come in source order. Raises OverBudget
    past `budget` operands of phis.
    """
    return _Builder(module, func, body).build(budget)


class _Frame:
    """An open block, loop, if or try, or the function itself."""

    def __init__(self, op: Op, height: int, result_count: int, handler: Label | None) -> None:
        self.op = op
        self.height = height  # of the stack below the parameters
        self.result_count = result_count
        self.label = Label()
        self.label_count = result_count  # of the values that a branch to it carries
        self.handler = handler  # for the code directly inside
        self.header: Block | None = None  # of a loop
        # Where the next arm starts: an if's else, or a try's handling of an exception, which is
        # the one value carried there.
        self.next_arm: Label | None = None
        self.exception: MirNode | None = None  # the one that a legacy catch arm caught
        self.catches: tuple[Catch, ...] = ()


class _Builder:
    def __init__(self, module: Module, func: Func, body: Body) -> None:
        self.func = func
        self.body = body
        self.out = Emitter(module, func.span)
        signature = func.type.signature
        types = [mir_type(local) for local in [*signature.params, *body.locals]]
        # Parameters that come from a `(type …)` are written nowhere.
        self.spans = [span.unless_empty(func.span) for span in body.local_spans]
        self.spans += [func.span] * (len(types) - len(self.spans))
        self.locals = Locals(types, self.spans)
        self.frames = [_Frame(ops.BLOCK, 0, len(signature.results), None)]
        # The parameter for all results but the last, if there are any.
        self.area: list[MirNode] = []

    def build(self, budget: int) -> Graph:
        out = self.out
        parameter_count = self._add_parameters()
        self._add_code()
        if out.reachable:
            self._return()
        graph = out.graph
        first_values = self.locals.resolve(graph, budget)
        remove_trivial_phis(graph)
        remove_unused_phis(graph)
        used = [value for value in first_values if value.live]
        graph.blocks[0].nodes[parameter_count:parameter_count] = used
        for block in reversed(graph.blocks):
            if len(block.phis) > 1:
                block.phis.sort(key=_locals_first)
            targets = block.branch.targets
            if block.witness < 0 and len(targets) == 1 and len(targets[0].predecessors) == 1:
                block.witness = targets[0].witness
        return graph

    def _add_parameters(self) -> int:
        out = self.out
        signature = self.func.type.signature
        for index, param in enumerate(signature.params):
            node = out.add(mir_type(param), "wasmparameter", "", [], KEPT | UNIQUE)
            node.local = index
            node.span = self.spans[index]
            self.locals.write(index, out.block, node)
        if len(signature.results) > 1:
            self.area.append(out.add(STACK_RESULTS, "wasmparameter", "", [], KEPT | UNIQUE))
        out.block.nodes.append(out.instance)
        return len(out.block.nodes)

    def _add_code(self) -> None:
        out = self.out
        stack = out.stack
        origin = self.func.span.origin
        dead_depth = 0  # of the constructs that were opened in dead code
        last = self.body.instrs[-1]
        for instr in self.body.instrs:
            op = instr.op
            is_marker = op.closes or op.divides
            if out.block.witness < 0 and out.reachable and (instr is last or not is_marker):
                out.block.witness = instr.start
            if not out.reachable and (dead_depth > 0 or not is_marker):
                dead_depth += op.nesting
            elif op is ops.LOCAL_GET:
                stack.append(self.locals.read(instr.index, out.block))
            elif op is ops.LOCAL_SET or op is ops.LOCAL_TEE:
                value = stack.pop() if op is ops.LOCAL_SET else stack[-1]
                if value.assigned < 0:
                    value.assigned = instr.index
                self.locals.write(instr.index, out.block, value)
            elif op is ops.DROP:
                stack.pop()
            elif op is not ops.NOP:
                out.span = Span(origin, instr.start, instr.end)
                self._add_instruction(instr)

    def _add_instruction(self, instr: Instr) -> None:
        op = instr.op
        if op.opens:
            self._open(instr)
        elif op.closes:
            self._close(instr)
        elif op.divides:
            self._divide(instr)
        elif op.calls:
            self._call(instr)
        elif op.terminates:
            self._leave(instr)
        elif op.type_kind is CONT or op is ops.SUSPEND:
            labels = [self.frames[-1 - depth].label for depth in instr.labels()]
            lower_continuation(self.out, instr, labels)
        elif op.branches:
            self._branch_if(instr)
        else:
            lower(self.out, instr)

    def _open(self, instr: Instr) -> None:
        out = self.out
        op = instr.op
        signature = instr.detail.signature
        count = len(signature.params)
        condition = out.stack.pop() if op is ops.IF else None
        frame = _Frame(op, len(out.stack) - count, len(signature.results), out.handler)
        self.frames.append(frame)
        if condition is not None:
            frame.next_arm = Label()
            out.enter_if(condition, frame.next_arm, out.peek(count))
        elif op is ops.LOOP:
            out.continue_in_new_block()
            frame.header = out.block
            frame.label_count = count
            for value in out.pop(count):
                out.stack.append(out.block.add_phi(value.type, [value]))
            out.continue_in_new_block()
            out.add(NO_VALUE, "wasminterruptcheck", "", [out.instance], KEPT | UNIQUE)
        elif op is ops.TRY or instr.detail.catches:
            frame.catches = instr.detail.catches
            out.handler = frame.handler = frame.next_arm = Label()

    def _divide(self, instr: Instr) -> None:
        out = self.out
        frame = self.frames[-1]
        self._start_next_arm(frame)
        if instr.op is ops.ELSE:
            return
        out.handler = frame.handler = self.frames[-2].handler
        if out.reachable:
            frame.exception = exception = out.stack.pop()
            if instr.op is ops.CATCH:
                frame.next_arm = Label()
                out.enter_if(has_tag(out, exception, instr.index), frame.next_arm, [exception])
                out.stack.extend(load_payload(out, exception, instr.index))

    def _start_next_arm(self, frame: _Frame) -> None:
        self._end_arm(frame)
        if frame.next_arm is not None:
            self.out.enter(frame.next_arm)
            frame.next_arm = None

    def _end_arm(self, frame: _Frame) -> None:
        out = self.out
        if out.reachable:
            out.goto(frame.label, out.peek(frame.result_count))
        del out.stack[frame.height :]

    def _close(self, instr: Instr) -> None:
        out = self.out
        frames = self.frames
        frame = frames.pop()
        outer_handler = frames[-1].handler if frames else None
        if frame.header is not None:
            self._close_loop(frame, frame.header)
        elif frame.next_arm is not None and frame.next_arm.incoming:
            self._start_next_arm(frame)
            if frame.op is not ops.IF:
                delegates = instr.op is ops.DELEGATE
                out.handler = frames[-1 - instr.index].handler if delegates else outer_handler
                self._dispatch(out.stack.pop(), frame.catches)
        if frame.header is None and (frame.label.incoming or not out.reachable):
            self._end_arm(frame)
            out.enter(frame.label)
        out.handler = outer_handler

    def _close_loop(self, frame: _Frame, header: Block) -> None:
        """Adds a loop's back edge and the block after it.

        All branches to a loop meet in one block, which comes last and has the back edge.
        """
        out = self.out
        after = Label()
        if out.reachable:
            out.goto(after, out.peek(frame.result_count))
        del out.stack[frame.height :]
        if frame.label.incoming:
            out.enter(frame.label)
            for position, value in enumerate(out.pop(frame.label_count)):
                header.phis[position].operands.append(value)
            out.end_block("goto", "", [], PURE)
            out.block.jump_to(header)
            header.predecessors.append(out.block)
        out.enter(after)

    def _dispatch(self, exception: MirNode, catches: tuple[Catch, ...]) -> None:
        """Tries the clauses of a try_table in turn, and throws again what none of them takes."""
        out = self.out
        end_span = out.span
        for catch in catches:
            if catch.end > catch.start:
                out.span = Span(end_span.origin, catch.start, catch.end)
            label = self.frames[-1 - catch.label].label
            reference = [exception] if catch.with_ref else []
            if catch.tag is None:
                out.goto(label, reference)
                break
            other = Label()
            out.enter_if(has_tag(out, exception, catch.tag), other, [])
            out.goto(label, load_payload(out, exception, catch.tag) + reference)
            out.enter(other)
        out.span = end_span
        if out.reachable:
            out.throw(exception)

    def _branch_if(self, instr: Instr) -> None:
        out = self.out
        op = instr.op
        frame = self.frames[-1 - instr.index]
        count = frame.label_count
        if op is ops.BR_IF:
            condition = out.stack.pop()
            out.branch_if(condition, frame.label, out.peek(count))
        elif op is ops.BR_ON_NULL:
            reference = out.stack.pop()
            out.branch_if(compare_with_null(out, reference, "Eq"), frame.label, out.peek(count))
            out.stack.append(reference)
        elif op is ops.BR_ON_NON_NULL:
            out.branch_if(compare_with_null(out, out.stack[-1], "Ne"), frame.label, out.peek(count))
            out.stack.pop()
        else:
            assert op.imm == Imm.BRANCH_CAST, f"no MIR for {op}"
            descriptor = out.pop(int(op.takes_descriptor))
            passes = type_check(out, False, [out.stack[-1], *descriptor], instr.detail.types[1])
            if op.branches_on_failure:
                out.enter_if(passes, frame.label, out.peek(count))
            else:
                out.branch_if(passes, frame.label, out.peek(count))

    def _leave(self, instr: Instr) -> None:
        """Lowers an instruction that never falls through."""
        out = self.out
        op = instr.op
        if op is ops.BR or op is ops.BR_TABLE:
            self._branch(instr)
        elif op is ops.RETURN:
            self._return()
        elif op is ops.UNREACHABLE:
            out.end_block("wasmtrap", "", [], PURE)
        elif op is ops.THROW:
            count = len(out.module.tags[instr.index].type.signature.params)
            out.throw(new_exception(out, instr.index, out.pop(count)))
        elif op is ops.THROW_REF:
            out.throw(out.add(REFERENCE, "wasmrefasnonnull", "", out.pop(1), KEPT))
        else:
            assert op is ops.RETHROW, f"no MIR for {op}"
            exception = self.frames[-1 - instr.index].exception
            assert exception is not None
            out.throw(exception)

    def _branch(self, instr: Instr) -> None:
        out = self.out
        selector = out.pop(1 if instr.op is ops.BR_TABLE else 0)
        default = self.frames[-1 - instr.index]
        values = out.peek(default.label_count)
        if all(depth == instr.index for depth in instr.detail.targets):
            out.goto(default.label, values)
            return
        out.end_block("tableswitch", "", selector, PURE)
        for case, depth in enumerate(instr.detail.targets):
            out.add_edge(str(case), self.frames[-1 - depth].label, values)
        out.add_edge("default", default.label, values)

    def _return(self) -> None:
        out = self.out
        results = out.pop(len(self.func.type.signature.results))
        for position, value in enumerate(results[:-1]):
            fields = f"result={position}"
            out.add(NO_VALUE, "wasmstorestackresult", fields, [*self.area, value], KEPT | UNIQUE)
        name = "wasmreturn" if results else "wasmreturnvoid"
        out.end_block(name, "", [*results[-1:], out.instance], PURE)

    def _call(self, instr: Instr) -> None:
        out = self.out
        op = instr.op
        definition = instr.type
        if op.imm == Imm.FUNC or definition is None:
            func = out.module.funcs[instr.index]
            definition = func.type
            fields = named("callee", func.name, instr.index)
        elif op.imm == Imm.INDIRECT:
            fields = f"{table_extra(out.module, instr.index)} {type_extra(definition)}"
        else:
            fields = type_extra(definition)
        callee = out.pop(0 if op.imm == Imm.FUNC else 1)
        arguments = out.pop(len(definition.signature.params))
        if op.terminates:
            operands = [*arguments, *self.area, out.instance, *callee]
            out.end_block("wasmreturncall", fields, operands, ANYTHING)
        else:
            out.call(fields, arguments, callee, definition.signature.results)


def _locals_first(phi: MirNode) -> tuple[bool, int]:
    return phi.local < 0, phi.local
