import os
from importlib.util import find_spec

import pytest


@pytest.fixture(scope="package", autouse=True)
def _on_one_thread():
    """Tiny models only wait for a second thread."""
    if not find_spec("transformers") and not os.environ.get("CI"):
        pytest.skip("needs the neural extra")
    import torch

    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture
def interrupt_at(monkeypatch):
    """Makes an `on_step` that stops a run as Ctrl-C would, with a checkpoint at that step."""

    def make(done):
        def on_step(step):
            is_next = step.done == done - 1
            monkeypatch.setattr("discovery.neural.loop.CHECKPOINT_SECONDS", 0 if is_next else 60)
            if step.done == done:
                raise KeyboardInterrupt

        return on_step

    return make
