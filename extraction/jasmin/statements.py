"""Jasmin's statements in the IR."""

from collections.abc import Iterator

from extraction import ir
from extraction.jasmin.expressions import Expressions
from extraction.jasmin.scope import INT, SPAN, Address, Flag, Local
from extraction.jasmin.source import Node
from extraction.walk import subexpressions

_COMPOUND = ("conditional", "for_loop", "while_loop")
_PROTECTS: dict[str, ir.Type] = {"protect": ir.U64, "protect_32": ir.U32, "protect_256": ir.V256}


def annotations(expressions: Expressions, node: Node, known: tuple[str, ...]) -> dict[str, str]:
    found = {}
    for annotation in node.children:
        name, value = annotation.children
        if name not in known or name in found:
            raise expressions.refusal(annotation, f"the annotation `{name}` is unknown or repeated")
        found[name] = (value or "").strip('"')
    return found


def _hardens(value: Node) -> bool:
    return value.data == "instruction" and value.children[0] in ("init_msf", *_PROTECTS)


class Statements:
    """Lowers the body of one function."""

    def __init__(self, expressions: Expressions, body: Node) -> None:
        self.e = expressions
        self.source = expressions.source
        # Jasmin declares a counter beforehand, and the IR in its loop.
        self.counters = {loop.children[1] for loop in body.find_data("for_loop")}
        self.loops = 0
        self.pointers: set[ir.Var | ir.Global] = set()

    def notes(self, node: Node) -> Iterator[ir.Comment]:
        last_line = node.meta.line if node.data in _COMPOUND else node.meta.end_line
        for text in self.source.notes(last_line):
            yield ir.Comment(self.source.position(node), text)

    def sequence(self, nodes: list[Node]) -> ir.Block:
        lowered: list[ir.Statement] = []
        for node in nodes:
            lowered += self.notes(node)
            lowered += self.statement(node)
        return tuple(lowered)

    def block(self, node: Node | None) -> ir.Block:
        if node is None:
            return ()
        outer = self.e.locals
        self.e.locals = outer.new_child()
        lowered = self.sequence(node.children if node.data == "block" else [node])
        self.e.locals = outer
        return lowered

    def loop_body(self, node: Node) -> ir.Block:
        self.loops += 1
        lowered = self.block(node)
        self.loops -= 1
        return lowered

    def statement(self, node: Node) -> Iterator[ir.Statement]:
        e, position = self.e, self.source.position(node)
        match node:
            case Node("declaration", [notes, kind, *items]) if annotations(e, notes, ("input",)):
                self.span_copy(node, kind, items)
            case Node("declaration", [_, kind, *items]):
                for item in items:
                    yield from self.declaration(kind, item)
            case Node("assignment", [None, Node(_, [target]), value, None]) if _hardens(value):
                self.hardening(target, value)
            case Node("assignment", [_, targets, value, guard]):
                assignment = self.assignment([e.place(t) for t in targets.children], value)
                if guard is None:
                    yield assignment
                else:
                    # The IR has no conditional move, so the guard counts as a branch.
                    yield ir.If(position, e.typed(guard, ir.BOOL), (assignment,))
            case Node("effect", [call]):
                yield self.call([], call)
            case Node("update", [target, symbol, lanes, value]):
                place = e.place(target)
                yield ir.Assign(position, place, e.binary(node, target, symbol, lanes, value))
            case Node("directive", ["declassify", name]):
                yield ir.Declassify(position, self.local(node, name))
            case Node("directive", ["spill" | "unspill", *names]):
                if any(e.variable(node, name) not in self.pointers for name in names):
                    raise e.refusal(node, "only a `reg ptr` array may be spilled")
            case Node("directive", [name, *_]):
                raise e.refusal(node, f"`#{name}` is unknown, or has too many operands")
            case Node("conditional", [test, then, otherwise]):
                condition = e.typed(test, ir.BOOL)
                yield ir.If(position, condition, self.block(then), self.block(otherwise))
            case Node("for_loop", [notes, name, start, stop, body]):
                unroll = "keep_loop" not in annotations(e, notes, ("keep_loop",))
                counter = self.local(node, name)
                bounds = e.typed(start, INT), e.typed(stop, INT)
                yield ir.For(position, counter, *bounds, self.loop_body(body), unroll=unroll)
            case Node("while_loop", [test, body]):
                yield ir.While(position, e.typed(test, ir.BOOL), self.loop_body(body))
            case _:
                raise AssertionError(node.data)

    def hardening(self, target: Node, value: Node) -> None:
        """Checks a defence against speculation, which has no effect in the IR."""
        match target, value.children:
            case Node("variable", [name]), ["init_msf"] if name == "_" or self.is_flag(name):
                return
            case Node("variable"), [name, operand, Node("variable", [flag])] if name in _PROTECTS:
                if operand == target and self.is_flag(flag):
                    self.e.typed(operand, _PROTECTS[name])
                    return
        raise self.e.refusal(value, "expected `_ = #init_msf()` or `x = #protect(x, msf)`")

    def is_flag(self, name: str) -> bool:
        return isinstance(self.e.locals.get(name), Flag)

    def local(self, node: Node, name: str) -> ir.Var:
        variable = self.e.variable(node, name)
        if not isinstance(variable, ir.Var):
            raise self.e.refusal(node, f"`{name}` is no local variable")
        return variable

    def declare(self, node: Node, name: str, meaning: Local) -> None:
        if name in self.e.locals or "::" in name:
            raise self.e.refusal(node, f"`{name}` is declared twice, or is no plain name")
        self.e.locals[name] = meaning

    def declare_span(self, node: Node, kind: Node, names: list[str], span: ir.Var) -> None:
        storage, type_node = kind.children
        if (len(names), storage.children, self.e.type(type_node)) != (2, ["reg"], ir.U64):
            raise self.e.refusal(node, "a span is declared as `reg u64`: an address and a length")
        self.declare(node, names[0], Address(span))
        self.declare(node, names[1], ir.Length(span))

    def span_copy(self, node: Node, kind: Node, items: list[Node]) -> None:
        """Neither pair can change, so the new one is another name for the same span."""
        match [item.children for item in items]:
            case [[address, old_address], [length, old_length]]:
                span = self.e.span(old_address, old_length)
                self.declare_span(node, kind, [address, length], span)
            case _:
                raise self.e.refusal(node, "a local span must be initialised with another")

    def declaration(self, kind: Node, item: Node) -> Iterator[ir.Statement]:
        storage, type_node = kind.children
        name, *value = item.children
        variable = ir.Var(str(name), self.e.type(type_node))
        position = self.source.position(item)
        if "ptr" in storage.children:
            # It is another name for the table. Any other pointer would be an alias.
            table = self.e.typed(value[0], variable.type) if value else None
            if not isinstance(table, ir.Global):
                raise self.e.refusal(item, "a local pointer must be initialised with a table")
            self.declare(item, name, table)
            self.pointers.add(table)
            return
        if value == [Node("instruction", ["init_msf"])] and variable.type == ir.U64:
            self.declare(item, name, Flag())
            return
        self.declare(item, name, variable)
        if not value:
            if variable.type == INT and name in self.counters:
                return
            if self.loops:
                # In Jasmin it would keep its value from one round to the next, but not in C.
                raise self.e.refusal(item, "a variable that is declared in a loop needs a value")
            yield ir.Let(position, variable)
            return
        match self.assignment([variable], value[0]):
            case ir.Assign(value=initial):
                yield ir.Let(position, variable, initial)
            case call:
                yield from (ir.Let(position, variable), call)

    def assignment(self, targets: list[ir.Place], value: Node) -> ir.Assign | ir.Do:
        if value.data == "call":
            return self.call(targets, value)
        if len(targets) != 1:
            raise self.e.refusal(value, "there is one value, and several places for it")
        position = self.source.position(value)
        return ir.Assign(position, targets[0], self.e.typed(value, targets[0].type))

    def argument(self, given: Iterator[Node], type_: ir.Type) -> ir.Expr:
        if type_ == SPAN:
            return self.e.span(next(given), next(given))
        return self.e.typed(next(given), type_)

    def call(self, targets: list[ir.Place], node: Node) -> ir.Assign | ir.Do:
        e, position = self.e, self.source.position(node)
        name, *given = node.children
        callee = e.definitions.functions.find(position, e.namespace, name)
        wanted = sum(2 if p.variable.type == SPAN else 1 for p in callee.arguments)
        if (len(given), len(targets)) != (wanted, len(callee.results)):
            counts = f"{wanted} arguments and has {len(callee.results)} results"
            raise e.refusal(node, f"`{name}` takes {counts}")
        remaining = iter(given)
        passed = {p: self.argument(remaining, p.variable.type) for p in callee.arguments}
        destination = None
        for parameter, target in zip(callee.results, targets, strict=True):
            if parameter is None:
                destination = target
            elif passed.setdefault(parameter, target) != target:
                array = parameter.variable.name
                raise e.refusal(node, f"`{array}` must be returned to the place that it came from")

        function = callee.function
        arguments = tuple(passed[parameter] for parameter in function.parameters)
        if destination is None:
            return ir.Do(position, function.name, arguments)
        # Jasmin assigns results from left to right, and the IR finds their places first.
        if sum(destination in subexpressions(target) for target in targets) > 1:
            raise e.refusal(node, "the place of one result depends on another")
        assert function.result is not None
        return ir.Assign(position, destination, ir.Call(function.name, arguments, function.result))
