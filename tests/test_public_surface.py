"""What has been released keeps working, and nothing becomes public by accident."""

import dataclasses
import inspect

import typer.main

import derive
import numeric
import reports
from reports.command import cli
from tests import oracles


def signature(function):
    bare = inspect.signature(function)
    parameters = [p.replace(annotation=p.empty) for p in bare.parameters.values()]
    return str(bare.replace(parameters=parameters, return_annotation=bare.empty))


def members(name, kind):
    fields = (
        [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    )
    for member in dict.fromkeys([*fields, *vars(kind)]):
        if not member.startswith("_"):
            value = vars(kind).get(member)
            yield f"{name}.{member}{signature(value) if inspect.isfunction(value) else ''}"


def surface(module):
    for short in module.__all__:
        name, value = f"{module.__name__}.{short}", getattr(module, short)
        if inspect.ismodule(value):
            yield from surface(value)
        elif inspect.isclass(value):
            yield name + (signature(value) if value is derive.games.Game else "")
            yield from members(name, value)
        else:
            yield name + signature(value)


def current():
    lines = [line for package in (derive, numeric, reports) for line in surface(package)]
    for name, command in typer.main.get_command(cli.app).commands.items():
        flags = [flag for parameter in command.params for flag in parameter.opts if flag[0] == "-"]
        lines.append(" ".join(["report", name, *flags]))
    return lines


def test_the_public_surface_is_the_listed_one():
    assert current() == (oracles.DATA / "public-surface.txt").read_text().splitlines()


def test_the_manual_names_all_of_it():
    manual = "".join(
        page.read_text(encoding="utf-8") for page in (oracles.ROOT / "docs").glob("*.md")
    )
    names = [line.partition("(")[0].replace(".", " ").split()[-1] for line in current()]
    assert [name for name in names if name not in manual] == []
