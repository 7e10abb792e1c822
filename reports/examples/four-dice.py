"""Roll four dice, set at least one aside, re-roll the rest, and repeat, for the highest sum."""

from itertools import product

from derive import games


def roll(count, reward=0):
    throws = product(range(1, 7), repeat=count)
    return games.uniform(games.go(tuple(sorted(dice, reverse=True)), reward) for dice in throws)


def actions(dice):
    if dice == "start":
        return {"roll": roll(4)}
    keep_all = {f"keep {len(dice)}": games.end(sum(dice))}
    return keep_all | {f"keep {n}": roll(len(dice) - n, sum(dice[:n])) for n in range(1, len(dice))}


game = games.Game("start", actions, title="Four dice")

if __name__ == "__main__":
    best = games.solve(game)
    print(f"The sum averages {best.value}. With 6, 5, 4, 1: {best.action((6, 5, 4, 1))}.")
