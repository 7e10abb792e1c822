"""A stage as it is solved: every player wants more, and there is no discount.

A discount becomes a chance of ending. Each outcome that goes on keeps the share ``discount`` of its
chance, and its reward is raised to make up for that. The rest of the chance ends the game with
nothing. So every action has the same worth, and play is sure to end whatever the player does.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from derive.games.arrays import integers, widened
from derive.games.graph import Choices
from derive.games.rules import Number
from derive.games.stage import BUST, END, Block, Stage

OUTCOMES = 80_000  # in a stage, so that it stays in the processor's cache


def stage_of(game: Choices, high: int, outcomes: int) -> Stage:
    stage = game.stage(high, outcomes)
    blocks = stage.blocks
    if game.counted:
        blocks = [_counting(block, game.counted) for block in blocks]
    if game.sign < 0:
        blocks = [b if b.rewards is None else b._replace(rewards=-b.rewards) for b in blocks]
    if game.discount != 1:
        blocks = [_faded(block, game.discount) for block in blocks]
    return stage if blocks is stage.blocks else replace(stage, blocks=blocks)


def stages(game: Choices) -> Iterator[Stage]:
    """The last stage first."""
    high = game.size
    while high:
        yield (stage := stage_of(game, high, OUTCOMES))
        high = stage.low


def _counting(block: Block, counted: str) -> Block:
    pays = block.targets == BUST if counted == "busts" else np.array([[block.is_draw]])
    unpaid = Block(*block[:6])
    return unpaid._replace(rewards=pays[None].astype(np.int64)) if pays.any() else unpaid


def _faded(block: Block, discount: Number) -> Block:
    goes_on = block.targets >= 0
    if not (block.is_discounted and goes_on.any()):
        return block
    kept, whole = discount.as_integer_ratio()
    shares = integers([whole, kept])
    weights = widened(block.weights, whole * len(block.weights))
    lost = (weights * goes_on).sum(axis=0, keepdims=True) * (whole - kept)
    block = block._replace(
        targets=np.vstack([block.targets, np.full(lost.shape, END)]),
        weights=np.vstack([weights * shares[goes_on.astype(np.intp)], lost]),
    )
    if block.rewards is None:
        return block
    raised = widened(block.rewards, whole) * shares[(~goes_on).astype(np.intp)]
    return block._replace(
        rewards=np.concatenate([raised, np.zeros_like(raised[:, :1])], axis=1),
        denominators=widened(block.denominators, kept) * kept,
    )
