"""Finds a corpus's words with no dictionary, and cuts text into them."""

from discovery.words.finding import MIN_COUNT, FoundWords, find_words
from discovery.words.lexicon import Lexicon
from discovery.words.novelty import fit_for_dictionary, unknown_to_segmenter

__all__ = ["MIN_COUNT", "FoundWords", "Lexicon", "find_words", "fit_for_dictionary", "unknown_to_segmenter"]
