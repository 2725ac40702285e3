"""Keyphrases of documents: the Python twin of `conceptmine keyphrases`."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TypeVar

import polars as pl

from conceptmine import keyphrase_store
from conceptmine.storage import StoreLocation, open_store
from miner.clicks import ReadReport
from miner.errors import ConceptMineError
from miner.logs import ArticleSource, Inputs, ReadOptions
from streaming.models import current_model
from streaming.rules import read_rules
from streaming.store import Store
from tagger.keyphrases import Document, Extractor, Keyphrase, Method, Segmenter, training
from tagger.keyphrases.answers import Answer
from tagger.keyphrases.batches import Corpus
from tagger.keyphrases.distances import Distances
from tagger.keyphrases.links import suggest_links
from tagger.keyphrases.substrings import repeated_phrases
from tagger.keyphrases.teaching import Lesson

# The segmenter has a limited number of places for words to keep whole.
MAX_WHOLE_PHRASES = 50_000

Choice = TypeVar("Choice", bound=StrEnum)

_KEYPHRASE = {
    "phrase": pl.String,
    "score": pl.Float64,
    "field": pl.String,
    "start": pl.Int64,
    "end": pl.Int64,
}


@dataclass(frozen=True)
class KeyphraseResult:
    rows: pl.DataFrame
    report: ReadReport
    """The documents that were passed over, by cause."""


@dataclass(frozen=True)
class KeyphraseQuestion:
    """Is `mention.phrase` a keyphrase of this document?"""

    id: str
    title: str
    text: str
    mention: Keyphrase


def extract(
    documents: Inputs,
    *,
    method: str = Method.COMBINED,
    top: int = 10,
    prefer: Iterable[str] = (),
    alone: bool = False,
    segmenter: str = Segmenter.DICTIONARY,
    model: str | None = None,
    options: ReadOptions | None = None,
    store: StoreLocation = None,
) -> KeyphraseResult:
    """A row of `id` and `keyphrases` for each document. With `alone`, none affects another."""
    chosen = _choose(Method, method)
    _check_positive(top=top)
    if model and chosen is not Method.NEURAL:
        raise ConceptMineError("A model is only used by the neural method. Add --method neural.")
    if alone and (chosen is Method.SUBSTRINGS or segmenter != Segmenter.DICTIONARY):
        raise ConceptMineError(
            "Substrings and SentencePiece are learned from all documents. Leave out --alone."
        )
    with open_store(store) as opened:
        extractor = replace(load_extractor(opened, segmenter, prefer), method=chosen, model=model)
    articles, corpus, report = _read(documents, options, extractor)
    lists = extractor.keyphrases(corpus, top, together=not alone)

    flat = pl.DataFrame([phrase for phrases in lists for phrase in phrases], _KEYPHRASE, orient="row")
    sizes = pl.Series([len(phrases) for phrases in lists])
    owner = pl.int_range(len(lists), eager=True).repeat_by(sizes).explode().drop_nulls()
    grouped = flat.group_by(place=owner).agg(keyphrases=pl.struct(list(_KEYPHRASE)))
    rows = articles.select("id", place=pl.int_range(pl.len())).join(
        grouped, on="place", how="left", maintain_order="left"
    )
    return KeyphraseResult(rows.select("id", pl.col("keyphrases").fill_null([])), report)


def repeats(
    documents: Inputs,
    *,
    top: int | None = None,
    min_words: int = 2,
    segmenter: str = Segmenter.DICTIONARY,
    options: ReadOptions | None = None,
) -> KeyphraseResult:
    """The maximal substrings of the whole corpus, in most documents first, each with its first mention."""
    _check_positive(top=top, min_words=min_words)
    articles, corpus, report = _read(documents, options, Extractor(segmenter=_choose(Segmenter, segmenter)))
    found = repeated_phrases(corpus.all_words(), min_words)[:top]
    rows = found.select(
        pl.Series("phrase", corpus.slices(found), dtype=pl.String),
        "documents",
        "count",
        articles["id"].gather(found["field"] // 2),
        pl.Series("field", Document._fields).gather(found["field"] % 2),
        "start",
        "end",
    )
    return KeyphraseResult(rows, report)


def links(
    documents: Inputs,
    *,
    top: int | None = None,
    prefer: Iterable[str] = (),
    segmenter: str = Segmenter.DICTIONARY,
    options: ReadOptions | None = None,
    store: StoreLocation = None,
) -> KeyphraseResult:
    """Pairs of documents that phrases join, the most useful link first."""
    _check_positive(top=top)
    with open_store(store) as opened:
        extractor = load_extractor(opened, segmenter, prefer)
    articles, corpus, report = _read(documents, options, extractor)
    rows = suggest_links(corpus, extractor, Distances(articles), articles["id"].to_list())
    return KeyphraseResult(rows[:top], report)


def train(
    documents: Inputs,
    *,
    segmenter: str = Segmenter.DICTIONARY,
    options: ReadOptions | None = None,
    store: StoreLocation = None,
) -> KeyphraseResult:
    """Learn from the documents' `gold` phrases. Replaces the filter of each language among them.

    The rows say for each `language` from how many `documents` and `gold_phrases` it learned.
    """
    with open_store(store) as opened:
        articles, corpus, report = _read(documents, options, load_extractor(opened, segmenter))
        gold = articles["gold"].fill_null([]).to_list()
        if not any(gold):
            raise ConceptMineError(
                'No document has gold phrases. Add "gold": ["a phrase", ...] to each, '
                "or name their column with --column gold=NAME"
            )
        filters = training.train(corpus, gold)
        if not filters:
            raise ConceptMineError(
                "There is nothing to learn from. A document's gold phrases must stand in its title or text, "
                "among other phrases. In a table, separate them with semicolons."
            )
        keyphrase_store.save_filters(opened, filters)
    rows = [(language.value, each.documents, each.gold_phrases) for language, each in filters.items()]
    return KeyphraseResult(
        pl.DataFrame(rows, ["language", "documents", "gold_phrases"], orient="row"), report
    )


def teach(
    documents: Inputs,
    ask: Callable[[KeyphraseQuestion], bool | None],
    *,
    questions: int = 20,
    segmenter: str = Segmenter.DICTIONARY,
    options: ReadOptions | None = None,
    store: StoreLocation = None,
) -> KeyphraseResult:
    """Put the phrases that are most in doubt to `ask`, which returns True, False, or None to skip.

    Each answer is stored and learned from before the next question. `ask` raises `EOFError` to stop early.
    """
    _check_positive(questions=questions)
    answered = []
    with open_store(store) as opened:
        extractor = load_extractor(opened, segmenter)
        articles, corpus, report = _read(documents, options, extractor)
        lesson = Lesson(corpus, extractor.ranker)
        for _, prompt in zip(range(questions), iter(lesson.next_prompt, None), strict=False):
            name = articles["id"][prompt.place]
            try:
                verdict = ask(KeyphraseQuestion(name, *corpus.documents[prompt.place], prompt.mention))
            except EOFError:
                break
            if verdict is not None:
                answer = Answer(prompt.question, bool(verdict))
                keyphrase_store.save_answer(opened, answer)
                lesson.learn(answer)
                answered.append((name, prompt.mention.phrase, answer.is_keyphrase))
    schema = {"id": pl.String, "phrase": pl.String, "is_keyphrase": pl.Boolean}
    return KeyphraseResult(pl.DataFrame(answered, schema, orient="row"), report)


def forget(*, answers: bool = False, filters: bool = False, store: StoreLocation = None) -> int:
    """Remove what `teach` or `train` has stored. Returns how many answers and filters that was."""
    with open_store(store) as opened:
        chosen = [keyphrase_store.ANSWERS] * answers + [keyphrase_store.FILTERS] * filters
        return sum(keyphrase_store.forget(opened, collection) for collection in chosen)


def _read(
    documents: Inputs, options: ReadOptions | None, extractor: Extractor
) -> tuple[pl.DataFrame, Corpus, ReadReport]:
    source = ArticleSource(documents, replace(options or ReadOptions(), verbatim=True))
    articles = pl.concat(source.batches())
    corpus = extractor.corpus(list(map(Document, articles["title"].to_list(), articles["text"].to_list())))
    if len(corpus.problems) == articles.height:
        raise ConceptMineError(corpus.problems[0])
    for place, cause in corpus.problems.items():
        source.report.dropped[cause] += 1
        source.report.examples.setdefault(cause, f"id {articles['id'][place]}")
    return articles.drop("text"), corpus, source.report


def load_extractor(store: Store, segmenter: str, prefer: Iterable[str] = ()) -> Extractor:
    own = [phrase.strip() for phrase in ([prefer] if isinstance(prefer, str) else prefer)]
    # Kept whole, a Chinese phrase is found even where jieba would join its end to the next word.
    chinese = [phrase for phrase in own if re.fullmatch("[一-鿿]{2,}", phrase)]
    # The shipped model has no words of the user's, and is slow to load.
    words = current_model(store)[1].user_words if read_rules(store).model.key else ()
    return Extractor(
        preferred=[*own, *keyphrase_store.library_phrases(store)],
        ranker=keyphrase_store.load_ranker(store),
        segmenter=_choose(Segmenter, segmenter),
        dictionary=list(dict.fromkeys([*words, *chinese[:MAX_WHOLE_PHRASES]])),
    )


def _choose(choices: type[Choice], name: str) -> Choice:
    try:
        return choices(name)
    except ValueError:
        kind = choices.__name__.lower()
        raise ConceptMineError(f"There is no {kind} {name!r}. Choose from: {', '.join(choices)}.") from None


def _check_positive(**numbers: int | None) -> None:
    for name, number in numbers.items():
        if number is not None and number < 1:
            raise ConceptMineError(f"{name} must be at least 1, not {number}.")
