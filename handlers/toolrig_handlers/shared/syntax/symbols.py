"""The classes, functions and variables that a source text declares."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from toolrig import Location, ToolError
from toolrig.base.errors import did_you_mean
from toolrig.engines.files import Document
from toolrig.engines.files.encodings import Encoding
from toolrig.engines.files.limits import refuse_beyond
from toolrig.engines.files.redaction import excerpt
from toolrig.text.secrets import redact
from toolrig_handlers.shared.syntax.languages import LARGEST_PARSED_BYTES, require_language
from toolrig_handlers.shared.syntax.signatures import on_one_line

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Nodes that belong to the one declaration inside them.
_WRAPPERS = frozenset(
    {"decorated_definition", "export_statement", "ambient_declaration", "template_declaration", "expression_statement"}
)
# Nodes that may declare several names, and belong to a declaration only if it is alone in them.
_LISTS = frozenset(
    {"lexical_declaration", "variable_declaration", "type_declaration", "const_declaration", "var_declaration"}
)
_ANNOTATIONS = frozenset({"decorator", "attribute_item"})
_FUNCTION_VALUES = frozenset({"arrow_function", "function_expression"})
_NAME_FIELDS = ("name", "left", "key", "property")
_NAME = re.compile(r"[\w$#~.:?!=+*/%&|^<>-]+")
_LEADING_ANNOTATIONS = re.compile(r"^(?:\s*@(?!interface\b)[\w.]+(?:\((?:[^()]|\([^()]*\))*\))?)*")
_PINNED_TO_LINE = re.compile(r"(.+):(\d{1,9})")
_INSTEAD = "Search its text, or give line numbers."
_LONGEST_SIGNATURE = 2_000
_MOST_CANDIDATES = 20


@dataclass(frozen=True, slots=True)
class Symbol:
    # With those around it, as in `Class.method`.
    dotted: str
    # From 1 for a symbol that is inside no other.
    depth: int
    is_variable: bool
    # One statement declares it with others, as in `let a, b`.
    is_one_of_several: bool
    # Offsets in the text. `start` is at its first decorator, and `comment_start` at the comment above that, if any.
    comment_start: int
    start: int
    end: int
    first_line: int
    last_line: int
    # Where the part before its body starts and ends.
    header: tuple[int, int]

    @property
    def name(self) -> str:
        return self.dotted.rpartition(".")[2]

    def signature(self, text: str) -> str:
        """On one line, and safe to show."""
        return on_one_line(excerpt(text, *self.header))

    def raw_signature(self, text: str) -> str:
        return on_one_line(text[slice(*self.header)])


@dataclass(frozen=True, slots=True)
class Outline:
    path: str
    text: str
    symbols: list[Symbol]
    # What the grammar could not parse. A symbol there may be missing or have a wrong range.
    errors: list[tuple[int, int]]

    @classmethod
    def read(cls, location: Location, encoding: Encoding | None = None) -> "Outline":
        """Blocks."""
        path = location.relative
        descriptor, status = location.open_regular()
        with open(descriptor, "rb") as file:
            require_language(path)
            refuse_beyond(LARGEST_PARSED_BYTES, status.st_size, path, _INSTEAD)
            data = file.read(LARGEST_PARSED_BYTES)
        return cls.of(path, Document.parse(path, data, encoding).text)

    @classmethod
    def of(cls, path: str, text: str) -> "Outline":
        """Blocks. Lines in `text` end with a line feed."""
        language = require_language(path)
        refuse_beyond(LARGEST_PARSED_BYTES, len(text), path, _INSTEAD)
        root = language.parse(text)
        variables = set(_select(root, language.variables))
        symbols: list[Symbol] = []
        around: list[Symbol] = []
        for node in _select(root, f"{language.definitions}, {language.variables}"):
            while around and around[-1].end <= node.range().start.index:
                around.pop()
            if symbol := _symbol(node, text, around[-1] if around else None, is_variable=node in variables):
                symbols.append(symbol)
                around.append(symbol)
        errors = [(node.range().start.index, node.range().end.index) for node in root.find_all(kind="ERROR")]
        return cls(path, text, symbols, errors)

    def is_doubtful(self, symbol: Symbol) -> bool:
        """Whether what does not parse is in it, around it or right after it. Its range may then be wrong."""
        following = len(self.text) - len(self.text[symbol.end :].lstrip())
        return any(start <= following and symbol.start < end for start, end in self.errors)

    def find(self, wanted: str) -> Symbol:
        """The one symbol with this name. `name:12` picks the one that holds line 12."""
        pinned = _PINNED_TO_LINE.fullmatch(wanted)
        name = _dotted(pinned[1] if pinned else wanted)
        found = [symbol for symbol in self.symbols if f".{symbol.dotted}".endswith(f".{name}")]
        if pinned:
            found = [symbol for symbol in found if symbol.first_line <= int(pinned[2]) <= symbol.last_line]
        found = [symbol for symbol in found if symbol.dotted == name] or found
        if len(found) == 1:
            return found[0]
        if found:
            candidates = [redact(f"{symbol.dotted}:{symbol.first_line}") for symbol in found[:_MOST_CANDIDATES]]
            raise ToolError(
                "ambiguous_symbol",
                f"{self.path} has {len(found)} symbols called `{wanted}`. Pass one of: {', '.join(candidates)}.",
                candidates=candidates,
            )
        near = redact(did_you_mean(name, {symbol.dotted for symbol in self.symbols}))
        doubt = " The file does not parse in full, which may hide it." if self.errors else ""
        raise ToolError("symbol_not_found", f"{self.path} declares no `{wanted}`.{near}{doubt}")


def _select(root: "SgNode", selectors: str) -> list["SgNode"]:
    kinds = [selector.strip() for selector in selectors.split(",") if selector.strip()]
    return root.find_all(any=[{"kind": kind} for kind in kinds]) if kinds else []


def _symbol(node: "SgNode", text: str, outer: Symbol | None, *, is_variable: bool) -> Symbol | None:
    name = _name_of(node)
    if not name:
        return None
    whole = _with_wrappers(node)
    first = whole
    while (above := first.prev()) and above.kind() in _ANNOTATIONS:
        first = above
    start, end = first.range().start.index, whole.range().end.index
    if (following := whole.next()) and following.kind() == ";":
        end = following.range().end.index
    end = start + len(text[start:end].rstrip())
    first_line = first.range().start.line + 1
    value = node.field("value") or node.field("right")
    function = value if value and value.kind() in _FUNCTION_VALUES else None
    return Symbol(
        dotted=f"{outer.dotted}.{name}" if outer else name,
        depth=outer.depth + 1 if outer else 1,
        is_variable=is_variable and function is None,
        is_one_of_several=_is_one_of_several(node),
        comment_start=_comment_start(first, text),
        start=start,
        end=end,
        first_line=first_line,
        last_line=first_line + text.count("\n", start, end),
        header=_header(node, function or node, text),
    )


def _is_one_of_several(node: "SgNode") -> bool:
    statement = node.parent() if node.kind() == "variable_declarator" else node
    children = statement.named_children() if statement else []
    return sum(child.kind() == "variable_declarator" for child in children) > 1


def _name_of(node: "SgNode") -> str:
    named: SgNode | None
    if node.kind() == "init_declaration":
        return "init"
    if node.kind() == "impl_item":
        named = node.field("type")
    elif declarator := node.field("declarator"):
        named = _innermost(declarator)
    else:
        named = next(filter(None, map(node.field, _NAME_FIELDS)), None) or _child_ending(node, "_identifier")
    if named is None:
        parent = node.parent()
        return "default" if parent and parent.kind() == "export_statement" else ""
    name = _without_type_arguments(named.text()).strip("&'\"")
    if not _NAME.fullmatch(name):
        return ""
    # Go declares a method outside its type.
    receiver = node.field("receiver")
    if owner := receiver and receiver.find(kind="type_identifier"):
        return f"{owner.text()}.{name}"
    return _dotted(name)


def _innermost(declarator: "SgNode") -> "SgNode":
    """C puts a name inside what says that it is a pointer, an array or a function."""
    while declarator.kind().endswith("_declarator") and declarator.named_children():
        declarator = declarator.field("declarator") or declarator.named_children()[0]
    return declarator


def _without_type_arguments(name: str) -> str:
    return re.sub(r"<[^=<].*>", "", name, flags=re.DOTALL)


def _dotted(name: str) -> str:
    return re.sub("::?", ".", name)


def _child_ending(node: "SgNode", ending: str) -> "SgNode | None":
    return next((child for child in node.named_children() if child.kind().endswith(ending)), None)


def _with_wrappers(node: "SgNode") -> "SgNode":
    while parent := node.parent():
        is_alone = parent.kind() in _LISTS and len(parent.named_children()) == 1 and not parent.text().endswith("\n)")
        if parent.kind() not in _WRAPPERS and not is_alone:
            break
        node = parent
    return node


def _comment_start(node: "SgNode", text: str) -> int:
    """Comments count if they have their lines to themselves, with no empty line below."""
    start = node.range().start.index
    above = node.prev()
    # A comment above a block's first statement may be parsed as standing before the block.
    if above is None and (block := node.parent()):
        above = block.prev()
    while above and above.kind().endswith("comment"):
        begins = above.range().start.index
        gap = text[begins + len(above.text().rstrip()) : start]
        if gap.strip() or gap.count("\n") != 1 or text[text.rfind("\n", 0, begins) + 1 : begins].strip():
            break
        start, above = begins, above.prev()
    return start


def _header(node: "SgNode", with_body: "SgNode", text: str) -> tuple[int, int]:
    start, end = node.range().start.index, node.range().end.index
    end = min(end, start + _LONGEST_SIGNATURE)
    if annotations := _LEADING_ANNOTATIONS.match(text[start:end]):
        start += annotations.end()
    if body := with_body.field("body") or _child_ending(with_body, "_body"):
        before = body.prev()
        while before and before.kind().endswith("comment"):
            before = before.prev()
        return start, min(end, before.range().end.index if before else body.range().start.index)
    if node.field("parameters") or node.field("declarator"):
        return start, end
    first_line = text[start:end].lstrip().partition("\n")[0]
    return start, text.index(first_line, start) + len(first_line)
