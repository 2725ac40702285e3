"""Where a model runs, and in what precision."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch

# The label that transformers' losses leave out.
IGNORED = -100


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def best_precision(device: torch.device, *, allow_float16: bool) -> torch.dtype:
    """The fastest type to multiply matrices in. In training, the weights stay in float32."""
    if device.type == "cuda":
        if torch.cuda.is_bf16_supported(including_emulation=False):
            return torch.bfloat16
        return torch.float16 if allow_float16 else torch.float32
    # Without instructions for it, bfloat16 is slower than float32. Older torch cannot tell.
    capabilities: dict[str, object] = getattr(torch.cpu, "get_capabilities", dict)()
    return torch.bfloat16 if capabilities.get("avx512_bf16") else torch.float32


@contextmanager
def seeded(*seed: int) -> Iterator[None]:
    """Random numbers that follow from `seed`. The caller's own go on afterwards as if nothing had drawn."""
    with torch.random.fork_rng(devices=range(torch.cuda.device_count())):
        torch.manual_seed(int(np.random.SeedSequence(seed).generate_state(1)[0]))
        yield


def padded(rows: Sequence[Sequence[int]], filler: int, device: torch.device, width: int = 0) -> torch.Tensor:
    width = max(width, *map(len, rows))
    return torch.tensor([[*row, *[filler] * (width - len(row))] for row in rows], device=device)
