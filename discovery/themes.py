"""Themes: the communities of the graph that links each word or concept to its nearest neighbours."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from discovery.space import Space
from miner.arrays import Floats, Ints

# Themes are drawn from the most frequent members, whose vectors can be trusted.
MOST_MEMBERS = 3_000
FEWEST_MEMBERS = 4
NAMING_MEMBERS = 3
# Past the commonest, a member ten times as far down must be 1.6 times as near to be as central.
COMMON_RANK, RANK_POWER = 100, 0.2


@dataclass(frozen=True)
class Theme:
    name: str
    members: list[str]
    """The most central first."""
    links: list[float]
    """The weight of its edges to each theme of the list, itself included."""


def find_themes(names: pl.Series, directions: Floats, resolution: float = 1.0, seed: int = 0) -> list[Theme]:
    """By Louvain's method, the largest first. A higher resolution gives more and smaller themes."""
    import networkx as nx

    space = Space.of(names[:MOST_MEMBERS], directions[:MOST_MEMBERS])
    one, other = space.edges()
    cosines = np.einsum("ij,ij->i", space.directions[one], space.directions[other])
    one, other, weight = one[cosines > 0], other[cosines > 0], cosines[cosines > 0]
    if not len(weight):
        return []
    graph = nx.Graph()
    graph.add_weighted_edges_from(zip(one.tolist(), other.tolist(), weight.tolist(), strict=True))
    found = nx.community.louvain_communities(graph, resolution=resolution, seed=seed)
    communities = [np.array(sorted(members)) for members in found if len(members) >= FEWEST_MEMBERS]
    communities.sort(key=lambda members: (-len(members), members[0]))

    theme = np.full(len(space.names), len(communities))
    for number, members in enumerate(communities):
        theme[members] = number
    links = np.zeros((len(communities) + 1, len(communities) + 1))
    np.add.at(links, (theme[one], theme[other]), weight)

    themes = []
    for members, own_links in zip(communities, links, strict=False):
        central = space.names.gather(
            members[np.argsort(-_centrality(space, members), kind="stable")]
        ).to_list()
        themes.append(Theme(" · ".join(central[:NAMING_MEMBERS]), central, own_links[:-1].tolist()))
    return themes


def _centrality(space: Space, members: Ints) -> Floats:
    """Nearness to the other members, favouring the frequent: a name should be one that people know."""
    directions = space.directions[members]
    nearness = directions @ directions.mean(axis=0)
    return np.asarray(nearness / (members + COMMON_RANK) ** RANK_POWER)
