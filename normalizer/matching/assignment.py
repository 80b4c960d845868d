"""The heaviest matching of a sparse bipartite graph.

Library solvers want a dense matrix of floats. A long chain of overlaps does not fit in one, and
ranked criteria need integers of any size.
"""

from heapq import heappop, heappush

Graph = list[dict[int, int]]  # for each row, the weight of its edge to each column


def heaviest_matching(graph: Graph) -> dict[int, int]:
    """The column of each matched row, by shortest augmenting paths. Columns are not negative."""
    assignment = _Assignment(graph)
    for row in sorted(range(len(graph)), key=_turn):
        assignment.add(row)
    return {row: column for row, column in assignment.column_of.items() if column >= 0}


def _turn(row: int) -> int:
    """Odd rows first, then every other even one, and so on: paths along a chain then stay short.

    This is the highest power of two that divides the row's number, counted from 1.
    """
    number = row + 1
    return number & -number


class _Assignment:
    """The heaviest matching of the rows that have been added, as in the Hungarian method.

    Each column has a price, and each row holds the column whose weight most exceeds its price.
    """

    def __init__(self, graph: Graph) -> None:
        # Each row also has a private, negative column of no weight: that of staying unmatched.
        self._graph = [edges | {-1 - row: 0} for row, edges in enumerate(graph)]
        self._price: dict[int, int] = {}
        self._row_of: dict[int, int] = {}
        self.column_of: dict[int, int] = {}

    def add(self, new_row: int) -> None:
        """Give a row a column, and move the others along the path that loses the least weight."""
        free_column, distances, reached_from = self._search(new_row)
        path_length = distances[free_column]
        for column, distance in distances.items():
            self._price[column] = self._price.get(column, 0) + path_length - distance
        self._augment(free_column, reached_from)

    def _search(self, new_row: int) -> tuple[int, dict[int, int], dict[int, int]]:
        """Dijkstra's search from a row to the nearest free column.

        Gives that column, the distance of each column reached, and the row that reached it.
        """
        distances: dict[int, int] = {}
        reached_from: dict[int, int] = {}
        queued: dict[int, int] = {}  # the least distance at which each column is in the queue
        queue: list[tuple[int, bool, int, int]] = []  # among equals, a free column comes first
        row = new_row
        row_distance = 0
        while True:
            for column, weight in self._graph[row].items():
                distance = row_distance - weight + self._price.get(column, 0)
                if column not in queued or distance < queued[column]:
                    queued[column] = distance
                    heappush(queue, (distance, column in self._row_of, column, row))

            distance, is_taken, column, row = heappop(queue)
            while column in distances:
                distance, is_taken, column, row = heappop(queue)
            distances[column] = distance
            reached_from[column] = row
            if not is_taken:
                return column, distances, reached_from

            # Go on from the row that would have to give this column up.
            row = self._row_of[column]
            row_distance = distance + self._graph[row][column] - self._price.get(column, 0)

    def _augment(self, free_column: int, reached_from: dict[int, int]) -> None:
        """Move each row on the path to the column that it reached, back to the new row."""
        column: int | None = free_column
        while column is not None:
            row = reached_from[column]
            given_up = self.column_of.get(row)
            self.column_of[row] = column
            self._row_of[column] = row
            column = given_up
