"""What has been released keeps working, and nothing becomes public by accident."""

import dataclasses
import inspect
import re

import typer.main
from markdown_it import MarkdownIt

import derive
import numeric
import reports
from derive.games.parametric import answer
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
    for returned in answer.Formula, answer.Piece:  # by games.formula
        lines += members(f"derive.games.formula: {returned.__name__}", returned)
    for name, command in typer.main.get_command(cli.app).commands.items():
        flags = [flag for parameter in command.params for flag in parameter.opts if flag[0] == "-"]
        lines.append(" ".join(["report", name, *flags]))
    return lines


def test_the_public_surface_is_the_listed_one():
    assert current() == (oracles.DATA / "public-surface.txt").read_text().splitlines()


def words_in_code(markdown):
    """Each whole name or flag in a code span or a code block."""
    blocks = MarkdownIt().enable("table").parse(markdown)
    tokens = [token for block in blocks for token in [block, *(block.children or [])]]
    code = [t.content for t in tokens if t.type in ("code_inline", "code_block", "fence")]
    return set(re.findall(r"--\w[\w-]*|\w+", " ".join(code)))


def undocumented(lines, page):
    """The Python names, commands and flags of these lines that the page does not show as code."""
    words, missing = words_in_code(page), []
    for line in lines:
        owner = re.split(r"\(| --", line)[0]
        names = line.split() if line.startswith("report ") else [owner.rpartition(".")[2]]
        missing += [f"{owner}: {name}" for name in names if name not in words]
    return missing


def manual(*names):
    return "\n".join((oracles.ROOT / "docs" / name).read_text(encoding="utf-8") for name in names)


def test_the_manual_names_all_of_it():
    commands = [line for line in current() if line.startswith("report ")]
    python = [line for line in current() if line not in commands]
    assert undocumented(commands, manual("command-line.md")) == []
    assert undocumented(python, manual("python.md")) == []
