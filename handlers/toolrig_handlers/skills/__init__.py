import asyncio
from functools import partial
from itertools import islice
from typing import TypeVar

from toolrig import Call, Reply
from toolrig.text.paging import fit, fit_items
from toolrig_generated.models.skills import (
    SkillListInput,
    SkillListOutput,
    SkillLoadInput,
    SkillLoadOutput,
    SkillReadInput,
    SkillReadOutput,
    SkillSummary,
)
from toolrig_handlers.skills.finder import Finder
from toolrig_handlers.skills.skill import Skill

_FILES_IN_A_LIST = 20
_FILES_IN_A_LOAD = 200
_MOST_WARNINGS = 20
_LEAST_CHARACTERS = 50

Output = TypeVar("Output", SkillLoadOutput, SkillReadOutput)


async def skill_list(call: Call, args: SkillListInput) -> SkillListOutput:
    return await asyncio.to_thread(_list, call, args)


async def skill_load(call: Call, args: SkillLoadInput) -> Reply[SkillLoadOutput]:
    return await asyncio.to_thread(_load, call, args)


async def skill_read(call: Call, args: SkillReadInput) -> SkillReadOutput:
    return await asyncio.to_thread(_read, call, args)


def _list(call: Call, args: SkillListInput) -> SkillListOutput:
    finder = Finder(call.runtime)
    skills = [skill for skill in finder.all() if skill.is_offered]
    warnings = finder.warnings[:_MOST_WARNINGS]
    if unshown := len(finder.warnings) - len(warnings):
        warnings.append(f"{unshown} more were skipped.")
    rest = skills[args.offset :]

    def page(shown: list[SkillSummary]) -> SkillListOutput:
        return SkillListOutput(
            skills=shown,
            warnings=warnings,
            skills_dir=finder.dirs[0].path,
            skills_dirs=finder.dirs,
            next_offset=args.offset + len(shown) if len(shown) < len(rest) else None,
        )

    return fit_items(page, (_summary(skill, _FILES_IN_A_LIST) for skill in rest), call.fits)


def _load(call: Call, args: SkillLoadInput) -> Reply[SkillLoadOutput]:
    finder = Finder(call.runtime)
    skill = finder.named(args.name)
    text = skill.read(skill.entry)
    output = SkillLoadOutput(
        **dict(_summary(skill, _FILES_IN_A_LOAD)),
        content="",
        bytes=text.size,
        warnings=finder.warnings,
        skills_dir=finder.dirs[0].path,
        skills_dirs=finder.dirs,
    )
    if not skill.is_offered:
        output.warnings.append("Follow this skill only if the user asked for it by name.")
    if len(output.related_files) == _FILES_IN_A_LOAD:
        output.warnings.append(f"Only its first {_FILES_IN_A_LOAD} files are named.")

    def build(characters: int) -> Reply[SkillLoadOutput]:
        page = _with_content(output, text.content, 0, characters)
        rest = f"The instructions go on: call skill_read with path {skill.entry} and offset {page.next_offset}."
        return Reply(page, rest if page.next_offset else "")

    return fit(build, call.result_limit, call.fits, least=_LEAST_CHARACTERS)


def _read(call: Call, args: SkillReadInput) -> SkillReadOutput:
    finder = Finder(call.runtime)
    skill = finder.named(args.name)
    text = skill.read(args.path)
    output = SkillReadOutput(
        name=skill.name,
        path=text.path,
        content="",
        bytes=text.size,
        source=skill.home.source,
        source_path=skill.home.path,
        skills_dir=finder.dirs[0].path,
        skills_dirs=finder.dirs,
    )
    build = partial(_with_content, output, text.content, args.offset)
    return fit(build, call.result_limit, call.fits, least=_LEAST_CHARACTERS)


def _summary(skill: Skill, most_files: int) -> SkillSummary:
    return SkillSummary(
        name=skill.name,
        description=skill.description,
        entry_path=skill.entry_path,
        related_files=list(islice(skill.related_files(), most_files)),
        source=skill.home.source,
        source_path=skill.home.path,
    )


def _with_content(output: Output, content: str, offset: int, characters: int) -> Output:
    end = offset + characters
    return output.model_copy(
        update={"content": content[offset:end], "next_offset": end if end < len(content) else None}
    )
