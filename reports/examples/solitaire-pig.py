"""Solitaire Pig: reach 100 in the fewest turns. A 1 sends play back, so states repeat."""

from derive import games

GOAL = 100


def actions(state):
    banked, at_risk = state
    if banked + at_risk >= GOAL:
        return {"hold": games.end(reward=1)}
    rolls = [games.go((banked, at_risk + face)) for face in range(2, 7)]
    roll = games.uniform([games.go((banked, 0), reward=1), *rolls])
    if at_risk == 0:
        return {"roll": roll}
    return {"hold": games.go((banked + at_risk, 0), reward=1), "roll": roll}


game = games.Game((0, 0), actions, title="Solitaire Pig", minimize=True)

if __name__ == "__main__":
    print(f"The best play takes {float(games.solve(game).value):.12f} turns on average.")
