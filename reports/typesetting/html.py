"""The Markdown report as HTML that needs no network and no script."""

import base64
import re
from collections.abc import Mapping
from itertools import count
from typing import Any

from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markupsafe import Markup

from reports.typesetting import render

_INLINE = re.compile(r"\$`([^`]+)`\$|<span>\$</span>")
_HEADING = re.compile(r"<h([23])>(.*?)</h\1>")
_MOST_UNLISTED = 10  # headings in a report that needs no table of contents


def page(markdown: str, figures: Mapping[str, bytes]) -> str:
    body = _with_contents(fragment(markdown, figures))
    title = body.partition("<h1>")[2].partition("</h1>")[0]
    template = render.environment().get_template("formats/page.j2")
    return template.render(title=Markup(title), body=Markup(body)) + "\n"


def fragment(markdown: str, figures: Mapping[str, bytes]) -> str:
    """The article with its own styles, which touch nothing else in a notebook."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.inline.ruler.before("escape", "math", _read_inline)
    parser.add_render_rule("math", lambda _, tokens, at, *rest: _mathml(tokens[at].content))
    parser.add_render_rule("fence", _fence)
    body = parser.render(re.sub(r"\A<!--.*-->\n", "", markdown))

    def embedded(match: re.Match[str]) -> str:
        return (
            f'<img src="data:image/svg+xml;base64,{base64.b64encode(figures[match[1]]).decode()}"'
        )

    body = re.sub(r'<img src="([^"]+)"', embedded, body)
    body = re.sub(r"<p>(?=<strong>(Figure|Table)\xa0)", r'<p class="caption">', body)
    body = body.replace("<table>", '<div class="wide"><table>').replace(
        "</table>", "</table></div>"
    )
    classes = "stopping-games tex2jax_ignore mathjax_ignore"
    styles = render.asset("report.css")
    return f'<style>\n{styles}</style>\n<article class="{classes}">\n{body}</article>'


def _with_contents(body: str) -> str:
    """A long report with links to its chapters and their sections, under its title."""
    headings = _HEADING.findall(body)
    if len(headings) <= _MOST_UNLISTED:
        return body
    chapters: list[list[tuple[str, Markup]]] = []
    for number, (level, text) in enumerate(headings, start=1):
        if level == "2":
            chapters.append([])
        chapters[-1].append((f"part-{number}", Markup(text)))
    contents = render.environment().get_template("formats/contents.j2").render(chapters=chapters)
    front, first, rest = body.partition("<h2>")
    numbers = count(1)
    rest = _HEADING.sub(
        lambda h: f'<h{h[1]} id="part-{next(numbers)}">{h[2]}</h{h[1]}>', first + rest
    )
    return f"{front}{contents}\n{rest}"


def _mathml(tex: str, display: str = "inline") -> str:
    """Browsers put spaces around full stops, slashes, bars, signs and Pr, so take it out."""
    mathml = convert(tex.strip(), display=display)
    tight = '<mo lspace="0" rspace="0">'
    mathml = re.sub(r"<mo>(?=&#x0002[EF];)", tight, mathml)
    mathml = re.sub(r'<mo(?= stretchy="false">&#x0007C;)', tight.removesuffix(">"), mathml)
    # A font's prime is raised already.
    mathml = re.sub(r"<msup>(<mi>\w</mi><mi>&#x02032;</mi>)</msup>", r"\1", mathml)
    mathml = re.sub(r"<mo[^>]*>([A-Za-z]{2,})</mo>(?=<mo[^>]*>&#x00028;)", r"<mi>\1</mi>", mathml)
    return re.sub(r"(&#x00028;</mo>|&#x0003D;</mo>)<mo>(?=&#x02212;)", rf"\1{tight}", mathml)


def _read_inline(state: StateInline, silent: bool) -> bool:
    """GitHub's $`...`$, and its way of writing a plain dollar."""
    match = _INLINE.match(state.src, state.pos, state.posMax)
    if match is None:
        return False
    if not silent:
        state.push("math" if match[1] else "text", "", 0).content = match[1] or "$"
    state.pos = match.end()
    return True


def _fence(renderer: Any, tokens: Any, at: int, options: Any, env: Any) -> str:
    if tokens[at].info == "math":
        return f'<div class="wide">{_mathml(tokens[at].content, "block")}</div>\n'
    return str(type(renderer).fence(renderer, tokens, at, options, env))
