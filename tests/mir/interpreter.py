"""Runs the text of a dump: its control flow and its calls. semantics.py has the other nodes."""

from tests.mir.notation import find
from tests.mir.runtime import Thrown, Trap, non_null, trap_unless
from tests.mir.semantics import constant, meaning
from tests.mir.verifier import verify
from wat_lsp.mir.dump import dump_function
from wat_lsp.wasm.subtyping import heap_matches

PASSIVE = ("phi", "wasmparameter", "wasminterruptcheck", "wasmfence", "wasmcalllandingprepad")
CALLS = ("wasmcalluncatchable", "wasmcallcatchable", "wasmreturncall")


class Function:
    def __init__(self, instance, index):
        self.instance = instance
        self.index = index
        self.type = instance.module.funcs[index].type
        self._blocks = None

    def call(self, arguments):
        """Takes and returns wasm values. Raises Trap or Thrown."""
        count = len(self.type.signature.results)
        area = {}
        last = _complete(self, [*arguments, area] if count > 1 else arguments)
        return [*[area[position] for position in range(count - 1)], last][:count]

    def run(self, arguments):
        """Returns the last result, or the TailCall that will give it."""
        if self._blocks is None:
            self._prepare()
        values = [*arguments, self.instance, *self._constants[len(arguments) + 1 :]]
        previous = number = 0
        while True:
            phis, steps, last, action = self._blocks[number]
            if phis[previous]:  # all are read before any is written
                for id, value in [(id, values[operand]) for id, operand in phis[previous]]:
                    values[id] = value
            for id, step, operands in steps:
                if len(operands) == 2:  # most of the time goes here
                    values[id] = step(values[operands[0]], values[operands[1]])
                else:
                    values[id] = step(*map(values.__getitem__, operands))
            operands = [*map(values.__getitem__, last.operands)]
            match last.name:
                case "goto":
                    label = None
                case "test":
                    label = "true" if operands[0] else "false"
                case "tableswitch":
                    label = str(operands[0]) if str(operands[0]) in last.edges else "default"
                case "wasmcallcatchable":
                    label = self._catch(action, operands)
                case "wasmreturn" | "wasmreturnvoid":
                    return operands[0] if len(operands) == 2 else None
                case "wasmreturncall":
                    return TailCall(*self._callee(last, operands))
                case _:
                    raise Trap("unreachable")
            previous, number = number, last.edges[label]

    def _prepare(self):
        module = self.instance.module
        body = module.funcs[self.index].body
        listing = dump_function(module, self.index, body, self.instance.optimize, explain=True)
        blocks = verify(module, self.index, listing.lines)
        definitions = [definition for block in blocks for definition in block.definitions]
        types = [definition.type for definition in definitions]
        self._constants = [
            constant(d) if d.name.endswith("constant") else None for d in definitions
        ]
        self._blocks = []
        for block in blocks:
            *inner, last = block.definitions
            phis = {
                source: [(phi.id, phi.operands[position]) for phi in inner if phi.name == "phi"]
                for position, source in enumerate(block.predecessors or [0])
            }
            steps = [
                (definition.id, self._step(definition, types), definition.operands)
                for definition in inner
                if definition.name not in PASSIVE and not definition.name.endswith("constant")
            ]
            action = self._step(last, types) if last.name in CALLS else None
            self._blocks.append((phis, steps, last, action))

    def _step(self, definition, types):
        if definition.name not in CALLS or "builtin" in definition.extras:
            return meaning(self.instance, definition, [types[id] for id in definition.operands])

        def call(*operands):
            self.instance.register = _complete(*self._callee(definition, operands))

        return call

    def _callee(self, definition, operands):
        """Returns the function that a call names, and its arguments without the instance."""
        instance, extras = self.instance, definition.extras
        module = instance.module
        if "callee" in extras:
            return instance.funcs[find(module.funcs, extras["callee"])], operands[:-1]
        callee = operands[-1]
        if "table" in extras:
            slots = instance.tables[find(module.tables, extras["table"])].content
            trap_unless(callee < len(slots), "undefined element")
            callee = slots[callee]
        expected = module.types[find(module.types, extras["type"])]
        trap_unless(heap_matches(non_null(callee).type, expected), "indirect call type mismatch")
        return callee, operands[:-2]

    def _catch(self, call, operands):
        try:
            call(*operands)
        except Thrown as thrown:
            self.instance.pending_exception = thrown.exception
            return "throw"
        return "return"


class TailCall:
    def __init__(self, function, arguments):
        self.function = function
        self.arguments = arguments


def _complete(function, arguments):
    result = function.run(arguments)
    while isinstance(result, TailCall):
        result = result.function.run(result.arguments)
    return result
