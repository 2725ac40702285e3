"""The twins of `conceptmine generate`. They never open the store, whose queries a model could repeat."""

import unicodedata
from dataclasses import asdict, dataclass
from pathlib import Path

import polars as pl

from conceptmine.texts import read_texts
from discovery.gpt.settings import MODEL_FOLDER, Decoding, GptTraining
from discovery.neural.folders import digest, trained_card
from discovery.neural.requirements import require_at_least, require_extra
from discovery.neural.runs import OnStep, Run, ignore_step
from miner.errors import ConceptMineError
from miner.logs import Input, Inputs, ReadOptions, read_table

__all__ = ["Decoding", "GptTraining", "Trained", "perplexity", "sample", "train"]

# The texts that are kept out of training, to measure it.
HELD_OUT_SHARE, MOST_HELD_OUT = 0.02, 500
# With fewer, the model can only repeat them.
MIN_TEXTS = 20
SAMPLE_COUNT = 5


@dataclass(frozen=True)
class Trained:
    run: Run
    texts: int
    """The distinct texts that were learned from."""
    held_out: int
    perplexity: float
    """For each character of the held-out texts."""
    labels: list[str]
    forms: list[str]


def train(
    corpus: Inputs,
    *,
    labels: Input | None = None,
    model: str | Path = MODEL_FOLDER,
    settings: GptTraining | None = None,
    options: ReadOptions | None = None,
    on_step: OnStep = ignore_step,
) -> Trained:
    """Train a GPT on articles, each labelled by its `topic`, or by `labels`: rows of `id` and `topic`.

    The same call again goes on from the last checkpoint in the folder `model`.
    """
    require_extra()
    texts = read_texts(corpus, options)
    if labels is not None:
        texts = _labelled(texts, labels)
    # In the order of their digests, so that the order of the rows changes nothing.
    texts = texts.sort("text", "topic", nulls_last=True).unique("text", keep="first")
    texts = texts.sort(pl.Series([digest([text]) for text in texts["text"]], dtype=pl.String))
    if len(texts) < MIN_TEXTS:
        raise ConceptMineError(
            f"Training needs at least {MIN_TEXTS} different texts, and the corpus has {len(texts)}."
        )
    held_out = min(max(int(HELD_OUT_SHARE * len(texts)), 1), MOST_HELD_OUT)
    learned = texts.slice(held_out)

    from discovery.gpt import training
    from discovery.gpt.model import Gpt

    settings = settings or GptTraining()
    run = training.train(
        learned["text"].to_list(), learned["topic"].to_list(), Path(model), settings, on_step
    )
    gpt = Gpt.load(Path(model))
    measured = gpt.perplexity(texts["text"].head(held_out).to_list())
    return Trained(run, len(learned), held_out, measured, gpt.vocabulary.labels, list(gpt.vocabulary.forms))


def sample(
    prefix: str = "",
    *,
    label: str | None = None,
    form: str | None = None,
    count: int | None = None,
    max_tokens: int | None = None,
    decoding: Decoding | None = None,
    model: str | Path = MODEL_FOLDER,
) -> pl.DataFrame:
    """Each sample's `text`, the `form` that it has, whether it is `finished`, and its `copied_lines`."""
    require_extra()
    require_at_least(1, count=count, max_tokens=max_tokens)
    decoding = decoding or Decoding()
    if decoding.method == "greedy" and (count or 1) > 1:
        raise ConceptMineError("Greedy decoding writes one text. For several, choose another --method.")
    trained_card(Path(model), "generate")

    from discovery.gpt import sampling
    from discovery.gpt.model import Gpt

    # A word's piece includes the space before it.
    prefix = unicodedata.normalize("NFC", prefix).strip(" ")
    gpt = Gpt.load(Path(model))
    samples = sampling.sample(gpt, prefix, label, form, count or SAMPLE_COUNT, max_tokens, decoding)
    return pl.DataFrame(map(asdict, samples), schema_overrides={"copied_lines": pl.List(pl.String)})


def perplexity(
    corpus: Inputs, *, model: str | Path = MODEL_FOLDER, options: ReadOptions | None = None
) -> float:
    """For each character of these texts. All characters that the model lacks count as one."""
    require_extra()
    from discovery.gpt.model import Gpt

    return Gpt.load(Path(model)).perplexity(read_texts(corpus, options)["text"].to_list())


def _labelled(texts: pl.DataFrame, labels: Input) -> pl.DataFrame:
    rows = read_table(labels, ["id", "topic"], required=["id", "topic"]).unique("id", keep="first")
    labelled = texts.drop("topic").join(rows.select("id", "topic"), on="id", how="left")
    if not labelled["topic"].count():
        raise ConceptMineError(
            f"No label has the id of a text, such as {texts['id'][0]!r}. "
            "Write them with `conceptmine discover topics CORPUS --documents FILE`, from the same corpus."
        )
    return labelled
