"""The console's pages as HTML, without its script."""

import html
import re
from contextlib import contextmanager

import pytest
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st

from conceptmine import Library
from conceptmine.console import hierarchy, summaries
from conceptmine.console.marks import mark
from conceptmine.http.app import create_app
from conceptmine.http.learner import Learner
from conceptmine.settings import load_settings
from tagger.tags import ConceptTag, Entity

TOKENS = {"read_token": "r" * 20, "curator_token": "c" * 20}
PAGES = ["/", "/concepts", "/review", "/history", "/gaps", "/hierarchy", "/try"]


@contextmanager
def console(store, **tokens):
    with TestClient(create_app(load_settings(store=str(store), **tokens)), "http://127.0.0.1") as client:
        yield client


def words(response):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", response.text)).split())


def test_every_page_of_an_empty_store_says_what_to_do(tmp_path):
    with console(tmp_path / "empty.db") as client:
        for page in PAGES:
            response = client.get(page)
            assert response.status_code == 200
            assert re.search("conceptmine mine|review queue", words(response)), page


def test_the_pages_show_the_library(shop):
    with console(shop) as client:
        overview = words(client.get("/"))
        assert "Traffic 77 log rows in 9 days" in overview
        assert "Articles tagged 50% 1 of 2" in overview
        listed = words(client.get("/concepts?search=RED&sort=concept"))
        assert re.search("3 concepts.*leather red sofas.*red couches.*red sofas", listed)
        concept = words(client.get("/concepts/Red Sofa"))
        for part in (
            "Searched for by at least 3 users",
            "Your order 4711",
            "Red Sofas We Love",
            "Topic home",
        ):
            assert part in concept
        assert "Narrower leather red sofas" in concept
        assert re.search("red sofas 1 article.*leather red sofas", words(client.get("/hierarchy?topic=home")))
        assert "oak tables 0 articles" in words(client.get("/hierarchy?topic="))
        assert "wool rugs 5 5 5 0% 0 0" in words(client.get("/gaps"))
        assert ">red sofa</mark>" in client.get("/try?query=cheap red sofa").text
        tried = client.post("/try", data={"title": "Red sofas", "text": "<b>Red sofas</b>\r\nare in."}).text
        assert "&lt;b&gt;<mark" in tried


def test_a_large_hierarchy_comes_the_same_from_another_process(shop, monkeypatch):
    def places(service):
        found = hierarchy.work_out_hierarchy(service, Learner(str(shop)), service.library)
        return found.topics, found.places([each.id for each in service.library.list_concepts()])

    with console(shop) as client:
        topics, here = places(client.app.state.service)
        monkeypatch.setattr(hierarchy, "LARGE_LIBRARY", 0)
        monkeypatch.setattr(hierarchy, "read_taxonomy", None)
        assert "home" in topics
        assert places(client.app.state.service) == (topics, here)


def test_a_reader_sees_nothing_that_few_typed_and_cannot_decide(shop):
    with console(shop, **TOKENS) as client:
        client.post("/sign-in", data={"token": TOKENS["read_token"]})
        for page in [*PAGES, "/concepts/red sofas", "/suggestions?search=street", "/concepts?search=street"]:
            text = client.get(page).text
            assert not re.search("secret|best red|4711|maybe lamps", text), page
        for page in ("/review", "/history", "/concepts?status=candidate"):
            assert client.get(page).status_code == 403
        assert client.get("/concepts/my secret street").status_code == 404
        assert client.post("/decisions/block", data={"id": "red sofas"}).status_code == 403

        client.post("/sign-in", data={"token": TOKENS["curator_token"]})
        assert "Too few people typed this phrase" in client.get("/concepts/my secret street").text


def test_plain_forms_decide_and_undo_and_tags_follow(shop):
    with console(shop) as client, Library(shop) as library:
        page = client.post("/decisions/block", data={"id": ["red sofas", "wool rugs"], "back": "/gaps"})
        assert "Blocked “red sofas”, “wool rugs”" in words(page)
        assert f'/concepts/{library.get("wool rugs").id}">' not in page.text
        assert "No concept in use fits" in client.get("/try?query=red sofas").text
        assert "Undone: Blocked" in words(client.post("/decisions/1/undo", data={"back": "//elsewhere.test"}))
        client.post("/decisions/approve?only=oak tables", data={"id": "red sofas"})
        assert [each.concept for each in library.list_concepts(status=["approved", "blocked"])] == [
            "oak tables"
        ]


def test_bad_requests_get_a_page_that_names_the_cause(shop):
    with console(shop) as client:
        refusals = [
            (client.get("/concepts?sort=colour"), 422, "sort:"),
            (client.get("/concepts?page=99999999999999999999"), 422, "page:"),
            (client.get("/concepts/no such thing"), 404, "no such concept"),
            (client.get("/try", params={"query": "a" * 1001}), 422, "query:"),
            (client.post("/decisions/approve"), 409, "Select at least one"),
            (client.post("/decisions/7/undo"), 409, "no decision 7"),
            (
                client.post("/decisions/rename", data={"id": "red sofas", "name": " "}),
                409,
                "name is a phrase",
            ),
            (client.post("/decisions/merge", data={"id": "red sofas", "name": "zz"}), 409, "No concept is"),
        ]
    for response, status, cause in refusals:
        assert response.status_code == status
        assert "text/html" in response.headers["content-type"]
        assert cause in words(response)


@pytest.mark.parametrize(("quick_seconds", "passes"), [(0, 1), (60, 4)])
def test_only_a_quick_summary_is_worked_out_for_each_page(tmp_path, monkeypatch, quick_seconds, passes):
    monkeypatch.setattr(summaries, "QUICK_SECONDS", quick_seconds)
    counter = iter(range(1, 10))
    with summaries.Summary(str(tmp_path / "store.db"), lambda library: next(counter)) as summary:
        assert [summary.get().value for _ in range(3)][-1] == passes


def test_evidence_is_marked_in_any_form_and_script():
    tags = [ConceptTag("c1", "red sofas", 1, "near", "velvet"), ConceptTag("c2", "汽车", 1, "name", "汽车")]
    pieces = mark("😀 A RED Sofa by Ikea in velvet，省油的汽车", tags, [Entity("IKEA", 1, "text", 0, 0)])
    assert [(piece.text, piece.kind) for piece in pieces if piece.kind] == [
        ("RED Sofa", "evidence"),
        ("Ikea", "entity"),
        ("velvet", "evidence"),
        ("汽车", "evidence"),
    ]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.sampled_from(["red", "sofas", "汽车", " ", "\n", "-", "😀", "é", "<"])).map("".join))
def test_marking_keeps_the_text_whole(text):
    pieces = mark(text, [ConceptTag("c1", "red sofas", 1, "name", "汽车, red")], [])
    assert "".join(piece.text for piece in pieces) == text
