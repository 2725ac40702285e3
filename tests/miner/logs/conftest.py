import polars as pl
import pytest

from miner.logs import ReadOptions, open_logs


@pytest.fixture
def write(tmp_path):
    """Writes text or bytes to a file of the given name, and gives its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read():
    """Reads logs, and gives the named fields of each click. The sources are then in `read.sources`."""

    def read(logs, fields="query title clicks", **options):
        read.sources = open_logs(logs, ReadOptions(**options))
        clicks = pl.concat(batch for source in read.sources for batch in source.batches())
        read.report = read.sources[0].report
        chosen = clicks.select(fields.split())
        return chosen.to_series().to_list() if chosen.width == 1 else chosen.rows()

    return read


@pytest.fixture
def small_blocks(monkeypatch):
    """Makes a file of a few rows span many chunks, blocks and batches."""
    monkeypatch.setattr("miner.logs.formats.text.CHUNK_BYTES", 301)
    monkeypatch.setattr("miner.logs.formats.text.BLOCK_BYTES", 200)
    monkeypatch.setattr("miner.logs.formats.frames.FIRST_ROWS", 3)
    monkeypatch.setattr("miner.logs.formats.frames.SLICE_ROWS", 7)
    monkeypatch.setattr("miner.logs.sources.BATCH_ROWS", 10)
