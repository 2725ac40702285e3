"""The GPT with its vocabulary, and how likely it finds a text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors.numpy import load_file, save_file
from transformers import GPT2Config, GPT2LMHeadModel

from discovery.gpt.settings import HEAD_WIDTH, GptTraining
from discovery.gpt.verse import KnownLines
from discovery.gpt.vocabulary import HEADER_TOKENS, Vocabulary
from discovery.neural.batches import by_length
from discovery.neural.checkpoints import LOAD_ERRORS, load_weights, publish
from discovery.neural.devices import IGNORED, best_device, padded, seeded
from discovery.neural.folders import damaged, trained_card

LINES_FILE = "lines.safetensors"
SCORING_BATCH = 16
# On a CPU, torch compiles a matrix product anew for each shape, and keeps only so many.
WIDTH_STEP = 8


@dataclass(frozen=True)
class Gpt:
    network: GPT2LMHeadModel
    vocabulary: Vocabulary
    known_lines: KnownLines

    @classmethod
    def untrained(
        cls, vocabulary: Vocabulary, known_lines: KnownLines, settings: GptTraining, dropout: float
    ) -> "Gpt":
        config = GPT2Config(
            vocab_size=vocabulary.size,
            n_positions=settings.context,
            n_embd=settings.width,
            n_layer=settings.layers,
            n_head=settings.width // HEAD_WIDTH,
            # One fused operation, where GPT-2's own approximation of it is eight.
            activation_function="gelu",
            resid_pdrop=dropout,
            embd_pdrop=dropout,
            attn_pdrop=0.0,
            bos_token_id=None,
            eos_token_id=vocabulary.end,
        )
        with seeded(settings.seed):
            return cls(GPT2LMHeadModel(config).to(best_device()), vocabulary, known_lines)

    @classmethod
    def load(cls, folder: Path) -> "Gpt":
        trained_card(folder, "generate")
        try:
            network = load_weights(GPT2LMHeadModel, folder).to(best_device())
            return cls(network, Vocabulary.load(folder), KnownLines(load_file(folder / LINES_FILE)["hashes"]))
        except LOAD_ERRORS as error:
            raise damaged(folder, error) from error

    def save(self, folder: Path) -> None:
        def save_lines(drafts: Path) -> None:
            save_file({"hashes": self.known_lines.hashes}, drafts / LINES_FILE)

        publish(folder, self.network.save_pretrained, self.vocabulary.save, save_lines)

    @property
    def context(self) -> int:
        return int(self.network.config.n_positions)

    def surprise(self, windows: Sequence[Sequence[int]]) -> torch.Tensor:
        """The summed negative log-likelihood of the windows' forms and text. Their labels are given."""
        device = self.network.device
        width = min(math.ceil((max(map(len, windows)) - 1) / WIDTH_STEP) * WIDTH_STEP, self.context)
        # Padding comes last, where causal attention never looks, so it needs no mask.
        inputs = padded([window[:-1] for window in windows], self.vocabulary.end, device, width)
        targets = padded([window[1:] for window in windows], IGNORED, device, width)
        for row, window in enumerate(windows):
            given = HEADER_TOKENS if self.vocabulary.is_continued(window) else HEADER_TOKENS - 1
            targets[row, : given - 1] = IGNORED
        logits = self.network(input_ids=inputs, use_cache=False).logits
        return torch.nn.functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), reduction="sum")

    def perplexity(self, texts: Sequence[str]) -> float:
        """For each character, with a text's end as one more. The model is told neither label nor form."""
        windows = [window for text in texts for window in self.vocabulary.windows(text, None, self.context)]
        self.network.eval()
        with torch.no_grad():
            batches = by_length([len(window) for window in windows], SCORING_BATCH)
            total = sum(self.surprise([windows[row] for row in batch]).item() for batch in batches)
        return math.exp(total / sum(len(text) + 1 for text in texts))
