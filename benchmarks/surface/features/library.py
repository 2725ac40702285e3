"""Reading and curating the library. Most of these run on libraries of three sizes."""

from functools import partial

import conceptmine
from benchmarks.surface.cases import Feature, Reference, Shape
from benchmarks.surface.features.calls import gets, in_library
from benchmarks.surface.features.terms import BOTH, CUT, ENGLISH, ONE, READ_PAGE, READ_STORE, SEVERAL

PAGE = 50
CONCEPTS = Shape("concepts", "concepts", 500)
READ_CONCEPTS = Reference("bare read of concepts", "read_concepts")

OnLibrary = partial(Feature, library="growing", languages=ENGLISH)

FEATURES = [
    OnLibrary(
        "concepts list",
        READ_PAGE,
        cli=f"concepts list --limit {PAGE}",
        python=in_library(lambda library, job: library.list_concepts(limit=PAGE)),
        http=gets(f"/v1/concepts?limit={PAGE}"),
        stores=BOTH,
    ),
    OnLibrary(
        "concepts list, search",
        READ_PAGE,
        python=in_library(lambda library, job: library.list_concepts(search=job.concept, limit=PAGE)),
        http=gets("/v1/concepts?search={concept}"),
        stores=BOTH,
    ),
    OnLibrary(
        "concepts list, trending",
        READ_CONCEPTS,
        cli="concepts list --trending",
        python=in_library(lambda library, job: library.trending()),
        http=gets("/v1/trending"),
    ),
    OnLibrary(
        "concepts show",
        READ_PAGE,
        cli="concepts show {concept}",
        python=in_library(lambda library, job: library.show(job.concept)),
        http=gets("/v1/concepts/{concept}/evidence"),
        stores=BOTH,
        languages=("en", "zh"),
    ),
    OnLibrary(
        "concepts approve",
        READ_PAGE,
        writes=True,
        cli="concepts approve {concept}",
        python=in_library(lambda library, job: library.approve(job.concept)),
        http=lambda job: [("/v1/decisions/approve", {"concepts": [job.concept]})],
    ),
    OnLibrary(
        "concepts merge",
        READ_PAGE,
        writes=True,
        python=in_library(lambda library, job: library.merge(job.other_concept, job.concept)),
    ),
    OnLibrary(
        "concepts review",
        READ_CONCEPTS,
        cli="concepts review",
        python=in_library(lambda library, job: library.review()),
        http=gets("/review"),
    ),
    OnLibrary(
        "concepts gaps",
        READ_CONCEPTS,
        cli="concepts gaps",
        python=in_library(lambda library, job: library.gaps()),
        http=gets("/gaps"),
    ),
    OnLibrary(
        "concepts export",
        READ_CONCEPTS,
        cli="concepts export --out found.jsonl",
        python=in_library(lambda library, job: library.export()),
        stores=BOTH,
    ),
    OnLibrary(
        "concepts export, synonyms",
        READ_CONCEPTS,
        python=lambda job: conceptmine.export_for_search(
            "synonyms", f"{job.folder}/found.txt", store=job.store
        ),
    ),
    Feature(
        "concepts import",
        CUT,
        input=CONCEPTS,
        writes=True,
        cli="concepts import {input}",
        python=in_library(lambda library, job: library.import_concepts(job.input)),
    ),
    OnLibrary(
        "dictionary add",
        READ_STORE,
        writes=True,
        cli="dictionary add 省油王",
        python=in_library(lambda library, job: library.add_to_dictionary("省油王")),
        languages=("zh",),
    ),
    OnLibrary(
        "taxonomy show",
        READ_CONCEPTS,
        cli="taxonomy show",
        python=lambda job: conceptmine.taxonomy_tree(store=job.store),
        http=gets("/v1/hierarchy"),
    ),
    OnLibrary(
        "taxonomy export",
        READ_CONCEPTS,
        cli="taxonomy export --out found.jsonl",
        python=lambda job: conceptmine.export_taxonomy(store=job.store),
    ),
    Feature(
        "taxonomy import",
        CUT,
        input=CONCEPTS,
        writes=True,
        cli="taxonomy import {input}",
        python=lambda job: conceptmine.import_taxonomy(job.input, store=job.store),
        languages=ENGLISH,
    ),
    OnLibrary(
        "console, 4 pages",
        READ_PAGE,
        http=gets("/", "/concepts", "/hierarchy", "/try?query={concept}"),
        stores=BOTH,
    ),
    OnLibrary(
        "store copy",
        READ_STORE,
        python=lambda job: conceptmine.copy_store(job.store, f"{job.folder}/copy.db"),
        sizes=SEVERAL,
        stores=BOTH,
    ),
    OnLibrary("doctor", READ_PAGE, cli="doctor", sizes=ONE, stores=BOTH),
]
