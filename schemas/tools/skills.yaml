group: skills
title: Agent Skills
description: Instructions for particular kinds of work, kept as SKILL.md folders in the workspace or the user's home.
guide:
  - {need: Follow the user's instructions for a kind of work, use: [skill_list, skill_load, skill_read]}

errors:
  outside_skill: The path leads out of the skill's folder.
  broken_skill: The skill's SKILL.md cannot be used.

settings:
  skills_user_dirs:
    type: array
    items: {type: string}
    default: [~/.agents/skills, ~/.claude/skills]
    description: The user's skill folders, searched after the workspace's.

types:
  SkillsDir:
    type: object
    properties:
      source: {type: string, enum: [workspace, user], description: Whose it is.}
      path: {type: string, description: The folder.}
    required: [source, path]

  SkillSummary:
    type: object
    properties:
      name: {type: string, description: The skill.}
      description: {type: string, description: When to use it.}
      entry_path: {type: string, description: Its SKILL.md.}
      related_files: {type: array, items: {type: string}, description: Its other files.}
      source: {type: string, enum: [workspace, user], description: Whose it is.}
      source_path: {type: string, description: The folder that it is in.}
    required: [name, description, entry_path, related_files, source, source_path]

tools:
  skill_list:
    description: List the Agent Skills by name and description. Load one that fits before you start the work.
    effect: read
    scopes: [shell:read]
    mixins: [session]
    input:
      properties:
        offset: {type: integer, minimum: 0, default: 0, description: Skills to skip.}
    output:
      type: object
      properties:
        skills: {type: array, items: {$ref: SkillSummary}, description: "The skills, by name."}
        warnings: {type: array, items: {type: string}, description: Problems found in skills.}
        next_offset: {type: integer, description: Pass it as offset for the rest.}
        skills_dir: {type: string, description: The nearest skills folder.}
        skills_dirs: {type: array, items: {$ref: SkillsDir}, description: "All of them, nearest first."}
      required: [skills, warnings, skills_dir, skills_dirs]
    text:
      omit: [skills_dir, skills_dirs, skills.entry_path, skills.source_path]
    examples:
      - given:
          fixture: no_user_skills
          files: {.agents/skills/release/SKILL.md: "---\nname: release\ndescription: Cut a release.\n---\nTag it.\n"}
        input: {}
        expect: {skills: [{name: release, description: Cut a release., source: workspace}], warnings: []}

  skill_load:
    description: Read a skill's instructions and the names of its other files.
    effect: read
    scopes: [shell:read]
    mixins: [session]
    input:
      properties:
        name: {type: string, minLength: 1, description: The skill.}
      required: [name]
    output:
      type: object
      properties:
        name: {type: string, description: The skill.}
        description: {type: string, description: When to use it.}
        content: {type: string, description: The text.}
        bytes: {type: integer, description: The file's size.}
        next_offset: {type: integer, description: Where skill_read goes on.}
        entry_path: {type: string, description: Its SKILL.md.}
        related_files: {type: array, items: {type: string}, description: Its other files.}
        warnings: {type: array, items: {type: string}, description: What is wrong with it.}
        source: {type: string, enum: [workspace, user], description: Whose it is.}
        source_path: {type: string, description: The folder that it is in.}
        skills_dir: {type: string, description: The nearest skills folder.}
        skills_dirs: {type: array, items: {$ref: SkillsDir}, description: "All of them, nearest first."}
      required:
        [name, description, content, bytes, entry_path, related_files, warnings, source, source_path, skills_dir, skills_dirs]
    text:
      template: "{{ content }}"
      omit: [description, bytes, entry_path, source, skills_dir, skills_dirs]
    errors: [not_found, broken_skill]
    examples:
      - given:
          files: {.agents/skills/release/SKILL.md: "---\nname: release\ndescription: Cut a release.\n---\nTag it.\n"}
        input: {name: release}
        expect: {content: "…Tag it.\n", entry_path: .agents/skills/release/SKILL.md}
        text: "---\nname: release\ndescription: Cut a release.\n---\nTag it.\n[toolrig] source_path=…/.agents/skills\n"

  skill_read:
    description: Read a text file in a skill's folder.
    effect: read
    scopes: [shell:read]
    mixins: [session]
    input:
      properties:
        name: {type: string, minLength: 1, description: The skill.}
        path: {type: string, minLength: 1, description: Path inside its folder.}
        offset: {type: integer, minimum: 0, default: 0, description: Characters to skip.}
      required: [name, path]
    output:
      type: object
      properties:
        name: {type: string, description: The skill.}
        path: {type: string, description: Path inside its folder.}
        content: {type: string, description: The text.}
        bytes: {type: integer, description: The file's size.}
        next_offset: {type: integer, description: Pass it as offset for the rest.}
        source: {type: string, enum: [workspace, user], description: Whose it is.}
        source_path: {type: string, description: The folder that it is in.}
        skills_dir: {type: string, description: The nearest skills folder.}
        skills_dirs: {type: array, items: {$ref: SkillsDir}, description: "All of them, nearest first."}
      required: [name, path, content, bytes, source, source_path, skills_dir, skills_dirs]
    text:
      template: "{{ content }}"
      omit: [bytes, source, source_path, skills_dir, skills_dirs]
    errors: [not_found, not_a_file, not_a_directory, binary_file, outside_skill, denied_path, broken_skill]
    examples:
      - given:
          files:
            .agents/skills/release/SKILL.md: "---\nname: release\ndescription: Cut a release.\n---\nSee checks.md.\n"
            .agents/skills/release/checks.md: Run the tests.
        input: {name: release, path: checks.md}
        expect: {content: Run the tests.}
        text: "Run the tests."
