"""Rust's statements and functions."""

from dataclasses import replace

from extraction import ir
from extraction.evaluate import Value
from extraction.hacspec.calls import Calls
from extraction.hacspec.crates import Item
from extraction.hacspec.expressions import OPERATORS, bounds, is_untyped
from extraction.hacspec.frame import Binding
from extraction.hacspec.program import Context, Declared, Definition, Program
from extraction.hacspec.syntax import COMMENTS, Node, comment_text, parse_expression
from extraction.walk import expressions, statements, values_read
from extraction.wellformed import describe

_UNROLL = "cfg_attr(extract, unroll)"
_UNWRITTEN = "cfg_attr(extract, unwritten)"
_INLINING = {"(always)": ir.Linkage.INLINE, "(never)": ir.Linkage.NEVER_INLINE}


def translate_constant(program: Program, context: Context, node: Node, type_: ir.Type) -> Value:
    body = _Body(program, context, node.position)
    value = body.stored(node, type_)
    if value.type != type_:
        raise node.refusal(f"expected {describe(type_)}, found {describe(value.type)}")
    return body.evaluate(value)


def translate_function(program: Program, definition: Definition, name: str) -> ir.Function:
    item = definition.item
    node = item.node
    for modifiers in node.children:
        if modifiers.kind == "function_modifiers" and modifiers.text != "const":
            raise modifiers.unknown()
    body = _Body(program, definition.context, node.position)
    lengths = body.contract(item)
    parameters = [body.parameter(parameter, lengths) for parameter in node["parameters"].children]

    returned = node.get("return_type")
    body.result = None if returned is None else program.plain(returned, definition.context)
    result = body.result or Declared(ir.BOOL)
    if not isinstance(result.type, ir.Scalar):
        body.result_variable = ir.Var(body.fresh("result"), result.type)
        parameters.insert(0, ir.Parameter(body.result_variable, ir.Mode.OUT, result.secrecy))
    block = body.block(node["body"], is_tail=True)
    if block and block[-1] == ir.Return(block[-1].position):
        block = block[:-1]

    hints = [_INLINING.get(arguments.text) for arguments in item.arguments_of("inline")]
    return ir.Function(
        node.position,
        name,
        tuple(parameters),
        result.type if body.result and isinstance(result.type, ir.Scalar) else None,
        block,
        next(filter(None, hints), ir.Linkage.INTERNAL),
        result.secrecy,
        _documentation(definition),
    )


def _documentation(definition: Definition) -> str:
    item = definition.item
    generics = [
        f"{name} = {argument.name if isinstance(argument, ir.Record) else argument.value}"
        for name, argument in definition.context.generics
        if name != "Self"
    ]
    contracts = [
        f"{kind.capitalize()}: {' '.join(arguments.text[1:-1].split())}"
        for kind in ("requires", "ensures")
        for arguments in item.arguments_of(f"hax_lib::{kind}")
    ]
    origin = f"From {item.node.file}" + (f", with {', '.join(generics)}." if generics else ".")
    return "\n".join([*item.comment.splitlines(), *contracts, origin])


def _conjuncts(node: Node) -> list[Node]:
    if node.kind == "parenthesized_expression":
        return _conjuncts(node.children[0])
    if node.kind == "binary_expression" and node["operator"].text == "&&":
        return _conjuncts(node["left"]) + _conjuncts(node["right"])
    return [node]


def _words(node: Node) -> set[str]:
    return {node.text}.union(*map(_words, node.children))


def _variable_name(pattern: Node) -> str:
    if pattern.kind not in ("identifier", "_") or not pattern.text.isascii() or "#" in pattern.text:
        raise pattern.refusal(f"unsupported pattern: `{pattern.excerpt}`")
    return pattern.text


def _joined(block: list[ir.Statement]) -> ir.Block:
    """`T x; x = value;` as `T x = value;`."""
    joined: list[ir.Statement] = []
    for statement in block:
        match joined[-1:], statement:
            case [ir.Let(_, variable, None) as let], ir.Assign(_, target, value) if (
                target == variable
            ):
                joined[-1] = replace(let, value=value)
            case _:
                joined.append(statement)
    return tuple(joined)


