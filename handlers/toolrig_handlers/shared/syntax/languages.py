"""The languages that can be parsed, and which of their grammars' nodes are symbols."""

import os
from typing import TYPE_CHECKING, NamedTuple

from toolrig import ToolError

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Parsing cannot be interrupted, and holds up every other call while it lasts.
LARGEST_PARSED_BYTES = 2_000_000


class Language(NamedTuple):
    """Nodes are given as ast-grep's selectors, with commas between them."""

    name: str
    suffixes: str
    definitions: str
    variables: str = ""
    # Where a call alone would be parsed as something else, the code to put around a pattern for one.
    around_call: str = ""

    def parse(self, text: str) -> "SgNode":
        from ast_grep_py import SgRoot

        return SgRoot(text, self.name).root()


_JS = (
    "function_declaration, generator_function_declaration, class_declaration, method_definition, "
    "export_statement > function_expression, export_statement > class"
)
_JS_VARIABLES = (
    "program > lexical_declaration > variable_declarator, program > variable_declaration > variable_declarator, "
    "export_statement > lexical_declaration > variable_declarator, "
    "export_statement > variable_declaration > variable_declarator, "
    "variable_declarator:has(> arrow_function), variable_declarator:has(> function_expression), "
    "assignment_expression:has(> function_expression), pair:has(> function_expression)"
)
_TS = (
    f"{_JS}, abstract_class_declaration, interface_declaration, type_alias_declaration, enum_declaration, "
    "internal_module, function_signature, method_signature, abstract_method_signature"
)
_TS_VARIABLES = f"{_JS_VARIABLES}, public_field_definition, interface_body > property_signature"
_C = (
    "function_definition, type_definition, preproc_function_def, struct_specifier:has(> field_declaration_list), "
    "union_specifier:has(> field_declaration_list), enum_specifier:has(> enumerator_list), "
    "declaration:has(function_declarator)"
)
_JAVA_LIKE = (
    "class_declaration, interface_declaration, enum_declaration, record_declaration, method_declaration, "
    "constructor_declaration"
)

LANGUAGES = (
    Language(
        "python",
        ".py .pyi",
        "function_definition, class_definition",
        "module > expression_statement > assignment, class_definition > block > expression_statement > assignment",
    ),
    Language("javascript", ".js .jsx .mjs .cjs", _JS, f"{_JS_VARIABLES}, field_definition"),
    Language("typescript", ".ts .mts .cts", _TS, _TS_VARIABLES),
    Language("tsx", ".tsx", _TS, _TS_VARIABLES),
    Language(
        "go",
        ".go",
        "function_declaration, method_declaration, type_spec, type_alias, method_elem",
        "source_file > const_declaration > const_spec, source_file > var_declaration > var_spec, "
        "source_file > var_declaration > var_spec_list > var_spec",
        "func _() { %s }",
    ),
    Language(
        "rust",
        ".rs",
        "function_item, function_signature_item, struct_item, enum_item, union_item, trait_item, impl_item, "
        "mod_item, type_item, macro_definition",
        "const_item, static_item",
    ),
    Language("c", ".c", _C, "preproc_def", "void f() { %s; }"),
    Language(
        "cpp",
        ".h .cc .cpp .cxx .hh .hpp",
        f"{_C}, class_specifier:has(> field_declaration_list), namespace_definition, alias_declaration, "
        "field_declaration:has(> function_declarator)",
        "preproc_def",
        "void f() { %s; }",
    ),
    Language("java", ".java", f"{_JAVA_LIKE}, annotation_type_declaration", "field_declaration"),
    Language("csharp", ".cs", f"{_JAVA_LIKE}, struct_declaration, namespace_declaration", "property_declaration"),
    Language("kotlin", ".kt .kts", "class_declaration, object_declaration, function_declaration"),
    Language(
        "swift",
        ".swift",
        "class_declaration, protocol_declaration, function_declaration, protocol_function_declaration, "
        "init_declaration",
    ),
    Language(
        "scala",
        ".scala",
        "class_definition, object_definition, trait_definition, function_definition, function_declaration",
    ),
    Language("ruby", ".rb", "module, class, method, singleton_method"),
    Language(
        "php",
        ".php",
        "function_definition, class_declaration, interface_declaration, trait_declaration, enum_declaration, "
        "method_declaration",
    ),
    Language("lua", ".lua", "function_declaration"),
    Language("bash", ".sh .bash", "function_definition"),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes.split()}


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(os.path.splitext(path)[1].lower())


def require_language(path: str) -> Language:
    if language := language_of(path):
        return language
    known = ", ".join(language.name for language in LANGUAGES)
    raise ToolError("unknown_language", f"The language of {path} is not known by its ending. These are: {known}.")
