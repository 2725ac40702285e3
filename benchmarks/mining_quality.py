"""How right the miner is, through the `conceptmine` command and the shared scorers.

python benchmarks/mining_quality.py SHARED shipped    UCCM, ordinary traffic and awkward phrases, untrained
python benchmarks/mining_quality.py SHARED trained    UCCM after `train --labels`, and after `train` alone
python benchmarks/mining_quality.py SHARED published  200 published concepts of each real log, as judged
"""

import argparse
import hashlib
import json
import tempfile
from pathlib import Path

from benchmarks import measuring

JUDGEMENTS = Path(__file__).parent / "judgements" / "published-concepts.tsv"
JUDGED = 200


def run(*arguments: object) -> str:
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as output:
        measuring.run(*arguments, output=output.name)
        return output.read().strip()


def read(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write(path: Path, rows: list[dict]) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def fingerprint(concept: str) -> str:
    return hashlib.sha256(concept.encode()).hexdigest()[:12]


class Bench:
    def __init__(self, shared: Path, scratch: Path) -> None:
        self.shared, self.data, self.scratch = shared, shared / "data", scratch

    def command(self, store: str, *arguments: object) -> str:
        return run("-m", "conceptmine", "--store", self.scratch / f"{store}.db", *arguments)

    def mine(self, store: str, log: Path, *options: object) -> Path:
        found = self.scratch / f"{store}.jsonl"
        self.command(store, "mine", log, "--out", found, *options)
        return found

    def uccm(self, store: str, log: str = "raw-clicks") -> str:
        found = self.mine(store, self.data / f"uccm/dev.{log}.jsonl", "--min-score", 0)
        return run(self.shared / "tools/score_concepts.py", self.data / "uccm/dev.jsonl", found)

    def traffic(self, *names: str) -> str:
        """Each set is mined into a store of its own, and they are scored together."""
        folder, gold, found = self.data / "labelled", [], []
        for name in names:
            gold += read(folder / f"{name}.dev.jsonl")
            found += read(self.mine(name, folder / f"{name}.dev.clicks.jsonl"))
        files = write(self.scratch / "gold.jsonl", gold), write(self.scratch / "found.jsonl", found)
        return run(self.shared / "tools/score_filter.py", *files)

    def shipped(self) -> None:
        print("UCCM dev, as typed:", self.uccm("raw"))
        print("UCCM dev, split into words:", self.uccm("split", "clicks"))
        found = read(self.mine("raw", self.data / "uccm/dev.raw-clicks.jsonl"))
        print(f"Kept at the default threshold: {sum(bool(row['concept']) for row in found) / len(found):.3f}")
        for names in [("web-zh", "web-en"), ("web-zh",), ("web-en",), ("shop-en",)]:
            print(f"{' and '.join(names)}:", self.traffic(*names))

        cases = read(self.shared / "inputs/phrases.jsonl")
        clicks = [{"query": case["query"], "title": title} for case in cases for title in case["titles"]]
        found = read(self.mine("phrases", write(self.scratch / "log.jsonl", clicks)))
        concepts = {row["query"].lower(): row["concept"] for row in found}
        right = sum(concepts.get(case["query"].lower()) == case["concept"] for case in cases)
        print(f"Awkward phrases: {right} of {len(cases)}")

    def trained(self) -> None:
        self.command("labels", "train", "--labels", self.data / "uccm/train.jsonl")
        print("UCCM dev after train --labels:", self.uccm("labels"))
        print(self.command("labels", "evaluate", "--labels", self.data / "uccm/dev.jsonl"))
        self.mine("alone", self.data / "uccm/train.raw-clicks.jsonl")
        self.command("alone", "train")
        print("UCCM dev after train without labels:", self.uccm("alone"))

    def published(self) -> None:
        """The sample is the concepts with the lowest fingerprints. Those not yet judged are printed."""
        verdicts = dict(line.split("\t") for line in JUDGEMENTS.read_text("utf-8").splitlines())
        for log in ["shop-en.clicks.jsonl", "web-zh.clicks.jsonl", "web-en.queries.txt"]:
            exported = self.scratch / "concepts.jsonl"
            self.mine(log, self.data / "logs" / log)
            self.command(log, "concepts", "export", "--out", exported)
            published = [row["concept"] for row in read(exported) if row["status"] == "published"]
            sample = {fingerprint(each): each for each in sorted(published, key=fingerprint)[:JUDGED]}
            judged = [verdicts[key] for key in sample if key in verdicts]
            print(
                f"{log}: {len(published):,} published; {judged.count('fit')} of {len(judged)} judged are fit"
            )
            for key in sample.keys() - verdicts.keys():
                print(f"  {key}\t{sample[key]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("shared", type=Path, help="the folder that holds tools/ and data/")
    parser.add_argument("figure", choices=["shipped", "trained", "published"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        getattr(Bench(arguments.shared, Path(scratch)), arguments.figure)()


if __name__ == "__main__":
    main()
