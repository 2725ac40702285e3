from itertools import pairwise
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import polars as pl
import pytest

from discovery import space as spaces
from discovery.meanings import Meanings
from discovery.paths import shortest_path
from discovery.picture import draw_themes
from discovery.space import Space
from discovery.themes import find_themes
from tagger.word_vectors import WordVectors, unit_rows


def random_space(seed, size=150):
    directions = unit_rows(np.random.default_rng(seed).normal(size=(size, 5)))
    return Space.of(pl.Series([f"w{row}" for row in range(size)]), directions)


def clusters(names):
    noise = np.random.default_rng(0).normal(scale=0.1, size=(len(names), 3))
    return pl.Series(names), unit_rows(np.repeat(np.eye(3), len(names) // 3, axis=0) + noise)


def test_neighbours_are_the_nearest_others(monkeypatch):
    monkeypatch.setattr(spaces, "ROWS_PER_BLOCK", 40)
    space = random_space(0)
    by_distance = np.argsort(-space.directions @ space.directions.T, axis=1)
    assert (space.neighbours == by_distance[:, 1:11]).all()


@pytest.mark.parametrize("seed", range(5))
def test_a_star_finds_paths_as_short_as_dijkstra_s(seed):
    space = random_space(seed)
    graph = nx.Graph()
    for row, neighbours in enumerate(space.neighbours):
        for other in neighbours:
            graph.add_edge(row, other, weight=np.linalg.norm(space.directions[row] - space.directions[other]))
    avoided = range(100, 120)
    graph.remove_nodes_from(avoided)
    for goal, length in nx.single_source_dijkstra_path_length(graph, 0).items():
        path = shortest_path(space, 0, goal, avoided)
        assert (path[0], path[-1]) == (0, goal)
        assert sum(graph.edges[step]["weight"] for step in pairwise(path)) == pytest.approx(length, abs=1e-5)


def test_there_is_no_path_between_islands():
    assert shortest_path(Space.of(*clusters([str(row) for row in range(45)])), 0, 44) is None


def test_themes_are_the_clusters_and_the_picture_keeps_names_as_text():
    names = [f"<{letter}>&{number}" for letter in "abc" for number in range(15)]
    themes = find_themes(*clusters(names))
    assert [set(theme.members) for theme in themes] == [set(names[:15]), set(names[15:30]), set(names[30:])]
    texts = [text.text for text in ElementTree.fromstring(draw_themes(themes)).findall("{*}text")]
    assert all(theme.name in texts and theme.name.startswith(theme.members[0]) for theme in themes)


def test_a_word_s_similarity_to_a_topic_is_its_cosines_weighted_by_probability():
    rows = np.array([[1, 0], [0, 1], [-1, 0], [0, -1]], dtype=np.float32)
    meanings = Meanings.of(WordVectors(pl.Series(["east", "north", "west", "south"]), np.ones(4), rows, rows))
    topics = {"sunset": {"west": 0.5, "south": 0.5}, "sunrise": {"east": 0.75, "north": 0.25}}
    assert list(meanings.topic_similarities("East", topics).items()) == [("sunrise", 0.75), ("sunset", -0.5)]
