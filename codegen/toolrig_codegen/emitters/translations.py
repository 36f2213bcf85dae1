"""Per language: the updated catalog, the descriptions for `--lang`, and the translated pages."""

from collections.abc import Iterator
from typing import Any

from toolrig.catalog.translations import SHARED, ToolTexts, translate
from toolrig_codegen.emitters.reference import reference_pages
from toolrig_codegen.emitters.tool_json import descriptor
from toolrig_codegen.i18n.languages import Language, english_texts, load_languages
from toolrig_codegen.i18n.prose import Texts
from toolrig_codegen.model import Pack
from toolrig_codegen.project import Project
from toolrig_codegen.rendering import NOTICE, Files, json_file


def emit_translations(project: Project, pack: Pack) -> Files:
    english = english_texts(project, pack)
    languages = load_languages(project, english)
    originals = {tool.name: descriptor(pack, tool) for tool in pack.operations()} if languages else {}
    known = set(english.messages())
    files: Files = {}
    for language in languages:
        if catalog := language.catalog.updated(language.messages):
            files[language.path] = catalog
        served = english.translated(language.plain).pack
        # Keeping these apart means that a tool with no translations of its own changes no language's file.
        shared = {
            message.english: text
            for message, text in sorted(language.translations.items())
            if message.context.startswith(("types.", "mixins.")) and message in known
        }
        descriptions = {SHARED: shared}
        for tool in served.operations():
            original = originals[tool.name]
            from_shared = dict(_differences(original, translate(original, ToolTexts(shared, {}))))
            wanted = _differences(original, descriptor(served, tool))
            if own := {pointer: text for pointer, text in wanted if from_shared.get(pointer) != text}:
                descriptions[tool.name] = own
        files[project.generated / f"locales/{language.code}.json"] = json_file(descriptions)
        for name, text in english.translated(language.marked).pages.items():
            files[project.translations / language.code / name] = f"<!-- {NOTICE} -->\n\n{text}{_credit(language)}"
    return files


def translated_reference(english: Texts, language: Language) -> dict[str, str]:
    """The reference's pages by name. They are made with the site, or each new tool would change ten more files."""
    shown = english.translated(language.marked)
    return {name: text + _credit(language) for name, text in reference_pages(shown.pack, shown.phrases).items()}


def _credit(language: Language) -> str:
    return f"\n*{language.catalog.credit}*\n" if language.catalog.credit else ""


def _differences(english: Any, translated: Any, pointer: str = "") -> Iterator[tuple[str, str]]:
    """Each translated text, with its JSON pointer in the tool's descriptor."""
    if isinstance(english, dict):
        for key, value in english.items():
            yield from _differences(value, translated[key], f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}")
    elif isinstance(english, list):
        for index, value in enumerate(english):
            yield from _differences(value, translated[index], f"{pointer}/{index}")
    elif english != translated:
        yield pointer, translated
