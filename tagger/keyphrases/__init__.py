"""Keyphrases of English, Chinese and Japanese documents.

`Extractor().extract([Document(title, text), ...]).keyphrases` holds a list for each document.
"""

from tagger.keyphrases.extraction import Extractor
from tagger.keyphrases.records import Document, Extraction, Keyphrase, Method, Segmenter

__all__ = ["Document", "Extraction", "Extractor", "Keyphrase", "Method", "Segmenter"]
