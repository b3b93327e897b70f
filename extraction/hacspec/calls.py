"""Calls: of the crates' own functions, and of those few from `core` and `libcrux-secrets`."""

from extraction import ir
from extraction.evaluate import to_data
from extraction.hacspec import instructions
from extraction.hacspec.crates import Foreign
from extraction.hacspec.expressions import Expressions, sole_expression
from extraction.hacspec.frame import Destination, size
from extraction.hacspec.program import (
    INTEGERS,
    SECRET_INTEGERS,
    Argument,
    Definition,
    generic_parameters,
)
from extraction.hacspec.syntax import Node
from extraction.wellformed import describe, is_nothing

_METHOD_OPERATORS = {op.value: op for op in ir.Op if op.value[0].isalpha()}


def _receiver(node: Node, method: str) -> Node | None:
    """The x of `x.method()`."""
    if node.kind == "call_expression" and not node["arguments"].children:
        name = node["function"].get("field")
        if name is not None and name.text == method:
            return node["function"]["value"]
    return None


class Calls(Expressions):
    def call(self, node: Node, expected: ir.Type | None, out: Destination | None) -> ir.Expr | None:
        callee, arguments = node["function"], node["arguments"].children
        generics: list[Node] = []
        if callee.kind == "generic_function":
            callee, generics = callee["function"], callee["type_arguments"].children
        if callee.kind == "field_expression":
            receiver = self.expr(callee["value"], None)
            if not isinstance(receiver.type, ir.Record):
                return self.method(receiver, callee["field"], arguments, out or self.temporary)
            method = self.program.member(receiver.type, callee["field"].text, callee)
            return self.own(node, method, generics, [receiver, *arguments], out)
        match self.program.lookup(callee, self.context):
            case Definition() as definition:
                return self.own(node, definition, generics, [*arguments], out)
            case Foreign((instructions.CRATE, name)):
                return self.vector(callee, name, generics, arguments)
            case Foreign(path) if len(arguments) == 1:
                return self.foreign(callee, path, arguments[0], expected)
        raise callee.refusal(f"unsupported function: `{callee.excerpt}`")

    def generic_argument(self, node: Node, parameter: Node, callee: Definition) -> Argument:
        if parameter.kind == "type_parameter":
            type_ = self.program.plain(node, self.context).type
            if not isinstance(type_, ir.Record):
                raise node.refusal("a type argument must be a struct")
            return type_
        return self.literal(node, self.program.plain(parameter["type"], callee.context).type)

    def literal(self, node: Node, type_: ir.Type) -> ir.Literal:
        value = to_data(self.evaluate(self.expr(sole_expression(node), type_)), type_)
        assert isinstance(value, ir.Literal)
        return value

    def own(
        self,
        node: Node,
        callee: Definition,
        generics: list[Node],
        arguments: list[Node | ir.Expr],
        out: Destination | None,
    ) -> ir.Expr | None:
        pairs = zip(generics, generic_parameters(callee.item), strict=False)
        function = self.program.function(
            callee, [self.generic_argument(g, p, callee) for g, p in pairs], node
        )
        inputs = [p for p in function.parameters if p.mode is not ir.Mode.OUT]
        if len(arguments) != len(inputs):
            raise node.refusal(f"`{callee.item.name}` takes {len(inputs)} arguments")
        writes = any(p.mode is ir.Mode.INOUT for p in inputs)
        if writes and out is None:
            raise node.refusal(f"`{callee.item.name}` takes `&mut`: bind its result with `let`")
        values = [self.argument(a, p) for a, p in zip(arguments, inputs, strict=True)]
        outputs = [p.variable.type for p in function.parameters if p.mode is ir.Mode.OUT]
        result = function.result or (outputs[0] if outputs else None)

        is_const = any(child.has("const") for child in callee.item.node.children)
        if is_const and result and not writes and all(map(self.is_constant, values)):
            evaluator = self.program.evaluator(self.position)
            return to_data(evaluator.call(function.name, [*map(self.evaluate, values)]), result)
        passed = tuple(
            v if isinstance(v.type, ir.Scalar) or is_nothing(v) else self.place(v) for v in values
        )
        if function.result:
            return ir.Call(function.name, passed, function.result)
        targets = tuple((out or self.temporary)(type_) for type_ in outputs)
        self.emit(ir.Do(self.position, function.name, targets + passed))
        return targets[0] if targets else None

    def argument(self, argument: Node | ir.Expr, parameter: ir.Parameter) -> ir.Expr:
        type_ = parameter.variable.type
        value = self.expr(argument, type_) if isinstance(argument, Node) else argument
        if parameter.mode is ir.Mode.INOUT and not is_nothing(value):
            return self.writable(value)
        return self.used_as_size(value)

    def foreign(
        self, callee: Node, path: tuple[str, ...], argument: Node, expected: ir.Type | None
    ) -> ir.Expr:
        if path in SECRET_INTEGERS:
            return self.expr(argument, SECRET_INTEGERS[path])
        if path == ("core", "hint", "black_box"):
            return ir.Unary(ir.UnaryOp.BARRIER, self.stored(argument, expected))
        word = SECRET_INTEGERS.get(path[:-1]) or INTEGERS.get("::".join(path[:-1]))
        if path[-1] == "from_le_bytes" and isinstance(word, ir.Int):
            attempt = _receiver(argument, "unwrap")
            array = (attempt and _receiver(attempt, "try_into")) or argument
            return self.word(self.place(self.expr(array, None)), word, argument)
        raise callee.refusal(f"unsupported function: `{callee.excerpt}`")

    def vector(
        self, callee: Node, name: str, generics: list[Node], arguments: list[Node]
    ) -> ir.Expr | None:
        """A model of `tacit_vector`, as what it models."""
        match name, arguments:
            case "setzero_si512", []:
                return ir.Literal(0, ir.V512)
            case "load" | "constant", [source]:
                return self.whole_vector(source)
            case "store", [target, value]:
                self.assign(self.whole_vector(target), self.expr(value, ir.V512))
                return None
        instruction = instructions.AVX512.get(name)
        if instruction is None or len(arguments + generics) != len(instruction.operands):
            raise callee.refusal(f"unsupported function: `{callee.excerpt}`")
        operands = (
            self.literal(node, type_) if i in instruction.immediates else self.expr(node, type_)
            for i, (node, type_) in enumerate(
                zip(arguments + generics, instruction.operands, strict=True)
            )
        )
        return ir.Intrinsic(instruction, tuple(operands))

    def whole_vector(self, node: Node) -> ir.View:
        array = self.place(self.expr(node, None))
        match array.type:
            case ir.Array(ir.Int(bits), int() as length) if bits * length == ir.V512.bits:
                return ir.View(array, size(0), ir.V512)
        raise node.refusal(f"{describe(array.type)} is not the numbers of one vector")

    def word(self, array: ir.Place, type_: ir.Type, node: Node) -> ir.View:
        if not isinstance(type_, ir.Int) or array.type != ir.Array(ir.U8, type_.bits // 8):
            raise node.refusal(f"{describe(array.type)} is not the bytes of one {describe(type_)}")
        return ir.View(array, size(0), type_)

    def method(
        self, receiver: ir.Expr, name: Node, arguments: list[Node], out: Destination
    ) -> ir.Expr | None:
        match name.text, arguments:
            case "classify" | "classify_ref" | "as_ref" | "as_mut", []:
                return receiver
            case "declassify", []:
                return self.declassified(receiver, out)
            case "declassify_ref", [] if isinstance(receiver, ir.Var):
                self.emit(ir.Declassify(self.position, receiver))
                return receiver
        if isinstance(receiver.type, ir.Array):
            return self.array_method(self.place(receiver), name, arguments)
        return self.integer_method(receiver, name, arguments, out)

    def declassified(self, value: ir.Expr, out: Destination) -> ir.Var:
        copy = out(value.type)
        assert isinstance(copy, ir.Var)
        self.assign(copy, value)
        self.emit(ir.Declassify(self.position, copy))
        return copy

    def integer_method(
        self, receiver: ir.Expr, name: Node, arguments: list[Node], out: Destination
    ) -> ir.Expr:
        type_ = receiver.type
        assert isinstance(type_, ir.Scalar)
        match name.text, arguments:
            case method, [argument] if method in _METHOD_OPERATORS:
                op = _METHOD_OPERATORS[method]
                operand = self.expr(argument, ir.U32 if op in ir.SHIFTS else type_)
                return self.binary(op, receiver, operand)
            case method, [] if method.startswith("as_") and method[3:] in INTEGERS:
                return self.cast(receiver, INTEGERS[method[3:]])
            case "wrapping_neg", []:
                return self.binary(ir.Op.WRAPPING_SUB, ir.Literal(0, type_), receiver)
            case "is_multiple_of", [argument]:
                remainder = self.binary(ir.Op.REM, receiver, self.expr(argument, type_))
                return self.binary(ir.Op.EQ, remainder, ir.Literal(0, type_))
            case "min", [argument]:
                other = self.expr(argument, type_)
                is_less = ir.Binary(ir.Op.LT, receiver, other)
                return self.select(is_less, ([], receiver), ([], other), out)
        raise name.refusal(f"unsupported method of {describe(type_)}: `{name.text}`")

    def array_method(self, array: ir.Place, name: Node, arguments: list[Node]) -> ir.Expr | None:
        assert isinstance(array.type, ir.Array)
        match name.text, arguments:
            case "len", []:
                return self.length(array, name)
            case "is_empty", []:
                return self.binary(ir.Op.EQ, self.length(array, name), size(0))
            case "fill", [argument]:
                value = self.expr(argument, array.type.element)
                if not isinstance(value, ir.Literal) or value.value != 0:
                    raise argument.refusal("`fill` is supported with zero only")
                self.assign(array, ir.Zeros(array.type))
                return None
            case "copy_from_slice", [argument]:
                self.copy(array, argument)
                return None
        raise name.refusal(f"unsupported method of {describe(array.type)}: `{name.text}`")

    def copy(self, target: ir.Place, source: Node) -> None:
        borrowed = source.get("value") if source.kind == "reference_expression" else None
        if number := borrowed and _receiver(borrowed, "to_le_bytes"):
            value = self.expr(number, None)
            self.assign(self.word(target, value.type, source), value)
        else:
            self.assign(target, self.place(self.expr(source, target.type)))
