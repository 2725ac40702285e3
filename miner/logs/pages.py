"""An article that is a file of its own: text, Markdown or HTML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html.parser import HTMLParser

TEXT_SUFFIXES = {".txt", ".text", ".rst"}
MARKDOWN_SUFFIXES = {".md", ".markdown", ".mdx"}
HTML_SUFFIXES = {".html", ".htm", ".xhtml"}
PAGE_SUFFIXES = TEXT_SUFFIXES | MARKDOWN_SUFFIXES | HTML_SUFFIXES

# A first line up to this long, with a blank line under it, is the title of a plain text.
MAX_TITLE_LINE = 120


@dataclass(frozen=True)
class Page:
    title: str
    text: str
    url: str | None = None
    topic: str | None = None
    gold: list[str] | None = None
    links: list[str] = field(default_factory=list)


def parse_page(content: str, suffix: str) -> Page:
    if suffix in HTML_SUFFIXES:
        return _parse_html(content)
    matter, body = _front_matter(content)

    def first(*keys: str) -> str | None:
        return next((value for key in keys for value in matter.get(key, [])), None)

    if suffix in MARKDOWN_SUFFIXES:
        heading, text, links = _parse_markdown(body, first("title"))
    else:
        heading, text, links = *_split_title(body), []
    url = first("canonical_url", "canonicalurl", "canonical", "url", "permalink")
    gold = matter.get("gold") or matter.get("keywords")
    return Page(first("title") or heading, text, url, first("topic", "category", "categories"), gold, links)


_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n(.*?\n)\1[ \t]*(?:\n|\Z)", re.DOTALL)
_ENTRY = re.compile(r"^(\w+)[ \t]*[:=][ \t]*(.*)((?:\n(?:[ \t]+|- ).*)*)", re.MULTILINE)


def _front_matter(content: str) -> tuple[dict[str, list[str]], str]:
    """The top-level texts and lists of YAML or TOML front matter, and what follows it."""
    found = _FRONT_MATTER.match(content)
    entries = _ENTRY.findall(found[2]) if found else []
    if not found or not entries:
        return {}, content
    matter = {}
    for key, value, below in entries:
        value = value.strip()
        if value.startswith("[") and value.endswith("]"):
            values = value[1:-1].split(",")
        elif not value:
            values = re.findall(r"^\s*- (.*)", below, re.MULTILINE)
        else:
            values = [" ".join((value.lstrip(">|-") if value[0] in ">|" else value, *below.split()))]
        matter[key.lower()] = [text for each in values if (text := _unquoted(each.strip()))]
    return matter, content[found.end() :]


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'":
        return value[1:-1].replace('\\"', '"') if value[0] == '"' else value[1:-1].replace("''", "'")
    return value


def _split_title(content: str) -> tuple[str, str]:
    first, gap, rest = content.strip().partition("\n\n")
    is_title = gap and "\n" not in first and len(first) <= MAX_TITLE_LINE and not first.endswith((".", "。"))
    return (first, rest.strip()) if is_title else ("", content.strip())


_WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]|\n]+)(?:\|([^\[\]\n]*))?\]\]")


def _parse_markdown(content: str, title: str | None) -> tuple[str, str, list[str]]:
    """The first heading, the text and the links, by way of HTML."""
    from markdown_it import MarkdownIt

    page = _Html()
    page.read(
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(content.replace("\u00a0", " "))
    )
    wiki_links = [target.strip() for embed, target, _ in _WIKI_LINK.findall(page.text) if not embed]
    heading = _without_wiki_links(page.heading)
    text = _without_title(_without_wiki_links(page.text), title or heading)
    return heading, text, list(dict.fromkeys([*page.links, *wiki_links]))


def _without_wiki_links(text: str) -> str:
    return _WIKI_LINK.sub(lambda link: "" if link[1] else link[3] or link[2].partition("#")[0], text)


def _without_title(text: str, title: str) -> str:
    first, _, rest = text.partition("\n")
    return rest if first == title else text


def _parse_html(content: str) -> Page:
    page = _Html()
    page.read(content)
    title = page.title or page.meta.get("og:title") or page.heading
    url = page.meta.get("canonical") or page.meta.get("og:url")
    text = _without_title(page.text, title)
    return Page(title, text, url, page.meta.get("article:section"), links=list(dict.fromkeys(page.links)))


_NOT_PROSE = {"script", "style", "template", "noscript", "svg", "nav", "footer", "aside", "pre", "select"}
_INLINE = re.compile("a|abbr|b|cite|code|del|em|font|i|ins|kbd|mark|q|s|small|span|strong|su[bp]|time|u|wbr")
_MAIN = {"main", "article"}
_TRACKED = _NOT_PROSE | _MAIN | {"title", "h1"}
_BREAK = "\0"


class _Html(HTMLParser):
    """Keeps the prose of a page: of its `main` or `article`, if it has one, and never of its menus."""

    def __init__(self) -> None:
        super().__init__()
        self.meta: dict[str, str] = {}
        self._depth = dict.fromkeys(_TRACKED, 0)
        self._title: list[str] = []
        self._heading: list[str] = []
        # Each with whether it is in the main part.
        self._pieces: list[tuple[str, bool]] = []
        self._links: list[tuple[str, bool]] = []

    def read(self, content: str) -> None:
        self.feed(content)
        self.close()
        has_main = any(is_main and piece.strip(f"{_BREAK} \n\t") for piece, is_main in self._pieces)
        self.title = "".join(_lines("".join(self._title)))
        self.heading = next(_lines("".join(self._heading)), "")
        self.text = "\n".join(
            _lines("".join(piece for piece, is_main in self._pieces if is_main >= has_main))
        )
        self.links = [link for link, is_main in self._links if is_main >= has_main]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value.strip() for name, value in attrs if value}
        if tag in _TRACKED:
            self._depth[tag] += 1
        if tag == "meta" and "content" in values:
            self.meta.setdefault(values.get("property") or values.get("name", ""), values["content"])
        elif tag == "link" and values.get("rel", "").lower() == "canonical" and "href" in values:
            self.meta.setdefault("canonical", values["href"])
        elif tag == "a" and not values.get("href", "#").startswith("#") and not self._is_in(_NOT_PROSE):
            self._links.append((values["href"], self._is_in(_MAIN)))
        if not _INLINE.fullmatch(tag):
            self.handle_data(" " if tag == "br" and self._depth["h1"] else _BREAK)

    def handle_endtag(self, tag: str) -> None:
        if not _INLINE.fullmatch(tag):
            self.handle_data(_BREAK)
        if self._depth.get(tag):
            self._depth[tag] -= 1

    def handle_data(self, data: str) -> None:
        if self._is_in(_NOT_PROSE):
            return
        if self._depth["title"]:
            self._title.append(data)
            return
        if self._depth["h1"]:
            self._heading.append(data)
        self._pieces.append((data, self._is_in(_MAIN)))

    def _is_in(self, tags: set[str]) -> bool:
        return any(self._depth[tag] for tag in tags)


def _lines(text: str) -> Iterator[str]:
    return (line for block in text.split(_BREAK) if (line := " ".join(block.split())))
