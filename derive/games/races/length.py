"""How many turns a race for two lasts on average, under the best play.

From a start that is one, plus the same from the start that follows. These equations are solved a
pair at a time, as the values are, in integers that are rounded down. The checker bounds the error.
"""

from derive.certified import Certified, Enclosure, certify
from derive.games.check import race as checker
from derive.games.races.best_moves import BestMoves
from derive.games.races.model import Race
from derive.games.races.policies import Policy

_SPARE_BITS = 32


def expected_turns(best: BestMoves, digits: int) -> Certified:
    race = best.race
    policies = _played(best)
    moves = {start: policy.moves for start, policy in policies.items()}

    def enclose(bits: int) -> list[Enclosure]:
        scale = 1 << (bits + _SPARE_BITS)
        turns = _solve(race, policies, scale)
        return [checker.bound_turns(race, best.results.shortlist, moves, turns, scale)]

    return certify(enclose, digits)[0]


def _played(best: BestMoves) -> dict[int, Policy]:
    """The policy at each start that play can come to, and at its partner, but for last turns."""
    race = best.race
    policies = dict[int, Policy]()
    waiting = [race.opening]
    while waiting:
        if (start := waiting.pop()) not in policies and start < race.last_turns.start:
            policy = policies[start] = best.results.planner.making(best.played(start))
            after = race.after(start)
            waiting += [after[0], *(after[points] for points, _ in policy.banks)]
    return policies


def _solve(race: Race, policies: dict[int, Policy], scale: int) -> dict[int, int]:
    turns = dict.fromkeys(race.last_turns, scale)

    def known(start: int) -> int:
        policy = policies[start]
        after = race.after(start)
        later = sum([w * turns[after[r]] for r, w in policy.banks if after[r] < race.size])
        return policy.total * scale + later

    for start, partner in race.pairs(policies):
        first = policies[start]
        second = policies[partner]
        other = known(partner)
        determinant = first.total * second.total - first.idle * second.idle
        turns[start] = (known(start) * second.total + first.idle * other) // determinant
        turns[partner] = (other + second.idle * turns[start]) // second.total
    return turns
