"""Training the T5 on the user's files."""

from pathlib import Path

from conceptmine.texts import read_texts
from conceptmine.triples.reading import read_groups
from discovery.neural.folders import read_card
from discovery.neural.requirements import require_extra
from discovery.neural.runs import OnStep, Run, ignore_step
from discovery.triples.form import Triple
from discovery.triples.settings import MODEL_FOLDER, TripleTraining
from miner.errors import ConceptMineError
from miner.logs import Inputs, ReadOptions


def train(
    pairs: Inputs | None = None,
    *,
    texts: Inputs | None = None,
    triples: Inputs | None = None,
    model: str | Path = MODEL_FOLDER,
    settings: TripleTraining | None = None,
    options: ReadOptions | None = None,
    on_step: OnStep = ignore_step,
) -> Run:
    """Learn both tasks from `pairs`, then by cycle training from unpaired `texts` and `triples`.

    The same call again goes on from the last checkpoint in the folder `model`.
    """
    require_extra()
    settings = settings or TripleTraining()
    if (texts is None) != (triples is None) or (texts is None and settings.cycle_steps):
        raise ConceptMineError("Cycle training needs both --texts and --triples. They need not match.")
    if texts is None and settings.steps == 0:
        raise ConceptMineError("With --steps 0 and no --texts and --triples, there is nothing to train.")
    if (pairs is None or settings.steps == 0) and (texts is None or read_card(Path(settings.base)) is None):
        raise ConceptMineError(
            "Name a file of pairs: {triples, text}. Without pairs, give --texts and --triples, "
            "and with --base the folder of a model that has learned from pairs."
        )
    examples = [] if pairs is None else _read_pairs(pairs, options)
    unpaired_texts = [] if texts is None else read_texts(texts, options)["text"].to_list()
    groups = [] if triples is None else [group.triples for group in read_groups(triples, options)]
    if triples is not None and not any(groups):
        raise ConceptMineError("--triples holds no triple.")

    from discovery.triples import training

    return training.train(examples, unpaired_texts, groups, Path(model), settings, on_step)


def _read_pairs(pairs: Inputs, options: ReadOptions | None) -> list[tuple[str, list[Triple]]]:
    groups = read_groups(pairs, options)
    for group in groups:
        if not group.texts:
            raise ConceptMineError(
                f"{group.place} needs a `text`, or `texts`. Triples without any go in --triples."
            )
    if not any(group.triples for group in groups):
        raise ConceptMineError("The pairs hold no triple.")
    return [(text, group.triples) for group in groups if group.triples for text in group.texts]
