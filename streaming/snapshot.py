"""The snapshot of a store's library that articles are tagged with. What was learned is kept in the store."""

import hashlib
from dataclasses import dataclass

import msgspec

from miner.errors import ConceptMineError
from streaming.examples import read_clicked, read_sample
from streaming.revisions import revision_of
from streaming.sentence_vectors import CachedEncoder, model_for
from streaming.served import load_served, load_sources
from streaming.state import read_state, update_state
from streaming.store import Store
from streaming.stored_models import StoredModel
from streaming.topics import load_topic_classifier, topic_classifier_version
from tagger.allocation import without_cycle_collection
from tagger.examples import Material, title_key
from tagger.learning import learn
from tagger.snapshot import Snapshot, TagModel
from tagger.tagging import THRESHOLD, Tagger

# Raise it with any change to how a model is learned or stored, so that stores learn theirs again.
METHOD = 4


@dataclass(frozen=True)
class Learned:
    digest: str
    """Of all that it was learned from."""
    model: TagModel


_LEARNED = StoredModel(f"tag model {METHOD}", Learned)
_LEARNED_AT = f"tag model {METHOD} revision"


@without_cycle_collection()
def load_snapshot(store: Store) -> Snapshot:
    """The library as it is now. It is learned again only if something that affects tags has changed."""
    revision, topics_version = _revision(store), topic_classifier_version(store)
    learned_at, _, digest = read_state(store, _LEARNED_AT, "")[0].rpartition(" ")
    learned = _stored(store, digest) if learned_at == revision else None
    learned = learned or _learn(store, digest, revision)
    return Snapshot(
        version=f"{learned.digest}-{topics_version}",
        revision=revision,
        model=learned.model,
        topics=load_topic_classifier(store),
        topics_version=topics_version,
    )


def stored_snapshot(store: Store) -> Snapshot:
    """The one that any process learned last. It may be behind the library, but is quick to load."""
    topics_version = topic_classifier_version(store)
    revision, _, digest = read_state(store, _LEARNED_AT, "")[0].rpartition(" ")
    if not (learned := _LEARNED.load(store)):
        return load_snapshot(store)
    version, revision = f"{learned.digest}-{topics_version}", revision if digest == learned.digest else ""
    return Snapshot(version, revision, learned.model, load_topic_classifier(store), topics_version)


def is_current(store: Store, snapshot: Snapshot) -> bool:
    """A cheap test. If it fails, load again: the new snapshot may still have the same `version`."""
    return (_revision(store), topic_classifier_version(store)) == (snapshot.revision, snapshot.topics_version)


def make_tagger(store: Store, *, min_score: float | None = None, semantic: bool = False) -> Tagger:
    """A tagger with the current snapshot. A semantic one keeps its vectors in the store while it is used."""
    if min_score is not None and not 0 <= min_score <= 1:
        raise ConceptMineError(f"The least score must be from 0 to 1, not {min_score}.")
    snapshot = load_snapshot(store)
    encoder = CachedEncoder(store, model_for(snapshot.model.names)) if semantic else None
    return Tagger(snapshot, min_score=THRESHOLD if min_score is None else min_score, encoder=encoder)


def _revision(store: Store) -> str:
    return f"{revision_of(store, 'library')} {revision_of(store, 'examples')}"


def _stored(store: Store, digest: str) -> Learned | None:
    learned = _LEARNED.load(store)
    return learned if learned and learned.digest == digest else None


def _learn(store: Store, earlier_digest: str, revision: str) -> Learned:
    served, sources, sample = load_served(store), load_sources(store), read_sample(store)
    clicked = read_clicked(store, served.wanted_documents + served.wanted_titles)
    content = [METHOD, sources.digest, sample, clicked]
    digest = hashlib.blake2b(msgspec.msgpack.encode(content), digest_size=8).hexdigest()
    # A model that is out of date is not loaded, as it would take memory while the next is learned.
    learned = _stored(store, digest) if digest == earlier_digest else None
    if not learned:
        # An article may have been seen before anybody clicked it.
        seen = {key: example for example in sample for key in (title_key(example.title), example.id)}
        learned = Learned(digest, learn(Material(sources.decode(), sample, seen | clicked)))
        if not revision.strip():
            # There may be no store yet, and reading must not make one.
            return learned
        _LEARNED.save(store, learned)
    update_state(store, _LEARNED_AT, "", lambda _: f"{revision} {digest}")
    return learned
