"""The twins of `conceptmine triples`."""

from conceptmine.triples.training import train
from conceptmine.triples.translation import describe, extract
from discovery.triples.settings import TripleTraining

__all__ = ["TripleTraining", "describe", "extract", "train"]
