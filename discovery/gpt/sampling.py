"""Writing with the GPT, by transformers' own decoding."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import torch
from transformers import GenerationConfig, LogitsProcessorList, RepetitionPenaltyLogitsProcessor

from discovery.gpt.model import Gpt
from discovery.gpt.settings import Decoding
from discovery.gpt.verse import can_begin, form_of, forms_for
from discovery.gpt.vocabulary import HEADER_TOKENS
from discovery.neural.checkpoints import quietly
from discovery.neural.devices import seeded
from miner.errors import ConceptMineError

SAMPLES_PER_BATCH = 64
# Every beam is in memory at once.
MOST_BEAMS = 200
CHOICES_SHOWN = 30


@dataclass(frozen=True)
class Sample:
    text: str
    form: str
    """The form that it turned out to have."""
    finished: bool
    """False if it was cut off at the length limit."""
    copied_lines: list[str]


def sample(
    model: Gpt,
    prefix: str,
    label: str | None,
    form: str | None,
    count: int,
    max_tokens: int | None,
    decoding: Decoding,
) -> list[Sample]:
    vocabulary = model.vocabulary
    begun = vocabulary.encode_prefix(prefix)
    room = model.context - HEADER_TOKENS - len(begun)
    if room < 1:
        raise ConceptMineError(
            f"The prefix is {len(begun):,} tokens long, and leaves no room in the model's {model.context}."
        )
    label = label and _chosen("label", label, vocabulary.labels)
    forms = (
        {_chosen("form", form, list(vocabulary.forms)): 1} if form else forms_for(prefix, vocabulary.forms)
    )
    if not all(can_begin(each, prefix) for each in forms):
        raise ConceptMineError(f"The prefix does not fit the form {form}. Give another, or --form free.")
    if decoding.is_random:
        asked = random.Random(decoding.seed).choices(list(forms), list(forms.values()), k=count)
    else:
        asked = [next(iter(forms))]
    prompts = [vocabulary.header(label, each) + begun for each in asked]

    config = _generation_config(model, decoding, count, min(room, max_tokens or room))
    penalty = LogitsProcessorList([_sparing(vocabulary.punctuation(), decoding.repetition_penalty)])
    rows = []
    with seeded(decoding.seed), quietly():
        for start in range(0, len(prompts), SAMPLES_PER_BATCH):
            ids = torch.tensor(prompts[start : start + SAMPLES_PER_BATCH], device=model.network.device)
            rows += model.network.generate(
                ids, attention_mask=torch.ones_like(ids), generation_config=config, logits_processor=penalty
            ).tolist()
    texts = [vocabulary.decode(row) for row in rows]
    return [
        Sample(text, form_of(text), vocabulary.end in row, model.known_lines.copied_in(text, prefix))
        for text, row in zip(texts, rows, strict=True)
    ]


def _generation_config(model: Gpt, decoding: Decoding, count: int, new_tokens: int) -> GenerationConfig:
    options = decoding.of_method()
    if decoding.method == "beam":
        options |= {"num_beams": max(options.pop("beams"), count), "num_return_sequences": count}
        if options["num_beams"] > MOST_BEAMS:
            raise ConceptMineError(f"Beam search takes at most {MOST_BEAMS} as --beams and as --count.")
    elif decoding.is_random:
        # Or transformers would keep only the likeliest 50.
        options.setdefault("top_k", 0)
    return GenerationConfig(
        do_sample=decoding.is_random,
        max_new_tokens=new_tokens,
        suppress_tokens=model.vocabulary.never_written(),
        eos_token_id=model.vocabulary.end,
        pad_token_id=model.vocabulary.end,
        **options,
    )


def _sparing(spared: list[int], penalty: float) -> Callable[[torch.Tensor, torch.Tensor], torch.Tensor]:
    """The repetition penalty, but not on the commas and stops that verse must repeat."""
    penalise = RepetitionPenaltyLogitsProcessor(float(penalty))

    def process(ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        penalised = penalise(ids, scores)
        penalised[:, spared] = scores[:, spared]
        return penalised

    return process


def _chosen(kind: str, given: str, choices: Sequence[str]) -> str:
    for choice in sorted(choices, key=lambda choice: choice != given):
        if choice.casefold() == given.strip().casefold():
            return choice
    if not choices:
        raise ConceptMineError("The model has no labels. Train it on texts with a `topic`, or with --labels.")
    more = ", …" if len(choices) > CHOICES_SHOWN else ""
    raise ConceptMineError(
        f"The model has no {kind} {given!r}. It has: {', '.join(choices[:CHOICES_SHOWN])}{more}"
    )
