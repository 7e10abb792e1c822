"""Filling the templates. Each chapter's text is written once, and macros give it a format.

Tables, figures and equations are numbered in their order of appearance, in every format.
Calling the labels gives a reference, such as "Table 2". ``place`` marks what is referred to.
"""

import re
from collections import Counter
from importlib import resources
from types import CodeType
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from jinja2.ext import Extension
from markupsafe import Markup

from derive import decimals
from derive.certified import bounds
from derive.inputs import without_controls
from reports.store.output import MARK
from reports.typesetting import markup, numerals, typeset

_DIALECTS = {
    "github": ("markdown", markup.markdown),
    "dollars": ("markdown", markup.pandoc),
    "latex": ("latex", markup.latex),
    "fragment": ("latex", markup.latex),
}
_PENDING = re.compile("\0(.*?)\0")  # users' text holds no control codes


class _Compiled(jinja2.BytecodeCache):
    """Each document has an environment of its own, but a template is compiled only once."""

    def __init__(self) -> None:
        self._code: dict[str, CodeType | None] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get(bucket.checksum)

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.checksum] = bucket.code


_COMPILED = _Compiled()


def asset(name: str) -> str:
    return (resources.files("reports.templates") / name).read_text(encoding="utf-8")


def environment(**options: Any) -> jinja2.Environment:
    """Jinja's usual delimiters occur in TeX, so ours are << >>, <% %> and <# #>."""
    jinja = jinja2.Environment(
        "<%",
        "%>",
        "<<",
        ">>",
        "<#",
        "#>",
        loader=jinja2.FunctionLoader(asset),
        bytecode_cache=_COMPILED,
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )
    jinja.globals["mark"] = MARK
    return jinja


def document(dialect: str, outline: Any, **context: Any) -> str:
    """The report in Markdown ("github" or "dollars") or in LaTeX ("latex" or "fragment")."""
    macros, escape = _DIALECTS[dialect]
    prefix = r"\thisreport:" if dialect == "fragment" else ""
    label = SymbolicLabels(prefix) if macros == "latex" else CountedLabels()

    def as_text(value: Any) -> Markup:
        if isinstance(value, tuple):
            return Markup("").join(map(as_text, value))
        if isinstance(value, Markup):
            return value
        if isinstance(value, markup.Math):
            value = markup.Math(numerals.grouped(value))
        text = value if isinstance(value, str) else f"{value:,}"
        return Markup(escape(type(text)(without_controls(text))))

    # Asking for the context stops Jinja from folding constants, which it would escape as HTML.
    finalize = jinja2.pass_context(lambda _, value: as_text(value))
    jinja = environment(finalize=finalize, optimized=False, extensions=[_Dollars])
    jinja.filters |= {
        "tex": lambda value: Markup(typeset.tex(value)),
        "decimal": lambda value, places: Markup(typeset.decimal(value, places)),
        "equals": lambda value, places: Markup(typeset.equals(value, places)),
        "math": lambda body: as_text(markup.Math(body)),
        "code": markup.Code,
        "squeeze": lambda body: Markup(" ".join(body.split())),
        "grouped": lambda body: Markup(numerals.grouped(body)),
        "uniform": numerals.uniform,
        "fence": markup.fence,
        "signed": markup.signed,
        "quality": typeset.quality,
    }
    jinja.tests["whole_within"] = decimals.ends
    jinja.tests["zero"] = lambda value: not any(bounds(value))
    jinja.globals |= {
        "dialect": dialect,
        "outline": outline,
        "shows": outline.shows,
        "label": label,
        "first_use": _FirstUses(),
        "typeset": typeset,
        "Math": markup.Math,
    }
    jinja.globals["doc"] = jinja.get_template(f"formats/{macros}.j2").module
    text = label.resolve(jinja.get_template("report.j2").render(context))
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


class _Dollars(Extension):
    """Let the text of a template hold $inline$ and $$displayed$$ mathematics.

    A display that ends in [#key] gets a number, which ``label("equation", key)`` refers to.
    """

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        if name and name.startswith("formats/"):
            return source
        display = r"(?s)\$\$(.+?)(?:\[#([\w-]+)\]\s*)?\$\$"
        source = re.sub(display, r'<% call doc.formula("\2") %>\1<% endcall %>', source)
        return re.sub(r"(?s)\$(.+?)\$", r"<%+ filter squeeze|math %>\1<% endfilter +%>", source)


class _FirstUses:
    """Which chapter has already given an argument, so that a report gives it only once."""

    def __init__(self) -> None:
        self.titles: dict[str, str] = {}

    def __call__(self, argument: str, title: str) -> str | None:
        earlier = self.titles.get(argument)
        self.titles.setdefault(argument, title)
        return earlier


class CountedLabels:
    """For Markdown. A reference may point ahead, so its number is filled in at the end."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.numbers: dict[str, int] = {}

    def __call__(self, kind: str, key: str) -> Markup:
        number = f"\0{_name(kind, key)}\0"
        return Markup(kind + "\xa0" + (f"({number})" if _is_equation(kind) else number))

    def place(self, kind: str, key: str) -> int:
        self.counts[kind] += 1
        self.numbers[_name(kind, key)] = self.counts[kind]
        return self.counts[kind]

    def resolve(self, text: str) -> str:
        return _PENDING.sub(lambda name: str(self.numbers[name[1]]), text)


class SymbolicLabels:
    """For LaTeX, which does its own counting."""

    def __init__(self, prefix: str) -> None:
        self.prefix = prefix

    def __call__(self, kind: str, key: str) -> Markup:
        command = "eqref" if _is_equation(kind) else "ref"
        return Markup(rf"{kind}~\{command}{{{self.prefix}{_name(kind, key)}}}")

    def place(self, kind: str, key: str) -> Markup:
        return Markup(rf"\label{{{self.prefix}{_name(kind, key)}}}")

    def resolve(self, text: str) -> str:
        return text


def _name(kind: str, key: str) -> str:
    return f"{kind.lower()}:{key}"


def _is_equation(kind: str) -> bool:
    return kind.lower() == "equation"
