"""`ait skills`"""

from pathlib import Path

import click

from ait.cli.options import json_option, print_json
from ait.shadow import skills


@click.command()
@click.argument("name", required=False)
@json_option
def command(name: str | None, as_json: bool) -> None:
    """List the skills and personas, or print the instructions of the one called NAME.

    Add your own as <name>/SKILL.md in ~/.config/ait/skills, or in a project's .ait/skills.
    """
    catalogue = skills.load(Path.cwd())
    if name:
        skill = catalogue.personas.get(name.lower()) or catalogue.skill(name)
        if as_json:
            print_json(skill)
        else:
            click.echo(skill.body)
    elif as_json:
        print_json([*catalogue.skills.values(), *catalogue.personas.values()])
    else:
        formatter = click.HelpFormatter(max_width=120)
        for title, group in (("Skills", catalogue.skills), ("Personas", catalogue.personas)):
            with formatter.section(title):
                formatter.write_dl([(key, _summary(group[key])) for key in sorted(group)])
        click.echo(formatter.getvalue(), nl=False)
    for problem in catalogue.problems:
        click.echo(f"ait: {problem}", err=True)


def _summary(skill: skills.Skill) -> str:
    return skill.description if skill.origin == "built-in" else f"{skill.description} ({skill.origin})"
