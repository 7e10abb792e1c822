"""The secretary problem. Try: report solve secretary --set candidates=5..50:5"""

from fractions import Fraction

from derive import games

STORY = """Candidates are interviewed one at a time, in random order. Each must be hired or turned
away on the spot, and can only be ranked against those before. Hiring the best of all wins 1, and
anything else wins nothing.

Only a candidate who is the best so far is worth hiring. So the state is the number of candidates
seen, at a moment when the latest is the best so far."""


def game(candidates=20):
    def actions(seen):
        is_best = Fraction(seen, candidates)
        hire = games.chance([(is_best, games.end(1)), (1 - is_best, games.end(0))])
        later = range(seen + 1, candidates + 1)
        next_leader = [(Fraction(seen, n * (n - 1)), games.go(n)) for n in later]
        return {"hire": hire, "pass": games.chance([*next_leader, (is_best, games.end(0))])}

    return games.Game(1, actions, title="The secretary problem", description=STORY)
