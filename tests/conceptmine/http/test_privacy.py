"""Nothing that fewer than 3 users typed, and no unpublished concept, reaches a read token."""

import re

from conceptmine import tag

HIDDEN = ["zebra", "maybe", "gnu", "walnut"]


def test_no_route_shows_a_reader_what_is_private(start_as, searched, library, location):
    searched({"kids robes": 3, "zebra kids robes": 2, "maybe kids robes": 5, "gnu kids robes": 4})
    # Two users' own wording leads to the public concept.
    searched({"walnut bathrobes": 2})
    library.merge("walnut bathrobes", "kids robes")
    articles = [{"id": str(n), "title": f"Hooded Kids Robes {n}"} for n in range(3)]
    tag(articles, store=location)
    library.block("gnu kids robes")
    secret_ids = [library.get(f"{word} kids robes").id for word in HIDDEN[:3]]
    client = start_as("read")

    replies = []
    for path, operations in client.get("/openapi.json").json()["paths"].items():
        for name in ["kids robes", *secret_ids] if "get" in operations else []:
            url = path.replace("{concept}", name).replace("{topic}", name)
            replies.append(client.get(url, params={"query": "kids robes"}))
    replies += [
        client.post("/v1/rewrite", json={"query": "kids robes"}),
        client.post("/v1/tag", json={"articles": articles}),
        client.post("/v1/recommend", json={"history": [{"id": "0"}]}),
        client.post("/v1/related", json={"article": {"id": "0"}}),
    ]
    shown = " ".join(reply.text for reply in replies)
    assert "kids robes" in shown
    assert not re.findall("|".join(HIDDEN + secret_ids), shown)

    guesses = [f"{word} kids robes" for word in HIDDEN[:3]]
    meanings = client.post("/v1/understand", json={"queries": guesses}).text
    assert not re.findall("|".join(secret_ids), meanings)


def test_a_reader_cannot_tell_an_unpublished_concept_from_none(start_as, searched, library):
    searched({"kids robes": 3, "zebra robes": 2, "walnut bathrobes": 2})
    library.merge("walnut bathrobes", "kids robes")
    client = start_as("read")
    typed, never = (client.get(f"/v1/concepts/{name}") for name in ("zebra robes", "okapi robes"))
    assert (typed.status_code, typed.text) == (404, never.text)
    totals = [
        client.get("/v1/concepts", params={"search": word}).json()["total"] for word in ("zeb", "waln", "kid")
    ]
    assert totals == [0, 0, 1]
    assert client.get("/v1/concepts?status=published&status=candidate").status_code == 403


def test_a_curator_sees_candidates(start_as, searched):
    searched({"zebra robes": 2})
    client = start_as("curator")
    assert client.get("/v1/concepts?status=candidate").json()["concepts"][0]["concept"] == "zebra robes"
    assert client.get("/v1/concepts/zebra robes/evidence").json()["private_queries"] == 1


def test_metrics_hold_no_users_text(start):
    client = start()
    for path in ("/v1/concepts/zebra robes", "/v1/understand?query=zebra", "/zebra"):
        client.get(path)
    metrics = client.get("/metrics").text
    assert 'conceptmine_http_requests_total{route="/v1/concepts/{concept}",status="404"} 1.0' in metrics
    assert "zebra" not in metrics
