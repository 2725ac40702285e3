import json
import string
from dataclasses import replace
from itertools import product

import pytest

from conceptmine import ConceptMineError, import_taxonomy, triples
from conceptmine.triples import TripleTraining
from discovery.triples.form import Triple

pytestmark = pytest.mark.neural

CARS, KINDS = ["Civic", "Golf", "Dacia"], ["sedan", "coupe"]
PAIRS = [
    {"triples": [[car, predicate, kind]], "text": f"{car} {verb} {kind}."}
    for car, kind, (predicate, verb) in product(CARS, KINDS, [("type", "is a"), ("madeAs", "became a")])
]
UNPAIRED = {
    "texts": [{"text": pair["text"]} for pair in PAIRS[:8]],
    "triples": [{"triples": pair["triples"]} for pair in PAIRS[4:]],
}


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    """For a T5 of one layer that, like the real one, cannot spell `í` or `<`."""
    import torch
    from transformers import T5Config, T5ForConditionalGeneration, T5Tokenizer

    words = [*CARS, *KINDS, "extract", "describe", "type", "made", "as", "is", "a", "became"]
    pieces = [
        "<pad>",
        "</s>",
        "<unk>",
        "▁",
        *string.ascii_letters,
        *"0123456789.:",
        *(f"▁{w}" for w in words),
    ]
    pieces += [f"<extra_id_{number}>" for number in range(3)]
    tokenizer = T5Tokenizer(vocab=[(piece, -1.0) for piece in pieces], extra_ids=3)
    config = T5Config(
        vocab_size=len(tokenizer),
        d_model=64,
        d_kv=16,
        d_ff=64,
        num_layers=1,
        num_heads=4,
        decoder_start_token_id=0,
    )
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("base")
    T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return TripleTraining(str(folder), steps=150, batch_size=12, learning_rate=0.01)


@pytest.fixture(scope="module")
def training(tmp_path_factory, settings):
    folder, steps = tmp_path_factory.mktemp("t5"), []
    triples.train(PAIRS, model=folder, settings=settings, on_step=steps.append)
    return folder, steps


@pytest.fixture
def model(training):
    return training[0]


def test_one_model_learns_both_directions(training):
    model, steps = training
    for task in "extract", "describe":
        assert steps[-1].losses[task] < 0.1 * steps[0].losses[task]
    assert triples.extract(PAIRS, model=model)["triples"].to_list() == [pair["triples"] for pair in PAIRS]
    assert triples.describe(PAIRS, model=model)["text"].to_list() == [pair["text"] for pair in PAIRS]


def test_a_name_that_the_model_cannot_spell_is_kept(model):
    extracted = triples.extract([{"text": "Cívíc is a sedan."}], model=model)
    assert extracted["linear"].to_list() == ["<s> Cívíc <p> type <o> sedan"]
    described = triples.describe([{"triples": extracted["linear"][0]}], model=model)
    assert described["text"].to_list() == ["Cívíc is a sedan."]


def test_extract_counts_what_it_drops(cli, model, write_lines, monkeypatch):
    from discovery.triples.model import TripleModel

    output = "<s> Golf <p> type <o> coupe <s> Golf <p> type <s> Dacia <p> type <o> coupe"
    monkeypatch.setattr(TripleModel, "_decode", lambda *_: output)
    texts = write_lines("texts.jsonl", [{"id": "a", "text": "Golf is a coupe.\n\n高尔夫是轿车。"}])
    run = cli("triples", "extract", texts, "--model", model)
    row = json.loads(run.out)
    assert row["triples"] == [["Golf", "type", "coupe"]]
    assert (row["unparsed"], row["unsupported"], row["unread"]) == (1, 1, 1)
    assert "Dropped 1 output that did not parse, first in a." in run.err


def test_describe_reports_what_it_left_out(cli, model, write_lines):
    rows = [{"id": "new", "triples": [["Golf", "type", "wagon"]]}, PAIRS[0]]
    run = cli("triples", "describe", write_lines("triples.jsonl", rows), "--model", model)
    assert [json.loads(line)["left_out"] for line in run.out.splitlines()] == [rows[0]["triples"], []]
    assert "new: <s> Golf <p> type <o> wagon" in run.err


