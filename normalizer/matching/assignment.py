"""The heaviest matching of a sparse bipartite graph.

Library solvers want a dense matrix of floats. A long chain of overlaps does not fit in one, and
ranked criteria need integers of any size.
"""

from heapq import heappop, heappush

Graph = list[dict[int, int]]  # for each row, the weight of its edge to each column


def heaviest_matching(graph: Graph) -> dict[int, int]:
    """The column of each matched row, by shortest augmenting paths. Columns are not negative."""
    # Each row also has a private column of no weight, which stands for staying unmatched.
    graph = [edges | {-1 - row: 0} for row, edges in enumerate(graph)]
    price: dict[int, int] = {}
    owner: dict[int, int] = {}
    column_of: dict[int, int] = {}
    # Odd rows first, then every other even one, and so on: paths along a chain then stay short.
    for new_row in sorted(range(len(graph)), key=lambda row: (row + 1) & -(row + 1)):
        reached: dict[int, tuple[int, int]] = {}  # a column's distance, and the row before it
        best: dict[int, int] = {}
        queue: list[tuple[int, bool, int, int]] = []
        row, base = new_row, 0
        while True:
            for column, weight in graph[row].items():
                distance = base - weight + price.get(column, 0)
                if column not in best or distance < best[column]:
                    best[column] = distance
                    heappush(queue, (distance, column in owner, column, row))
            distance, is_taken, column, before = heappop(queue)
            while column in reached:
                distance, is_taken, column, before = heappop(queue)
            reached[column] = distance, before
            if not is_taken:
                break
            row = owner[column]
            base = distance + graph[row][column] - price.get(column, 0)
        for passed, (its_distance, _) in reached.items():
            price[passed] = price.get(passed, 0) + distance - its_distance
        while True:
            row = reached[column][1]
            owner[column] = row
            column, column_of[row] = column_of.get(row, 0), column
            if row == new_row:
                break
    return {row: column for row, column in column_of.items() if column >= 0}
