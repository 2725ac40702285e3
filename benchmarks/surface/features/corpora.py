"""What is discovered in a corpus, and the neural models."""

from functools import partial

import conceptmine
from benchmarks.surface.cases import Feature, Job, Reference, Shape
from benchmarks.surface.features.terms import CUT, ENGLISH, ONE, READ_PAGE, SEVERAL
from benchmarks.surface.references import STEPS

CORPUS = Shape("articles", "articles", 200)
# Word vectors read a small corpus 25 times over.
SMALL_CORPUS = Shape("articles", "articles", 40)
PAIRS = Shape("pairs", "pairs", 10)
VECTORS = "discover vectors"
GPT = f"generate train {{articles}} --steps {STEPS} --model model"
T5 = f"triples train {{input}} --steps {STEPS} --model model"

Discovery = partial(Feature, floor=CUT, input=CORPUS, sizes=SEVERAL)
T5_PASS = Reference("one bare pass", "t5_passes")
Neural = partial(Feature, neural=True, sizes=("usual",))


def train_gpt(job: Job) -> object:
    settings = conceptmine.generate.GptTraining(steps=STEPS)
    return conceptmine.generate.train(job.input, model=f"{job.folder}/model", settings=settings)


def train_t5(job: Job) -> object:
    settings = conceptmine.triples.TripleTraining(steps=STEPS)
    return conceptmine.triples.train(job.input, model=f"{job.folder}/model", settings=settings)


FEATURES = [
    Discovery(
        "discover words",
        headline=True,
        peer=Reference("JioNLP", "jionlp_words", "jionlp", ("zh",)),
        cli="discover words {input} --out found.jsonl",
        python=lambda job: conceptmine.discover.words(job.input, store=job.store),
    ),
    Discovery(
        "discover vectors",
        input=SMALL_CORPUS,
        peer=Reference("plain gensim", "gensim_vectors", "gensim"),
        writes=True,
        cli="discover vectors {input}",
        python=lambda job: conceptmine.discover.vectors(job.input, store=job.store),
    ),
    Feature(
        "discover related",
        READ_PAGE,
        library="usual",
        before=VECTORS,
        cli="discover related {concept}",
        python=lambda job: conceptmine.discover.related(job.concept, store=job.store),
        sizes=ONE,
    ),
    Feature(
        "discover path",
        READ_PAGE,
        library="usual",
        before=VECTORS,
        cli="discover path {concept} {other_concept}",
        python=lambda job: conceptmine.discover.path(job.concept, job.other_concept, store=job.store),
        sizes=ONE,
    ),
    Discovery(
        "discover themes",
        input=SMALL_CORPUS,
        cli="discover themes {input}",
        python=lambda job: conceptmine.discover.themes(job.input, store=job.store),
        languages=ENGLISH,
    ),
    Discovery(
        "discover topics",
        peer=Reference("tomotopy", "tomotopy_topics", "tomotopy"),
        cli="discover topics {input} --topics 10",
        python=lambda job: conceptmine.discover.topics(job.input, count=10, store=job.store),
    ),
    Neural(
        "generate train",
        Reference("bare steps", "gpt_steps"),
        input=CORPUS,
        cli=f"generate train {{input}} --steps {STEPS}",
        python=train_gpt,
        sizes=SEVERAL,
    ),
    Neural(
        "generate sample",
        Reference("loading the weights", "load_weights"),
        before=GPT,
        cli="generate sample --max-tokens 50 --model {prepared}/model",
        python=lambda job: conceptmine.generate.sample(max_tokens=50, model=f"{job.prepared}/model"),
        sizes=ONE,
    ),
    Neural("triples train", T5_PASS, input=PAIRS, cli=T5, python=train_t5, languages=ENGLISH),
    Neural(
        "triples extract",
        T5_PASS,
        input=PAIRS,
        before=T5,
        cli="triples extract {input} --model {prepared}/model",
        python=lambda job: conceptmine.triples.extract(job.input, model=f"{job.prepared}/model"),
        sizes=("one", "usual"),
        languages=ENGLISH,
    ),
    Neural(
        "triples describe",
        T5_PASS,
        input=PAIRS,
        before=T5,
        cli="triples describe {input} --model {prepared}/model",
        python=lambda job: conceptmine.triples.describe(job.input, model=f"{job.prepared}/model"),
        sizes=("one", "usual"),
        languages=ENGLISH,
    ),
]
