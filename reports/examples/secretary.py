"""The secretary problem: hire the best of 10 candidates, who are seen one at a time."""

from fractions import Fraction

from derive import games

CANDIDATES = 10


def actions(seen):
    """The state is how many have been seen, at a moment when the latest is the best so far."""
    hire = games.end(reward=Fraction(seen, CANDIDATES))
    later = range(seen + 1, CANDIDATES + 1)
    next_leader = [(Fraction(seen, n * (n - 1)), games.go(n)) for n in later]
    nobody_better = (Fraction(seen, CANDIDATES), games.bust())
    return {"hire": hire, "pass": games.chance([*next_leader, nobody_better])}


game = games.Game(1, actions, title="The secretary problem")

if __name__ == "__main__":
    best = games.solve(game)
    passed = sum(best.action(seen) == "pass" for seen in best.states)
    print(f"Pass over the first {passed}, and win with chance {best.value}.")
