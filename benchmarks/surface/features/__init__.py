"""The product's features, with the way to reach each through each of its interfaces."""

from benchmarks.surface.features import articles, clicks, corpora, library

FEATURES = {each.name: each for part in (clicks, library, articles, corpora) for each in part.FEATURES}
