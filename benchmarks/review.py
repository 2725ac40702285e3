"""How much 100 decisions help, and whether content gaps find what was taken out of a shop.

python benchmarks/review.py SHARED [decisions] [gaps]
"""

import random
import shutil
import sys
import tempfile
import zlib
from pathlib import Path

import polars as pl

from conceptmine import ConceptMineError, Library, ReviewItem, mine
from conceptmine.tagging import tag
from conceptmine.verdict_labels import verdict_labels
from miner.evaluation import accuracy
from miner.text import query_key
from miner.training import LABELS, train
from streaming.concepts import CONCEPTS
from streaming.identity import concept_ids
from streaming.learning import read_traffic
from streaming.models import current_model
from streaming.publishing import SERVED
from streaming.queries import QUERIES
from streaming.store import read_all

DECISIONS = 100
# The shipped model was trained on none of these.
LABELLED = {
    "web and shop": [f"labelled/{name}.dev.jsonl" for name in ("web-en", "web-zh", "shop-en")],
    "UCCM": ["uccm/dev.jsonl"],
}
REMOVED, TOP = 50, 100
# The shop log has no traffic figures, so its concepts with this many rows count as much searched for.
MANY_SEARCHES = 5
MOST_ABANDONED = 0.7


def simulate_decisions(shared: Path, folder: Path) -> None:
    """A curator who knows the labels reviews one half. The other scores a model trained on that."""
    for name, paths in LABELLED.items():
        labels = pl.concat(pl.read_ndjson(shared / "data" / path, schema=LABELS) for path in paths)
        labels = labels.with_columns(key=query_key(pl.col("query"))).unique("key", maintain_order=True)
        # Training holds labels out by the last digit of the same checksum.
        is_seen = pl.Series([zlib.crc32(key.encode()) // 10 % 2 == 0 for key in labels["key"]])
        seen, unseen = labels.filter(is_seen), labels.filter(~is_seen)
        # Three users for each query, so that only the miner's score decides what is published.
        clicks = seen.select("query", title="titles").explode("title", empty_as_null=True)
        start = folder / f"{name}.db"
        mine(clicks.join(pl.DataFrame({"user_id": ["a", "b", "c"]}), how="cross"), store=start)
        with Library(start) as library:
            model, traffic = current_model(library.store)[1], read_traffic(library.store).queries
            queue = library.review(limit=len(seen))
            print(f"{name}: {len(seen)} queries mined, {len(queue)} concepts to review, {len(unseen)} unseen")
            print(f"  no review: {served_quality(library, seen)}; unseen right {accuracy(model, unseen):.3f}")
        for order, items in (("queue", queue), ("random", random.Random(0).sample(queue, len(queue)))):
            shutil.copy(start, store := folder / f"{name} {order}.db")
            with Library(store) as library:
                corrections = review(library, items[:DECISIONS], seen)
                quality, verdicts = served_quality(library, seen), verdict_labels(library.store)
            trained = train(model, traffic, verdicts)
            print(
                f"  {order} order, {corrections} corrections: {quality}; unseen right "
                f"{accuracy(trained.model, unseen):.3f}, model {'taken' if trained.accepted else 'refused'}"
            )


def review(library: Library, items: list[ReviewItem], labels: pl.DataFrame) -> int:
    """Returns how many of the decisions changed what is served."""
    rows = pl.DataFrame(
        [(item.id, item.status in SERVED, item.queries[0]) for item in items],
        ["id", "is_served", "query"],
        orient="row",
    ).join(labels.select("key", "concept"), left_on=query_key(pl.col("query")), right_on="key")
    wrong, right = rows.filter(pl.col("concept").is_null()), rows.drop_nulls("concept")
    library.block(*wrong["id"])
    library.approve(*right["id"])
    is_misnamed = right["id"] != concept_ids(right["concept"])
    for id_, name in right.filter(is_misnamed).select("id", "concept").iter_rows():
        try:
            library.rename(id_, name)
        except ConceptMineError:
            library.merge(id_, name)
    return wrong["is_served"].sum() + (is_misnamed | ~right["is_served"]).sum()


def served_quality(library: Library, labels: pl.DataFrame) -> str:
    concepts = read_all(library.store, CONCEPTS)
    served = concepts.filter(pl.col("status").is_in(SERVED))
    served = served.select(concept_id=pl.concat_list("key", "merged"), served="concept").explode("concept_id")
    queries = read_all(library.store, QUERIES).select("key", "concept_id").join(served, on="concept_id")
    rows = labels.join(queries, on="key", how="left")
    given, wanted = concept_ids(rows["served"]), concept_ids(rows["concept"])
    right = (given == wanted).sum()
    return (
        f"precision {right / given.count():.3f}, recall {right / wanted.count():.3f}, "
        f"queries right {given.eq_missing(wanted).mean():.3f}"
    )


def find_removed(shared: Path, folder: Path) -> None:
    """Take the products and clicks of some concepts out of the shop, keep their searches, and list gaps."""
    log = pl.read_ndjson(shared / "data/logs/shop-en.clicks.jsonl").with_columns(clicks=1)
    found = mine(log, store=folder / "whole.db").findings.drop_nulls("concept")
    found = found.select(key=query_key(pl.col("query")), id=concept_ids(found["concept"]))
    log = log.with_columns(key=query_key(pl.col("query"))).join(
        found, on="key", how="left", maintain_order="left"
    )
    with Library(folder / "whole.db") as library:
        common = sorted(each.id for each in library.list_concepts() if each.searches >= MANY_SEARCHES)
    chance = random.Random(0)
    removed = set(chance.sample(common, REMOVED))
    gone = log.filter(pl.col("id").is_in(removed))["doc_id"].implode()
    products = pl.read_ndjson(shared / "data/articles/shop-en.jsonl").filter(~pl.col("id").is_in(gone))
    # Every click on a product that is gone becomes a search without a click, whatever its query.
    is_lost = pl.col("doc_id").is_in(gone)
    rates = {key: chance.uniform(0, MOST_ABANDONED) for key in log["key"].unique(maintain_order=True)}
    is_abandoned = pl.Series([chance.random() < rates[key] for key in log["key"]])
    trials = {
        "as the log is": is_lost,
        f"with up to {MOST_ABANDONED:.0%} of each query's other clicks dropped": is_lost | is_abandoned,
    }
    for number, (name, is_unclicked) in enumerate(trials.items()):
        store = folder / f"shop {number}.db"
        mine(
            log.select(
                "query",
                pl.when(~is_unclicked).then(pl.col("title", "doc_id")),
                clicks=(~is_unclicked).cast(int),
            ),
            store=store,
        )
        tag(products, store=store)
        with Library(store) as library:
            gaps = [gap.id for gap in library.gaps(limit=len(log)).gaps]
        in_top, in_all = (len(removed.intersection(part)) for part in (gaps[:TOP], gaps))
        print(f"{name}: {in_top} of {REMOVED} in the top {TOP}, {in_all} in all {len(gaps)} gaps")


EXPERIMENTS = {"decisions": simulate_decisions, "gaps": find_removed}

if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for experiment in sys.argv[2:] or EXPERIMENTS:
        with tempfile.TemporaryDirectory() as scratch:
            EXPERIMENTS[experiment](Path(sys.argv[1]), Path(scratch))
