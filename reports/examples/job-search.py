"""McCall's job search. Try: report solve job-search --set income=10..30:5"""

from fractions import Fraction
from math import comb

from derive import games

STORY = """In each period, a worker without a job is offered a wage. Accepting pays that wage
in this period and every later one. Rejecting pays an income, and brings a new offer in the next
period. The state is the wage on offer, which is 10 plus a beta-binomial draw from 0 to 50.

The worker starts with no offer. So the reservation wage, at which accepting is as good as
rejecting, is the value of the game times one minus the discount."""


def beta_binomial(trials, a, b):
    """The weight of each count of successes, for whole numbers a and b."""
    return [comb(k + a - 1, k) * comb(trials - k + b - 1, trials - k) for k in range(trials + 1)]


def game(income=25, discount=Fraction(99, 100), a=200, b=100):
    weights = dict(enumerate(beta_binomial(50, a, b), start=10))
    reject = games.weighted((weight, games.go(wage, income)) for wage, weight in weights.items())

    def actions(wage):
        if wage == "no offer":
            return {"reject": reject}
        return {"accept": games.end(Fraction(wage) / (1 - discount)), "reject": reject}

    title = "McCall's job search"
    return games.Game("no offer", actions, title=title, description=STORY, discount=discount)
