"""One T5 that turns text into triples and triples into text."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal

import torch
from torch.func import functional_call
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig

from discovery.neural.checkpoints import LOAD_ERRORS, load_weights, publish, quietly
from discovery.neural.devices import IGNORED, best_device, best_precision, padded
from discovery.neural.folders import damaged, read_card, trained_card
from discovery.triples.form import MARKERS, Triple, linearise, parse, spoken
from discovery.triples.spellings import Known, Spellings
from discovery.triples.stand_ins import StandIns
from miner.errors import ConceptMineError

Task = Literal["extract", "describe"]

# T5 cannot spell the markers. It was pretrained to open each span that it writes with one of these added
# tokens, so they do the markers' job from the first step, and the embeddings can stay as they are.
SENTINELS = ("<extra_id_0>", "<extra_id_1>", "<extra_id_2>")
# The longest input that T5 was pretrained on.
MAX_TOKENS = 512
# An output is cut off at this many times the longest input's tokens, plus these: by then it is looping.
GROWTH: dict[Task, float] = {"extract": 2, "describe": 1.25}
SPARE_TOKENS = 24


class TripleModel:
    def __init__(self, network: Any, tokenizer: Any, spellings: Known) -> None:
        self.network, self.tokenizer = network.to(best_device()).eval(), tokenizer
        self.spellings = Spellings(spellings)
        self._can_spell = cache(self._survives)

    @classmethod
    def load(cls, folder: Path) -> "TripleModel":
        """For use, not for training."""
        card = trained_card(folder, "triples")
        try:
            network, tokenizer = _network_and_tokenizer(folder)
        except LOAD_ERRORS as error:
            raise damaged(folder, error) from error
        return cls(network.to(best_precision(best_device(), allow_float16=False)), tokenizer, card.spellings)

    @classmethod
    def start_from(cls, base: str, dropout: float) -> "TripleModel":
        """A T5 on Hugging Face or in a folder, which may be one that was trained here."""
        spellings = trained_card(Path(base), "triples").spellings if read_card(Path(base)) else {}
        advice = "--base takes the name of a T5 on Hugging Face, or a folder that holds one."
        try:
            network, tokenizer = _network_and_tokenizer(base, dropout_rate=dropout)
        except (*LOAD_ERRORS, TypeError) as error:
            cause = str(error).partition("\n")[0]
            raise ConceptMineError(f"Cannot load the model {base}: {cause}\n{advice}") from error
        if not set(SENTINELS) <= tokenizer.get_vocab().keys():
            raise ConceptMineError(f"{base} lacks T5's sentinel tokens. {advice}")
        return cls(network, tokenizer, spellings)

    def save(self, folder: Path) -> None:
        publish(folder, self.network.save_pretrained, self.tokenizer.save_pretrained)

    def can_read(self, text: str = "", triples: Sequence[Triple] = ()) -> bool:
        # A token is at least a character, so only long examples need counting.
        long = [side for side in (text, linearise(triples)) if len(side) > MAX_TOKENS]
        is_short_enough = all(len(ids) <= MAX_TOKENS for ids in self.token_ids(long))
        return is_short_enough and self.stand_ins(text, triples).is_readable

    def stand_ins(self, text: str = "", triples: Sequence[Triple] = ()) -> StandIns:
        parts = [part for triple in triples for part in _as_spoken(triple)]
        return StandIns([text, " ".join(parts)], self._can_spell)

    def write_triples(self, triples: Sequence[Triple], stand_ins: StandIns) -> str:
        written = linearise(Triple(*map(stand_ins.hide, _as_spoken(triple))) for triple in triples)
        for marker, sentinel in zip(MARKERS, SENTINELS, strict=True):
            written = written.replace(f"{marker} ", sentinel)
        return written.replace(" <", "<")

    def extract(self, texts: Sequence[str]) -> list[tuple[list[Triple], int]]:
        """For each of a batch of short texts, its triples, and how many pieces of output did not parse."""
        stand_ins = [self.stand_ins(text) for text in texts]
        outputs = self._generate("extract", list(map(StandIns.hide, stand_ins, texts)), beams=1)
        found = []
        for (output,), names in zip(outputs, stand_ins, strict=True):
            triples, unparsed = parse(output)
            found.append(
                ([self.spellings.of(Triple(*map(names.restore, each))) for each in triples], unparsed)
            )
        return found

    def describe(self, groups: Sequence[Sequence[Triple]], beams: int = 1) -> list[list[str]]:
        """For each of a batch of small groups of triples, the text of each beam, best first."""
        stand_ins = [self.stand_ins(triples=group) for group in groups]
        outputs = self._generate("describe", list(map(self.write_triples, groups, stand_ins)), beams)
        return [list(map(names.restore, texts)) for texts, names in zip(outputs, stand_ins, strict=True)]

    def loss(
        self, task: Task, sources: Sequence[str], targets: Sequence[str], rivals: torch.Tensor
    ) -> torch.Tensor:
        """Each target token is told apart from the `rivals` and the batch's own tokens only."""
        inputs = self._inputs(task, sources)
        labels = padded(self.token_ids(targets), IGNORED, self.network.device)
        inputs["decoder_input_ids"] = self.network.prepare_decoder_input_ids_from_labels(labels)
        scored = torch.cat(
            [rivals.to(labels.device), inputs["input_ids"].flatten(), labels[labels != IGNORED]]
        )
        scored = scored.unique(sorted=True)
        places = torch.searchsorted(scored, labels).masked_fill(labels == IGNORED, IGNORED)
        narrow_head = {"lm_head.weight": self.network.lm_head.weight[scored]}
        arguments = inputs | {"labels": places, "use_cache": False}
        return functional_call(self.network, narrow_head, kwargs=arguments, tie_weights=False).loss

    def token_ids(self, texts: Sequence[str]) -> list[list[int]]:
        return list(self.tokenizer(list(texts), verbose=False).input_ids) if texts else []

    def _generate(self, task: Task, sources: Sequence[str], beams: int) -> list[list[str]]:
        inputs = self._inputs(task, sources)
        decoding = GenerationConfig(
            max_new_tokens=min(int(GROWTH[task] * inputs["input_ids"].shape[1]) + SPARE_TOKENS, MAX_TOKENS),
            num_beams=beams,
            num_return_sequences=beams,
            do_sample=False,
            early_stopping=beams > 1,
            decoder_start_token_id=self.network.config.decoder_start_token_id,
            eos_token_id=self.tokenizer.eos_token_id,
            pad_token_id=self.tokenizer.pad_token_id,
        )
        was_training = self.network.training
        # Autocast keeps the weights that it has cast. Cast here, without gradients, they could reach the
        # losses of the same step, which would then teach nothing.
        with torch.autocast(self.network.device.type, enabled=False), quietly():
            rows = self.network.eval().generate(**inputs, generation_config=decoding).tolist()
        self.network.train(was_training)
        outputs = [self._decode(task, row[1:]) for row in rows]
        return [outputs[start : start + beams] for start in range(0, len(outputs), beams)]

    def _decode(self, task: Task, ids: list[int]) -> str:
        end = self.tokenizer.eos_token_id
        is_whole = end in ids
        ids = ids[: ids.index(end)] if is_whole else ids
        if task == "describe":
            return str(self.tokenizer.decode(ids, skip_special_tokens=True)).strip()
        output: str = self.tokenizer.decode(ids)
        for marker, sentinel in zip(MARKERS, SENTINELS, strict=True):
            output = output.replace(sentinel, marker)
        # The last triple of an output that was cut off may lack half its object, so it must not parse.
        return output if is_whole else output + MARKERS[-1]

    def _inputs(self, task: Task, sources: Sequence[str]) -> dict[str, torch.Tensor]:
        filler = self.tokenizer.pad_token_id
        ids = padded(self.token_ids([f"{task}: {source}" for source in sources]), filler, self.network.device)
        return {"input_ids": ids, "attention_mask": (ids != filler).long()}

    def _survives(self, character: str) -> bool:
        # In any vocabulary, `<` would let a user's text pass for a marker or for `</s>`.
        ids = self.tokenizer(character, add_special_tokens=False).input_ids
        return character != "<" and self.tokenizer.decode(ids).strip() == character


def _as_spoken(triple: Triple) -> Triple:
    return triple._replace(predicate=spoken(triple.predicate))


def _network_and_tokenizer(source: str | Path, **config: object) -> tuple[Any, Any]:
    network = load_weights(AutoModelForSeq2SeqLM, source, **config)
    with quietly():
        return network, AutoTokenizer.from_pretrained(source)
