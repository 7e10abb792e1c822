"""Four dice, for the highest sum. Try: report solve four-dice --set dice=1..5"""

from itertools import product

from derive import games

STORY = """Roll the dice, set at least one aside, and roll the rest again, until all are set aside.
The result is their sum. A state lists the dice just rolled, highest first."""


def roll(count, reward=0):
    throws = product(range(1, 7), repeat=count)
    return games.uniform(games.go(tuple(sorted(dice, reverse=True)), reward) for dice in throws)


def game(dice=4):
    def actions(rolled):
        if rolled == "start":
            return {"roll": roll(dice)}
        count = len(rolled)
        keep_some = {f"keep {n}": roll(count - n, sum(rolled[:n])) for n in range(1, count)}
        return {f"keep {count}": games.end(sum(rolled))} | keep_some

    title = "Four dice" if dice == 4 else "Setting dice aside"
    return games.Game("start", actions, title=title, description=STORY)
