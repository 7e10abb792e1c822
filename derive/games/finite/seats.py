"""A table of players, as copies of one turn.

A turn depends on the seat, the best score and how many hold it, but not on who they are. So a node
has a column for each seat's chance of winning, and one more for the share of one present leader.
The column of a seat that has played is zero from then on. When a seat stops in the lead, its own
column is read from the leader's. This keeps the graph from doubling with each player.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from derive.games.arrays import Flags, Indices, distinct, members, offsets, owners, ranks
from derive.games.budget import Budget
from derive.games.finite.positions import NOBODY, Positions, Standings
from derive.games.graph import UNPAID, Graph, Ratios
from derive.games.language import FileSpec
from derive.games.rules import number
from derive.games.stage import BUST, END


def seat_players(turn: Graph, players: int, spec: FileSpec, budget: Budget) -> Graph:
    """The whole game, from one turn that is in order."""
    assert isinstance(turn.states, Positions)
    budget = budget.advising("Use fewer players or faces, or end the turn sooner.")
    keys = turn.states.keys[turn.origins]
    seating = _Seating(turn, replace(turn.states, keys=keys), players, spec)
    standings = [np.array([seating.code(NOBODY, 0)])]
    while len(standings) < seating.players:
        standings.append(seating.following(standings[-1]))
        copies = sum(map(len, standings))
        budget.check_size(copies * turn.size, copies * len(turn.targets))
    return seating.graph(standings)


class _Seating:
    def __init__(self, turn: Graph, positions: Positions, players: int, spec: FileSpec) -> None:
        self.turn = turn
        self.positions = positions
        self.players = players
        self.ties = spec.ties
        # An action that ends the turn draws nothing, so it has one result.
        firsts = turn.first_outcome[:-1]
        is_stop = turn.targets[firsts] == turn.size
        rows, places = ranks(turn.rewards[firsts[is_stop]])
        results = [number(turn.amounts.at(row)) for row in rows.tolist()]
        self.scores = sorted(set(results), reverse=spec.minimize)
        rank_of = {result: rank for rank, result in enumerate(self.scores)}
        self.ranks = np.full(len(turn.kinds), NOBODY)  # by action: the result that it stops on
        self.ranks[is_stop] = np.array([rank_of[result] for result in results], np.intp)[places]
        self.can_bust = turn.can_bust

    def code(self, rank: Indices | int, holders: Indices | int) -> Indices:
        """A standing as one number, which is 0 while nobody stands."""
        return np.asarray((rank - NOBODY) * (self.players + 1) + holders)

    def decode(self, codes: Indices) -> tuple[Indices, Indices]:
        return codes // (self.players + 1) + NOBODY, codes % (self.players + 1)

    def stand(self, codes: Indices, rank: Indices) -> tuple[Indices, Flags, Flags]:
        """The standings after stopping on ``rank``, where that leads alone, and where it ties."""
        best, _ = self.decode(codes)
        is_level = (rank == best) & (rank != NOBODY)
        leads = (rank > best) | (is_level & (self.ties == "later"))
        joins = is_level & (self.ties == "split")
        return np.where(leads, self.code(rank, 1), codes + joins), leads, joins

    def following(self, codes: Indices) -> Indices:
        """The standings that a turn can leave, if it starts from any of ``codes``."""
        best, _ = self.decode(codes)
        every = np.arange(len(self.scores))
        fresh = self.stand(np.full(len(every), codes[0]), every)[0]  # the lowest is beaten most
        level = self.stand(codes, best)[0][best != NOBODY]
        return distinct(np.concatenate([fresh, level, codes[self.can_bust | (best > 0)]]))

    def graph(self, standings: list[Indices]) -> Graph:
        turn = self.turn
        players = self.players
        counts = np.array(list(map(len, standings)))
        first_node = offsets(counts * turn.size)
        seats = owners(first_node)
        inner, rows = np.divmod(np.arange(first_node[-1]) - first_node[seats], counts[seats])
        actions, first_action = members(turn.first_action, inner)
        outcomes, first_outcome = members(turn.first_outcome, actions)
        nodes = owners(first_action)
        by_outcome = owners(first_outcome)
        codes = np.concatenate(standings)[offsets(counts)[seats] + rows]
        left, leads, joins = self.stand(codes[nodes], self.ranks[actions])

        # Each action's outcomes stay in its copy of the turn, or else all go to the same place.
        exits = np.full(len(actions), END)
        shares = np.full(len(actions), UNPAID)
        for seat in range(players):
            own = slice(first_action[first_node[seat]], first_action[first_node[seat + 1]])
            if seat + 1 < players:
                start = first_node[seat + 1] + turn.start * counts[seat + 1]
                exits[own] = start + np.searchsorted(standings[seat + 1], left[own])
            else:
                holders = self.decode(left[own])[1]
                exits[own] = np.where(holders, END, BUST)
                shares[own] = holders - 1
        copy_start = (first_node[seats] + rows)[nodes]
        stride = counts[seats][nodes]
        within = turn.targets[outcomes]
        stays = within < turn.size
        inside = copy_start[by_outcome] + within * stride[by_outcome]

        routes = np.tile(np.arange(players + 1, dtype=np.int8), (len(actions), 1))
        routes[leads | joins, seats[nodes][leads | joins]] = players
        routes[leads, players] = -1
        wins = [(0,) * players + (Fraction(1, holders + 1),) for holders in range(players)]
        decoded = [np.column_stack(self.decode(codes)) for codes in standings]
        table = Standings(self.scores, self.can_bust, decoded, self.ties)
        return Graph(
            title=turn.title,
            states=replace(self.positions, table=table),
            origins=np.arange(first_node[-1]),
            first_action=first_action,
            kinds=turn.kinds[actions],
            names=turn.names,
            is_draw=turn.is_draw[actions],
            is_discounted=turn.is_discounted[actions],
            first_outcome=first_outcome,
            targets=np.where(stays, inside, exits[by_outcome]) % (first_node[-1] + 2),
            weights=turn.weights[outcomes],
            rewards=np.where(stays, UNPAID, shares[by_outcome]),
            amounts=Ratios.of(wins, players + 1),
            start=turn.start,
            players=players,
            seats=seats,
            routes=routes,
        )
