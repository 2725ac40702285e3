"""How far apart two documents already are: by the links between them, and in their folder tree."""

import posixpath
import re
from itertools import takewhile
from urllib.parse import unquote

import polars as pl

# A reader already finds pages that are one or two links away.
FAR_LINKS = 3

_SITE = re.compile(r"^(?:[a-z][a-z0-9+.-]*:)?//(?:www\.)?")
_PAGE_ENDING = re.compile(r"(?:/(?:index|readme))?(?:\.(?:mdx?|markdown|x?html?|txt|rst))?/*$")


def _address(text: str) -> str:
    """One form for the ways in which a path, URL or title is written."""
    plain = unquote(text.partition("#")[0]).strip().lower().replace("\\", "/").replace("_", " ")
    return _SITE.sub("", plain)


def _page(address: str) -> str:
    return _PAGE_ENDING.sub("", posixpath.normpath(address), count=1).strip("/")


class Distances:
    def __init__(self, articles: pl.DataFrame) -> None:
        """For articles with `id`, `title`, `url` and `links`. A link may name any of the first three."""
        ids, titles, urls = (
            [_address(text or "") for text in articles[name]] for name in ("id", "title", "url")
        )
        self._folders = [
            (name if "/" in name else url).split("?")[0].rstrip("/").split("/")[:-1]
            for name, url in zip(ids, urls, strict=True)
        ]
        # Later names win, so a link means a file's bare name only if it is nothing else.
        names = [[posixpath.basename(name) for name in ids], titles, urls, ids]
        self._known = {_page(name): place for each in names for place, name in enumerate(each) if name}
        self._known |= {name: place for place, name in enumerate(articles["id"])}
        self._neighbours: list[set[int]] = [set() for _ in ids]
        for place, links in enumerate(articles["links"].to_list()):
            for link in links:
                target = self._resolve(link, ids[place], urls[place])
                if target is not None and target != place:
                    self._neighbours[place].add(target)
                    self._neighbours[target].add(place)

    def _resolve(self, link: str, path: str, url: str) -> int | None:
        address = _address(link)
        if not address:
            return None
        if address.startswith("/"):
            readings = [url.partition("/")[0] + address]
        else:
            readings = [
                posixpath.join(posixpath.dirname(base), address) for base in (path, url) if "/" in base
            ]
        names = [*map(_page, readings), link, _page(address), _page(address.partition("?")[0])]
        return next((self._known[name] for name in names if name in self._known), None)

    def links_apart(self, one: int, other: int) -> int:
        """1, 2, or `FAR_LINKS` for more or no path at all. A link counts in both directions."""
        if other in self._neighbours[one]:
            return 1
        return FAR_LINKS if self._neighbours[one].isdisjoint(self._neighbours[other]) else 2

    def folders_apart(self, one: int, other: int) -> int:
        """The steps up and down the tree from one's folder to the other's."""
        first, second = self._folders[one], self._folders[other]
        common = list(takewhile(lambda names: names[0] == names[1], zip(first, second, strict=False)))
        return len(first) + len(second) - 2 * len(common)
