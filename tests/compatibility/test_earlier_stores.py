"""Every release must go on reading the stores beside this file, which `tools/sample_store.py` wrote."""

import json
import tarfile
from pathlib import Path

import pytest

import conceptmine
from conceptmine import Library, keyphrases
from conceptmine.storage import FORMAT_VERSION
from tools.sample_store import FOLDER, STORE, UNFILED, read


@pytest.fixture(params=sorted(FOLDER.glob("format-*.json")), ids=lambda path: path.stem)
def expected(request, tmp_path, monkeypatch):
    """Unpacks a store and its inputs into the working folder, and gives what was recorded of it."""
    with tarfile.open(request.param.with_suffix(".tar.xz")) as archive:
        for name in archive.getnames():
            (tmp_path / name).write_bytes(archive.extractfile(name).read())
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CONCEPTMINE_STORE", STORE)
    return json.loads(request.param.read_text("utf-8"))


def as_recorded(found, recorded):
    """A later release may add fields."""
    if isinstance(recorded, dict):
        return {name: as_recorded(found[name], value) for name, value in recorded.items()}
    if isinstance(recorded, list) and len(found) == len(recorded):
        return list(map(as_recorded, found, recorded))
    return found


def test_there_is_a_store_of_the_current_format():
    assert (FOLDER / f"format-{FORMAT_VERSION}.tar.xz").exists(), "Run `python -m tools.sample_store`."


def test_all_reads_as_it_was_written(expected):
    assert all(expected.values())
    assert as_recorded(read(Path(STORE)), expected) == expected
    assert keyphrases.extract([UNFILED]).rows["keyphrases"].list.len().item() > 0
    assert (keyphrases.forget(answers=True), keyphrases.forget(filters=True)) == (3, 1)


def test_the_same_log_counts_nothing_and_a_grown_one_only_its_new_rows(expected):
    summary = conceptmine.mine("clicks.jsonl", articles="articles.jsonl").summary
    assert (summary.rows_new, summary.rows_seen_before > 3000) == (0, True)
    with Library() as library:
        counts = {each.id: (each.clicks, each.audience) for each in library.list_concepts(status="all")}
        assert counts == {each["id"]: (each["clicks"], each["audience"]) for each in expected["concepts"]}

        log = Path("clicks.jsonl").read_text("utf-8")
        click = next(row for row in map(json.loads, log.splitlines()) if row["query"] == "robot vacuums")
        added = [json.dumps(click | {"user_id": user, "clicks": 1}) for user in (click["user_id"], "new")]
        Path("clicks.jsonl").write_text(log + "\n".join(added) + "\n", "utf-8")
        assert conceptmine.mine("clicks.jsonl").summary.rows_new == 2
        grown = library.get("robot vacuums")
        clicks, audience = counts[grown.id]
        assert (grown.clicks, grown.audience) == (clicks + 2, audience + 1)


def test_it_tags_with_its_concepts_entities_and_topics(expected):
    titles = ["Robot Vacuums for Pet Hair", "Christmas Movies", "Keter Manor: Tool Sheds That Last"]
    tags = conceptmine.tag([*({"id": title, "title": title} for title in titles), UNFILED]).tags
    vacuums, films, sheds, _ = ([tag["concept"] for tag in found] for found in tags["concepts"])
    assert "robot vacuums" in vacuums and "christmas movies" not in films and "tool sheds" in sheds
    assert tags["topic"][-1] == "cars"


def test_decisions_outlast_the_trained_model_and_can_be_undone(expected):
    conceptmine.rollback()
    with Library() as library:
        names = ["robot vacuums", "garden sheds", "christmas movies", "horror movies", "ski resorts"]
        statuses = [library.get(name).status for name in names]
        assert statuses == ["approved", "approved", "blocked", "blocked", "published"]
        assert library.get("family suvs").concept == "Big family cars"
        assert library.get("animated movies for kids").id == library.get("animated movies").id

        merge = next(each for each in library.decisions() if each.action == "merge")
        library.undo(merge.number)
        assert library.get("animated movies for kids").id != library.get("animated movies").id
