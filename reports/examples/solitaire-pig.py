"""Solitaire Pig, in which states repeat. Try: report solve solitaire-pig --set goal=20..100:20"""

from collections import namedtuple

from derive import games

STORY = """Roll a die and add up the faces, or hold to bank them and end the turn. A 1 ends the turn
with nothing. The aim is to reach the goal in the fewest turns. A state is the banked score and the
points at risk."""

Points = namedtuple("Points", "banked at_risk")  # the strategy is told in these names


def game(goal=100):
    def actions(state):
        banked, at_risk = state
        if banked + at_risk >= goal:
            return {"hold": games.end(reward=1)}
        rolls = [games.go(Points(banked, at_risk + face)) for face in range(2, 7)]
        roll = games.uniform([games.go(Points(banked, 0), reward=1), *rolls])
        if at_risk == 0:
            return {"roll": roll}
        return {"hold": games.go(Points(banked + at_risk, 0), reward=1), "roll": roll}

    start = Points(0, 0)
    return games.Game(start, actions, title="Solitaire Pig", minimize=True, description=STORY)
