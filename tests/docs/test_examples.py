"""Every example of the manual is checked, and each that can be run is run, page by page and in order."""

from contextlib import contextmanager
from pathlib import Path

import pytest

from tools.manual.checking import check
from tools.manual.pages import BROKER, PAGES, SEARCH_SERVER, Example, examples
from tools.servers.server import free_port

EXAMPLES = {page.name: found for page in PAGES if (found := list(examples(page)))}
ON_SERVERS = [name for name, found in EXAMPLES.items() if any(each.needs_servers for each in found)]
# A reader comes to these with nothing but the sample. The other pages assume the README's store.
GUIDES = {"README.md", "curating.md", "integrating.md", "analysing.md"}


@contextmanager
def at(example):
    try:
        yield
    except BaseException as error:
        error.add_note(f"In the example at {example.place}")
        raise


def follow(reader, page):
    if page in GUIDES:
        Path("conceptmine.db").unlink()
    for example in EXAMPLES[page]:
        if example.can_run:
            with at(example):
                reader.follow(example)


@pytest.mark.parametrize("page", EXAMPLES)
def test_examples_name_real_commands_options_and_files(page, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for example in EXAMPLES[page]:
        with at(example):
            check(example)


@pytest.mark.parametrize("page", [page for page in EXAMPLES if page not in ON_SERVERS])
def test_examples_run(reader, page):
    follow(reader, page)


@pytest.mark.servers
@pytest.mark.parametrize("page", ON_SERVERS)
def test_examples_run_on_servers(reader, page, request):
    if any(BROKER in example.text for example in EXAMPLES[page]):
        reader.addresses = {BROKER: request.getfixturevalue("kafka").address, "9464": str(free_port())}
    else:
        server = reader.search_server = request.getfixturevalue("elasticsearch")
        name, url = reader.running.enter_context(server.scratch_name())
        reader.addresses = {f"{SEARCH_SERVER}/": f"{url}-", SEARCH_SERVER: server.address}
        reader.addresses['index="'] = f'index="{name}-'
    follow(reader, page)


@pytest.mark.parametrize(
    ("language", "text", "fault"),
    [
        ("sh", "conceptmine mine clicks.jsonl --limit 3", "--limit"),
        ("sh", "conceptmine concepts lists", "no command"),
        ("sh", "make demo && conceptmine tag a.jsonl \\\n  --top 3", "--top"),
        ("sh", "docker compose run --rm cli store copy --all a.db", "--all"),
        ("console", "$ echo a |\n  conceptmine keyphrases extract - --method best\nresult", "best"),
        ("sh", "kubectl apply --kustomize k8s/overlays/nonesuch", "no k8s"),
        ("sh", "rsync a b", "rsync"),
        ("python", "from conceptmine import triples\ntriples.extract('a.txt', top=3)", "top"),
        ("ruby", "puts 1", "ruby"),
    ],
)
def test_a_wrong_example_is_caught(language, text, fault):
    with pytest.raises(Exception, match=fault):
        check(Example("here", language, None, text, is_excused=False))
