"""The examples, links and headings of README.md and docs/."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).parent.parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

NOT_RUN = re.compile(r"<!-- not run: .+ -->\s*")
NEURAL = re.compile(r"\b(generate|triples)[ .](train|sample|extract|describe)\b|--semantic|--method neural")
SEARCH_SERVER = "https://search:9200"
BROKER = "broker:9092"


@dataclass(frozen=True)
class Example:
    place: str
    language: str
    file_name: str | None
    """Of a block that shows a file, which later examples read."""
    text: str
    is_excused: bool

    @property
    def can_run(self) -> bool:
        return not self.is_excused and not NEURAL.search(self.text)

    @property
    def needs_servers(self) -> bool:
        code = re.sub(r"\s#.*", "", self.text) if self.language != "toml" else ""
        return self.can_run and (SEARCH_SERVER in code or BROKER in code)


def examples(page: Path) -> Iterator[Example]:
    """A block that names no language counts as shell, so that forgetting to name one hides nothing."""
    tokens = _tokens(page)
    for before, token in zip([Token("", "", 0), *tokens], tokens, strict=False):
        if token.type in ("fence", "code_block") and token.map:
            language, _, file_name = token.info.partition(" ")
            place = f"{page.name}:{token.map[0] + 1}"
            is_excused = bool(NOT_RUN.fullmatch(before.content))
            yield Example(place, language or "sh", file_name or None, token.content, is_excused)


def pipelines(example: Example) -> Iterator[list[list[str]]]:
    """The commands of a shell example: for each pipeline, the words of each of its parts."""
    text = example.text
    if example.language == "console":
        text = "\n".join(re.findall(r"(?m)^\$ ((?:.*[|\\]\n)*.*)", text))
    text = re.sub(r"\$\(.*?\)", "substituted", re.sub(r"(?m)(^|\s)#.*", "", text))
    words = shlex.shlex(
        text.replace("\\\n", " ").replace("|\n", "|") + "\n", posix=True, punctuation_chars="|&\n"
    )
    words.whitespace, words.whitespace_split, words.commenters = " ", True, ""
    pipeline: list[list[str]] = [[]]
    for word in words:
        if word == "|":
            pipeline.append([])
        elif word.strip("&\n"):
            pipeline[-1].append(word)
        elif pipeline[0]:
            yield pipeline
            pipeline = [[]]


def links(page: Path) -> list[str]:
    inline = [token for token in _inline(page) if token.type in ("link_open", "image")]
    return [str(token.attrs.get("href") or token.attrs["src"]) for token in inline]


def code_spans(page: Path) -> list[str]:
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from headings."""
    tokens = _tokens(page)
    headings = [tokens[at + 1].content for at, token in enumerate(tokens) if token.type == "heading_open"]
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@cache
def _tokens(page: Path) -> list[Token]:
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def _inline(page: Path) -> list[Token]:
    return [child for token in _tokens(page) for child in token.children or []]
