"""Filling the templates. Each chapter's text is written once, and macros give it a format."""

import re
from collections import defaultdict
from collections.abc import Mapping
from importlib import resources
from typing import Any

import jinja2
from jinja2.ext import Extension
from markupsafe import Markup

from reports.store.previous import MARK
from reports.typesetting import markup, terminal, typeset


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
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        **options,
    )
    jinja.globals["mark"] = MARK
    return jinja


def document(format_name: str, context: Mapping[str, Any]) -> str:
    """The report in "markdown" or "latex"."""
    escape = {"markdown": markup.markdown, "latex": markup.latex}[format_name]

    def as_text(value: Any) -> Markup:
        if isinstance(value, tuple):
            return Markup("").join(map(as_text, value))
        if isinstance(value, Markup):
            return value
        return Markup(escape(value if isinstance(value, str) else f"{value:,}"))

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
        "fence": markup.fence,
        "signed": markup.signed,
        "quality": typeset.quality,
    }
    jinja.tests["whole_within"] = terminal.ends
    jinja.globals |= {
        "label": _Labels(),
        "first_use": _FirstUses(),
        "typeset": typeset,
        "Math": markup.Math,
    }
    jinja.globals["doc"] = jinja.get_template(f"formats/{format_name}.j2").module
    text = jinja.get_template("report.j2").render(context)
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


class _Dollars(Extension):
    """Let the text of a template hold $inline$ and $$displayed$$ mathematics."""

    def preprocess(self, source: str, name: str | None, filename: str | None = None) -> str:
        if name and name.startswith("formats/"):
            return source
        source = re.sub(r"(?s)\$\$(.+?)\$\$", r"<% call doc.formula() %>\1<% endcall %>", source)
        return re.sub(r"(?s)\$(.+?)\$", r"<%+ filter squeeze|math %>\1<% endfilter +%>", source)


class _FirstUses:
    """Which chapter has already given an argument, so that a report gives it only once."""

    def __init__(self) -> None:
        self.titles: dict[str, str] = {}

    def __call__(self, argument: str, title: str) -> str | None:
        earlier = self.titles.get(argument)
        self.titles.setdefault(argument, title)
        return earlier


class _Labels:
    """Numbers for figures and tables, in the order of first mention, alike in every format."""

    def __init__(self) -> None:
        self.numbers: defaultdict[str, dict[str, int]] = defaultdict(dict)

    def __call__(self, kind: str, key: str) -> str:
        taken = self.numbers[kind]
        return f"{kind}\N{NO-BREAK SPACE}{taken.setdefault(key, len(taken) + 1)}"