def test_extracted_membership_goes_through_the_hierarchy_and_back_to_text(cli, model):
    texts = [{"text": "Golf is a coupe."}, {"text": "Dacia is a coupe."}, {"text": "Civic became a coupe."}]
    assert import_taxonomy(triples.extract(texts, model=model)).edges == 2
    import_taxonomy([{"concept": "sedan", "entity": "Civic"}])
    cli("taxonomy", "export", "--out", "edges.csv")
    run = cli("triples", "describe", "edges.csv", "--concept", "Coupe", "--model", model)
    assert json.loads(run.out) == {
        "id": "coupe",
        "text": "Dacia is a coupe. Golf is a coupe.",
        "left_out": [],
    }


@pytest.mark.parametrize("name", ["text cycle", "triple cycle"])
def test_each_cycle_loss_reaches_the_weights(model, name):
    import torch

    from discovery.triples.model import TripleModel
    from discovery.triples.training import CycleLosses, TaskLoss

    loaded = TripleModel.start_from(str(model), dropout=0.0)
    cycle = CycleLosses(
        TaskLoss(loaded, KINDS), ["Golf is a coupe."], [[Triple("Civic", "type", "sedan")]], size=1, seed=0
    )
    with torch.autocast(loaded.network.device.type, torch.bfloat16):
        losses = cycle(0)
    losses[name].backward()
    matrices = [weight for key, weight in loaded.network.named_parameters() if "DenseReluDense" in key]
    assert len(matrices) == 4
    assert all(weight.grad.abs().sum() > 0 for weight in matrices)


def test_a_model_continues_on_unpaired_data_with_both_losses_in_each_step(model, tmp_path):
    steps = []
    settings = TripleTraining(str(model), cycle_steps=2)
    triples.train(**UNPAIRED, model=tmp_path, settings=settings, on_step=steps.append)
    assert [set(step.losses) for step in steps] == [{"text cycle", "triple cycle"}] * 2
    assert (tmp_path / "model.safetensors").read_bytes() != (model / "model.safetensors").read_bytes()
    assert triples.extract(PAIRS[1:2], model=tmp_path)["triples"].to_list() == [PAIRS[1]["triples"]]


@pytest.mark.parametrize("stop", [2, 5])
def test_a_run_resumed_in_either_stage_equals_an_unbroken_one(model, settings, tmp_path, interrupt_at, stop):
    short = replace(settings, base=str(model), steps=4, cycle_steps=3, learning_rate=0.001)
    triples.train(PAIRS, **UNPAIRED, model=tmp_path / "unbroken", settings=short)
    with pytest.raises(KeyboardInterrupt):
        triples.train(
            PAIRS, **UNPAIRED, model=tmp_path / "broken", settings=short, on_step=interrupt_at(stop)
        )
    assert triples.train(PAIRS, **UNPAIRED, model=tmp_path / "broken", settings=short).resumed_at == stop
    weights = [(tmp_path / name / "model.safetensors").read_bytes() for name in ("broken", "unbroken")]
    assert weights[0] == weights[1]


def test_text_in_a_script_that_the_model_lacks_is_refused(model, settings, tmp_path):
    pairs = [{"triples": [["思域", "类型", "轿车"]], "text": "思域是轿车。"}]
    with pytest.raises(ConceptMineError, match="can read none of the pairs"):
        triples.train(pairs, model=tmp_path, settings=settings)
    for command in triples.extract, triples.describe:
        with pytest.raises(ConceptMineError, match="vocabulary lacks that script"):
            command(pairs, model=model)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("extract pairs.jsonl", "conceptmine triples train PAIRS"),
        ("describe pairs.jsonl", "conceptmine triples train PAIRS"),
        ("train pairs.jsonl --texts pairs.jsonl", "both --texts and --triples"),
        ("train --texts pairs.jsonl --triples pairs.jsonl", "a model that has learned from pairs"),
        ("train bare.jsonl", "bare.jsonl line 1 needs a `text`"),
        ("train pairs.jsonl --base .", "Cannot load the model ."),
    ],
)
def test_a_mistake_gets_its_remedy(cli, write_lines, command, message):
    write_lines("pairs.jsonl", PAIRS)
    write_lines("bare.jsonl", UNPAIRED["triples"])
    run = cli("triples", *command.split())
    assert run.code == 1
    assert message in run.err