class _Body(Calls):
    result: Declared | None = None
    result_variable: ir.Var | None = None
    """Where an array or a record is returned."""

    def contract(self, item: Item) -> dict[str, int]:
        """Checks the preconditions on generic parameters, and gives the lengths that they fix."""
        parameters = item.node["parameters"].children
        names = {(p.get("pattern") or (p.children or [p])[-1]).text for p in parameters}
        lengths = {}
        for arguments in item.arguments_of("hax_lib::requires"):
            for clause in _conjuncts(parse_expression(arguments)):
                if not _words(clause) & names:
                    if not self.evaluate(self.expr(clause, ir.BOOL)):
                        raise clause.refusal(f"the precondition `{clause.excerpt}` is false")
                elif (
                    clause.kind == "binary_expression"
                    and clause["operator"].text == "=="
                    and clause["left"].text.endswith(".len()")
                    and not _words(clause["right"]) & names
                ):
                    span = clause["left"].text.removesuffix(".len()")
                    lengths[span] = self.program.count(clause["right"], self.context)
        return lengths

    def parameter(self, node: Node, lengths: dict[str, int]) -> ir.Parameter:
        owner = self.context.generic("Self")
        if node.kind == "self_parameter" and node.has("&") and isinstance(owner, ir.Record):
            mode = ir.Mode.INOUT if node.has("mutable_specifier") else ir.Mode.IN
            name, declared = "self", Declared(owner, reference=mode)
        elif node.kind == "parameter" and not node.has("mutable_specifier"):
            name = _variable_name(node["pattern"])
            declared = self.program.declared(node["type"], self.context)
        else:
            raise node.refusal(f"unsupported parameter: `{node.excerpt}`")
        type_ = declared.type
        if isinstance(type_, ir.Array) and type_.length is None:
            type_ = ir.Array(type_.element, lengths.get(name))
        variable = ir.Var(self.fresh(name), type_)
        self.bindings[name] = Binding(variable, declared.reference is not None)
        return ir.Parameter(variable, declared.reference or ir.Mode.IN, declared.secrecy)

    def block(self, node: Node, is_tail: bool = False) -> ir.Block:
        """With `is_tail`, the block's value is the function's result."""
        with self.nested() as output:
            self.sequence(node, is_tail)
        return _joined(output)

    def sequence(self, block: Node, is_tail: bool) -> None:
        hint, line = None, None
        for node in block.with_comments:
            self.position = node.position
            if line is not None and node.position.line > line + 1:
                self.emit(ir.Comment(self.position, ""))
            line = node.last_line
            inner = node.children[0] if node.kind == "expression_statement" else node
            if node.kind in COMMENTS:
                self.emit(ir.Comment(self.position, comment_text(node) or " "))
            elif node.kind == "attribute_item" and node.children[0].text in (_UNROLL, _UNWRITTEN):
                hint = node.children[0].text
            elif hint == _UNWRITTEN:
                self.unwritten(inner)
                hint = None
            elif inner.kind == "for_expression":
                self.for_loop(inner, unroll=hint == _UNROLL)
                hint = None
            elif hint == _UNROLL:
                raise node.refusal("only a `for` loop can be unrolled")
            else:
                is_open = not node.text.endswith(";")
                is_value = is_tail and is_open and node == block.children[-1]
                self.statement(inner, is_value and self.result is not None)

    def statement(self, node: Node, is_tail: bool) -> None:
        match node.kind:
            case "if_expression":
                self.conditional(node, is_tail)
            case "while_expression":
                condition = self.in_place(node["condition"], ir.BOOL)
                self.emit(ir.While(self.position, condition, self.block(node["body"])))
            case "return_expression":
                self.finish(node.children[0] if node.children else None)
            case _ if is_tail:
                self.finish(node)
            case "let_declaration":
                self.let(node)
            case "assignment_expression":
                target = self.in_place(node["left"], None)
                self.assign(target, self.stored(node["right"], target.type, self.temporary))
            case "compound_assignment_expr":
                target, op = self.expr(node["left"], None), OPERATORS[node["operator"].text[:-1]]
                operand = self.expr(node["right"], ir.U32 if op in ir.SHIFTS else target.type)
                self.assign(target, self.binary(op, target, operand))
            case "call_expression":
                if self.call(node, None, self.temporary) is not None:
                    raise node.refusal(f"the result of `{node.excerpt}` is lost")
            case _:
                raise node.unknown()

    def finish(self, node: Node | None) -> None:
        if node is None:
            self.emit(ir.Return(self.position))
        elif self.result is None:
            raise node.refusal("this function has no result")
        elif (target := self.result_variable) is None:
            self.emit(ir.Return(self.position, self.stored(node, self.result.type, self.temporary)))
        else:
            self.assign(target, self.stored(node, target.type, lambda _: target))
            self.emit(ir.Return(self.position))

    def let(self, node: Node) -> None:
        name, initialiser, annotation = (
            _variable_name(node["pattern"]),
            node["value"],
            node.get("type"),
        )
        if node.get("alternative"):
            raise node.unknown()
        expected = self.program.declared(annotation, self.context).type if annotation else None
        if self.is_reference(initialiser):
            if node.has("mutable_specifier"):
                raise node.refusal("a reference cannot be made to point elsewhere")
            self.alias(name, self.place(self.expr(initialiser, expected)))
            self.emit(ir.Comment(self.position, f"{name} is {' '.join(initialiser.text.split())}"))
            return
        fresh = self.fresh(name)
        value = self.expr(initialiser, expected, lambda type_: self.declare(fresh, type_))
        variable = ir.Var(fresh, expected or value.type)
        if value != variable:
            self.declare(fresh, variable.type, value)
        self.bindings[name] = Binding(variable)

    def unwritten(self, node: Node) -> None:
        """Drops the zeros that Rust demands. To read one is then an error of the IR."""
        self.statement(node, is_tail=False)
        match node.kind, self.output[-1:]:
            case "let_declaration", [ir.Let(value=ir.Zeros()) as let]:
                self.output[-1] = replace(let, value=None)
            case _:
                raise node.refusal("only a `let` of an array of zeros can be left unwritten")

    def conditional(self, node: Node, is_tail: bool) -> None:
        condition = self.expr(node["condition"], ir.BOOL)
        alternative = node.get("alternative")
        arms = (node["consequence"], alternative and alternative.children[0])
        if isinstance(condition, ir.Literal):
            # Only this arm makes sense with these generic arguments. Its variables stay declared.
            bindings = dict(self.bindings)
            self.arm(arms[0 if condition.value else 1], is_tail)
            self.bindings = bindings
            return
        blocks = []
        for arm in arms:
            with self.nested() as output:
                self.arm(arm, is_tail)
            blocks.append(_joined(output))
        self.emit(ir.If(self.position, condition, *blocks))

    def arm(self, node: Node | None, is_tail: bool) -> None:
        if node is not None and node.kind == "block":
            self.sequence(node, is_tail)
        elif node is not None:
            self.position = node.position
            self.conditional(node, is_tail)

    def for_loop(self, node: Node, unroll: bool) -> None:
        first, last = bounds(node["value"])
        if first is None or last is None:
            raise node["value"].refusal("a loop needs both of its bounds")
        start, stop = self.pair(first, last, ir.SIZE)
        name = _variable_name(node["pattern"])
        with self.nested():
            counter = ir.Var(self.fresh("round" if name == "_" else name), start.type)
            self.bindings[name] = Binding(counter)
            self.sizes.discard(counter.name)
            body = self.block(node["body"])
        is_read = any(
            counter.name in values_read(e) for s in statements(body) for e in expressions(s)
        )
        if is_untyped(first) and is_untyped(last) and is_read and counter.name not in self.sizes:
            raise node.refusal(f"`{name}` is not an index or an argument: give a bound a type")
        self.emit(ir.For(self.position, counter, start, stop, body, unroll=unroll))
