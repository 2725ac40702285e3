"""How a feature is declared, and which rows follow from that."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import product
from typing import Literal, get_args

from benchmarks.service import Request

Interface = Literal["cli", "python", "http", "kafka"]
Store = Literal["sqlite", "search"]
Language = Literal["en", "zh"]
Size = Literal["one", "usual", "tenfold"]
SIZES: tuple[Size, ...] = get_args(Size)


@dataclass(frozen=True)
class Shape:
    method: str
    """Of `inputs.Maker`."""
    unit: str
    usual: int
    one: int = 1

    def count(self, size: Size) -> int:
        return {"one": self.one, "usual": self.usual, "tenfold": 10 * self.usual}[size]


# What a library is made of. It takes some clicks to publish a concept.
LIBRARY_CLICKS = Shape("clicks", "stored clicks", 20_000, one=500)
LIBRARY_ARTICLES = Shape("articles", "stored articles", 200, one=10)


@dataclass(frozen=True)
class Job:
    """All that one run works on. A command names these in braces."""

    folder: str
    """Empty, and the run's own."""
    store: str
    language: Language
    input: str = ""
    concept: str = ""
    """The library's most searched."""
    other_concept: str = ""
    prepared: str = ""
    """The folder in which the feature's `before` ran, or else its reference's."""
    index: str = ""
    servers: str = ""
    topic: str = ""
    empty_topic: str = ""


@dataclass(frozen=True)
class Reference:
    name: str
    function: str
    """Of `references`."""
    package: str | None = None
    """That a peer needs."""
    languages: tuple[Language, ...] = get_args(Language)


@dataclass(frozen=True)
class Feature:
    name: str
    floor: Reference
    peer: Reference | None = None
    input: Shape | None = None
    delivery: Literal["file", "index", "topic"] = "file"
    library: Literal["none", "usual", "growing"] = "none"
    """What the store holds at the start. Where it grows with the size, the input stays the usual one."""
    before: str = ""
    """A command that is run on the library first, and not timed."""
    writes: bool = False

    cli: str = ""
    python: Callable[[Job], object] | None = None
    http: Callable[[Job], list[Request]] | None = None
    kafka: str = ""

    sizes: tuple[Size, ...] = SIZES
    languages: tuple[Language, ...] = get_args(Language)
    stores: tuple[Store, ...] = ("sqlite",)
    headline: bool = False
    """Whether it runs on every size in both languages, and as a command too."""
    has_engine: bool = False
    """Whether its Python call is made on an engine that has loaded the library."""
    neural: bool = False


@dataclass(frozen=True)
class Case:
    feature: Feature
    interface: Interface
    store: Store
    language: Language
    size: Size

    @property
    def library_size(self) -> Size | None:
        return {"none": None, "usual": "usual", "growing": self.size}[self.feature.library]

    @property
    def input_size(self) -> Size:
        return "usual" if self.feature.library == "growing" else self.size

    @property
    def amount(self) -> str:
        shape = LIBRARY_CLICKS if self.feature.library == "growing" else self.feature.input
        if shape is None:
            return ""
        return "one" if (count := shape.count(self.size)) == 1 else f"{count:,} {shape.unit}"

    @property
    def reference(self) -> Reference:
        peer = self.feature.peer
        has_peer = peer and self.language in peer.languages and find_spec(peer.package)
        return peer if has_peer and self.size != "tenfold" and self.store == "sqlite" else self.feature.floor

    @property
    def tells_something(self) -> bool:
        """The package's docstring gives the reasons."""
        feature = self.feature
        is_smallest, is_first_language = self.size == feature.sizes[0], self.language == feature.languages[0]
        if self.store == "search":
            return is_first_language and (is_smallest or self.interface != "cli")
        if feature.headline or is_smallest:
            return True
        if self.interface == "cli":
            return self.size == "usual" and is_first_language and feature.library != "growing"
        return self.size == "usual" or is_first_language


def cases_of(feature: Feature) -> Iterator[Case]:
    interfaces = [interface for interface in get_args(Interface) if getattr(feature, interface)]
    for choice in product(interfaces, feature.stores, feature.languages, feature.sizes):
        if (case := Case(feature, *choice)).tells_something:
            yield case
