"""A Jasmin file, with all that it requires, as a module of the IR."""

from pathlib import Path

from extraction import ir
from extraction.jasmin.expressions import Expressions
from extraction.jasmin.functions import lower_function
from extraction.jasmin.scope import INT, Definitions
from extraction.jasmin.source import Node, Source
from extraction.jasmin.targets import target_of
from extraction.walk import exported_part


def translate_file(path: Path, root: Path) -> ir.Module:
    """Positions are relative to `root`. What no export uses is left out."""
    program = _Program(path, root)
    target = program.definitions.target
    functions = [signature.function for signature in program.definitions.functions.entries.values()]
    return ir.Module(
        f"{path.stem}_{target.name}",
        program.comment,
        *exported_part(program.constants, functions),
        prefix=f"{target.name}_",
        features=target.features,
    )


def symbols(path: Path, root: Path) -> dict[str, str]:
    """From each export's name in C to its symbol in jasminc's output."""
    definitions = _Program(path, root).definitions
    return {
        f"{definitions.target.name}_{signature.function.name}": name.replace("::", "__")
        for name, signature in definitions.functions.entries.items()
        if signature.function.linkage is ir.Linkage.EXPORT
    }


class _Program:
    def __init__(self, path: Path, root: Path) -> None:
        self.root = root
        self.definitions = Definitions(target_of(path))
        self.constants: list[ir.Constant] = []
        self.loaded: set[tuple[tuple[str, ...], Path]] = {((), path.resolve())}
        self.namespaces: set[tuple[str, ...]] = set()
        source = Source(path, root)
        self.comment = f"From {source.name}.\n\n{source.heading()}".strip()
        self.items(source, source.tree.children, (), [])

    def require(self, position: ir.Position, path: Path, namespace: tuple[str, ...]) -> None:
        """As in Jasmin, a file is read once in each namespace."""
        if not path.is_file():
            raise ir.Refusal(position, f"there is no file `{path.name}` to require")
        if (namespace, path.resolve()) not in self.loaded:
            self.loaded.add((namespace, path.resolve()))
            source = Source(path, self.root)
            self.items(source, source.tree.children, namespace, [source.heading()])

    def items(
        self, source: Source, nodes: list[Node], namespace: tuple[str, ...], heading: list[str]
    ) -> None:
        """`heading` is the comment on a file or a namespace, which its first function takes."""
        for node in nodes:
            e = Expressions(source, self.definitions, namespace)
            position = source.position(node)
            comment = "\n".join(source.notes(node.meta.line)).strip("\n")
            match node:
                case Node("require", paths):
                    for path in paths:
                        self.require(position, source.path.parent / path.strip('"'), namespace)
                case Node("namespace", [name, *members]):
                    if (*namespace, name) in self.namespaces or name in namespace:
                        raise ir.Refusal(position, f"the namespace `{name}` is opened again")
                    self.namespaces.add((*namespace, name))
                    self.items(source, members, (*namespace, name), [*heading, comment])
                    heading = []
                case Node("alias", [name, type_]):
                    self.definitions.types.define(position, _full(e, name), e.type(type_))
                case Node("param", [type_, name, value]):
                    if e.type(type_) != INT:
                        raise ir.Refusal(position, "a `param` must be an int")
                    if value.data != "number":
                        comment = f"{comment}\n{source.excerpt(node)}".lstrip("\n")
                    literal = e.literal(value)
                    self.constant(e, node, name, literal, comment)
                    self.definitions.params[_c_name(e, name)] = literal
                case Node("table", [type_, name, *values]):
                    if values[0].data == "string":
                        comment = f"{comment}\n{source.excerpt(node)}".lstrip("\n")
                    self.constant(e, node, name, _table(e, node, e.type(type_), values), comment)
                case Node("function", [_, _, name, *_]):
                    comment = "\n\n".join(filter(None, [*heading, comment]))
                    signature = lower_function(e, node, _c_name(e, name), comment)
                    self.definitions.functions.define(position, _full(e, name), signature)
                    heading = []
            source.notes(node.meta.end_line)

    def constant(
        self, e: Expressions, node: Node, name: str, value: ir.Literal | ir.Elements, comment: str
    ) -> None:
        position, c_name = e.source.position(node), _c_name(e, name)
        if any(constant.name == c_name for constant in self.constants):
            raise ir.Refusal(position, f"two definitions would be named `{c_name}` in C")
        self.definitions.globals.define(position, _full(e, name), ir.Global(c_name, value.type))
        self.constants.append(ir.Constant(position, c_name, value, comment))


def _table(e: Expressions, node: Node, array: ir.Type, values: list[Node]) -> ir.Elements:
    if not isinstance(array, ir.Array):
        raise e.refusal(node, "a table must be an array")
    if values[0].data != "string":
        items = (e.converted(value, e.literal(value), array.element) for value in values)
        return ir.Elements(tuple(items), array)
    text = values[0].children[0].strip('"')
    if not (text.isascii() and text.isprintable()) or array != ir.Array(ir.U8, len(text)):
        raise e.refusal(node, "a string is printable ASCII, and fills its array of u8 exactly")
    return ir.Elements(tuple(ir.Literal(byte, ir.U8, True) for byte in text.encode()), array)


def _full(e: Expressions, name: str) -> str:
    return "::".join((*e.namespace, name))


def _c_name(e: Expressions, name: str) -> str:
    return _full(e, name).replace("::", "_")
