"""The inputs, floors and choices that several features share."""

from dataclasses import replace

from benchmarks.surface.cases import LIBRARY_ARTICLES, LIBRARY_CLICKS, Reference, Shape

CLICKS = replace(LIBRARY_CLICKS, unit="clicks", one=1)
ARTICLES = replace(LIBRARY_ARTICLES, unit="articles", one=1)
LONG_ARTICLE = Shape("long_article", "characters", 190_000)

START = Reference("starting Python", "start")
PARSE = Reference("parsing", "parse")
CUT = Reference("cutting into words", "cut")
CUT_AND_WRITE = Reference("cutting, bare write", "cut_and_write")
READ_PAGE = Reference("bare page", "read_page")
READ_STORE = Reference("bare read of the store", "read_store")
CONSUME = Reference("bare consumer", "consume")

BOTH = ("sqlite", "search")
ENGLISH = ("en",)
ONE = ("one",)
SEVERAL = ("usual", "tenfold")
