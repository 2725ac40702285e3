import json
import random
from dataclasses import replace

import pytest

from conceptmine import ConceptMineError, generate
from conceptmine.generate import Decoding, GptTraining

pytestmark = pytest.mark.neural

TINY = GptTraining(steps=200, layers=1, width=64, context=32, learning_rate=0.005)
SHORT = replace(TINY, steps=60, batch_size=8)
CHARACTERS = {"water": "江河湖海波浪", "hills": "山峰岭石松云"}


def poems(count=100):
    """Couplets with lines of 3 or of 5 characters, all of the poem's topic."""
    chance = random.Random(0)
    rows = []
    for number in range(count):
        topic, length = chance.choice(list(CHARACTERS)), chance.choice([3, 5])
        first, second = ("".join(chance.choices(CHARACTERS[topic], k=length)) for _ in range(2))
        rows.append({"id": str(number), "text": f"{first}，{second}。", "topic": topic})
    return rows


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if not path.name.startswith(".")}


@pytest.fixture(scope="module")
def training(tmp_path_factory):
    folder, losses = tmp_path_factory.mktemp("gpt"), []
    rows = poems(600)
    unlabelled = [{"id": row["id"], "text": row["text"]} for row in rows]
    generate.train(
        unlabelled, labels=rows, model=folder, settings=TINY, on_step=lambda step: losses.append(step.losses)
    )
    return folder, [each["loss"] for each in losses]


@pytest.fixture
def model(training):
    return training[0]


def test_the_loss_falls_to_what_chance_leaves(training):
    folder, losses = training
    assert sum(losses[-10:]) < 0.6 * sum(losses[:10])
    # A topic, a form and 8 characters out of 6 on average, over 11 places: (4 * 6**8) ** (1 / 11) is 4.2.
    assert 3.8 < generate.perplexity(poems(800)[600:], model=folder) < 5


def test_samples_follow_the_prefix_the_label_and_the_form(model):
    samples = generate.sample("松", label="Hills", form="5x2", count=20, model=model)
    assert set(samples["form"]) == {"5x2"}
    assert samples["text"].str.contains(f"^松[{CHARACTERS['hills']}，]+。$").all()
    assert samples["text"].n_unique() > 15
    assert generate.sample(label="water", model=model)["text"].str.contains("^[江河湖海波浪，]+。$").all()


def test_a_seed_fixes_the_samples(model):
    first, again, other = (generate.sample(decoding=Decoding(seed=seed), model=model) for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_the_narrowest_sampling_is_greedy_and_beams_differ(model):
    def texts(decoding, count=1):
        return generate.sample(form="5x2", count=count, decoding=decoding, model=model)["text"].to_list()

    assert texts(Decoding("top-k", top_k=1)) == texts(Decoding(top_p=1e-6)) == texts(Decoding("greedy"))
    assert len(set(texts(Decoding("beam"), count=3))) == 3


def test_the_repetition_penalty_gives_more_different_characters(model):
    def variety(penalty):
        decoding = Decoding(repetition_penalty=penalty)
        samples = generate.sample(label="water", form="3x2", count=40, decoding=decoding, model=model)
        return sum(len(set(text)) for text in samples["text"])

    assert variety(3) > 1.1 * variety(1)


def test_the_length_penalty_steers_beam_search(model):
    def length(penalty):
        decoding = Decoding("beam", beams=30, length_penalty=penalty)
        return len(generate.sample(count=1, decoding=decoding, model=model)["text"][0])

    assert length(-5) < length(5)


def test_the_command_reports_samples_that_copy_a_line(cli, model):
    run = cli("generate", "sample", "--form", "5x2", "--count", 60, "--model", model, "--out", "-")
    samples = [json.loads(line) for line in run.out.splitlines()]
    corpus = " ".join(row["text"] for row in poems(600))
    copying = [sample for sample in samples if sample["copied_lines"]]
    assert 0 < len(copying) < 60
    assert all(line in corpus for sample in copying for line in sample["copied_lines"])
    assert f"Of 60 samples, {len(copying)} copied a line" in run.err


def test_a_resumed_run_equals_an_unbroken_one_whatever_the_order_of_rows(tmp_path, interrupt_at):
    generate.train(poems(), model=tmp_path / "unbroken", settings=SHORT)
    with pytest.raises(KeyboardInterrupt):
        generate.train(poems(), model=tmp_path / "broken", settings=SHORT, on_step=interrupt_at(25))
    assert len(generate.sample(model=tmp_path / "broken")) == 5
    assert generate.train(poems()[::-1], model=tmp_path / "broken", settings=SHORT).run.resumed_at == 25
    assert contents(tmp_path / "broken") == contents(tmp_path / "unbroken")


@pytest.mark.parametrize(
    ("rows", "settings", "message"),
    [(poems(90), SHORT, "on other data"), (poems(), replace(SHORT, seed=1), "with --seed 0")],
)
def test_another_run_never_replaces_a_model(tmp_path, interrupt_at, rows, settings, message):
    with pytest.raises(KeyboardInterrupt):
        generate.train(poems(), model=tmp_path, settings=SHORT, on_step=interrupt_at(2))
    before = contents(tmp_path)
    with pytest.raises(ConceptMineError, match=message):
        generate.train(rows, model=tmp_path, settings=settings)
    assert contents(tmp_path) == before


def test_two_runs_cannot_share_a_folder(tmp_path):
    def start_another(step):
        generate.train(poems(), model=tmp_path, settings=SHORT)

    with pytest.raises(ConceptMineError, match="Another run"):
        generate.train(poems(), model=tmp_path, settings=SHORT, on_step=start_another)


def test_training_opens_no_store_and_spares_a_folder_of_other_files(cli, write_lines, tmp_path):
    run = cli("generate", "train", write_lines("poems.jsonl", poems()), "--model", ".")
    assert "already holds other files" in run.err
    assert cli("generate", "train").code == 2
    assert cli("generate", "train", "poems.jsonl", "--steps", 2, "--width", 32).code == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["conceptmine-generate", "poems.jsonl"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--model", "nothing"], "conceptmine generate train CORPUS"),
        (["火"], "cannot read '火'"),
        (["江" * 40], "leaves no room"),
        (["江江江江", "--form", "3x2"], "does not fit"),
        (["--label", "fire"], "It has: "),
        (["--method", "greedy", "--top-k", "3"], "--top-k needs --method top-k"),
        (["--top-p", "nan"], "--top-p is above 0"),
    ],
)
def test_a_mistake_gets_its_remedy(cli, model, options, message):
    run = cli("generate", "sample", "--model", model, *options)
    assert (run.code, run.out) == (1, "")
    assert message in run.err
