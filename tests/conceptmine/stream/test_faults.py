import json
from importlib.resources import files

from tools.faults import run_with_faults


def test_workers_that_suffer_every_fault_end_with_the_concepts_and_counts_of_mine(kafka, elasticsearch):
    lines = files("conceptmine").joinpath("sample/clicks.jsonl").read_text("utf-8").splitlines()
    clicks = [click for click in map(json.loads, lines) if click["query"].strip()]
    outcome = run_with_faults(kafka, elasticsearch, clicks, seed=0)
    assert len(outcome.mined["concepts"]) > 50
    assert outcome.streamed == outcome.mined
    assert outcome.dead_letters == outcome.bad_messages
