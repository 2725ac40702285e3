"""The shortest way from one meaning to another through near neighbours, by A*."""

import heapq
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from discovery.space import Space


def shortest_path(space: Space, start: int, goal: int, avoiding: Collection[int] = ()) -> list[int] | None:
    """The rows along the path, or None if there is none.

    A step costs the distance between two directions. The estimate is the straight distance to the goal,
    which by the triangle inequality no path can beat. One minus the cosine would not have that property.
    """
    members, neighbours = space.edges()
    bounds = np.searchsorted(members, np.arange(len(space.names) + 1))
    cost = np.full(len(space.names), np.inf)
    cost[[start, *avoiding]] = 0
    came_from: dict[int, int] = {}
    frontier = [(0.0, 0.0, start)]
    while frontier:
        _, so_far, here = heapq.heappop(frontier)
        if here == goal:
            path = [goal]
            while path[-1] != start:
                path.append(came_from[path[-1]])
            return path[::-1]
        if so_far > cost[here]:
            continue
        near = neighbours[bounds[here] : bounds[here + 1]]
        through_here = so_far + distances(space, near, here)
        better = through_here < cost[near]
        near = near[better]
        cost[near] = through_here[better]
        for row, estimate in zip(near.tolist(), cost[near] + distances(space, near, goal), strict=True):
            came_from[row] = here
            heapq.heappush(frontier, (estimate, cost[row], row))
    return None


def distances(space: Space, rows: NDArray[np.int64], other: int) -> NDArray[np.float64]:
    differences = space.directions[rows].astype(np.float64) - space.directions[other]
    return np.asarray(np.linalg.norm(differences, axis=1))
