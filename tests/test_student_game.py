"""A student's own class in the game."""

import numpy as np
import pytest

import tui_gold
from tests.homework import BY_PAIR, CHOOSES_AHEAD, NESTED, PREDICTS, SARSA, WRONG, saved
from tests.test_live import game, step
from tests.test_screens import playing
from tui_gold import InputError
from tui_gold.tui.autosave import Autosaver
from tui_gold.tui.leaving import Leaving
from tui_gold.tui.live.game import Game


def state_of(session):
    trainer = session.game.lanes[0].trainer
    return trainer.steps, trainer.position, trainer.agent.q.tolist()


@pytest.mark.parametrize("source", [SARSA, BY_PAIR, PREDICTS])
def test_going_back_and_forward_again_is_exact_over_driving_and_changes(source):
    with game("4x4", algo=saved(source), slip=0.2) as session:
        states = []
        for number in range(30):
            if number == 12:
                session.send(Game.choose, {"slip": 0.4} if source is PREDICTS else {"alpha": 0.7})
            session.send(*((Game.drive, 2) if number == 5 else (Game.step,))).result()
            states.append(state_of(session))
        for earlier in states[-2::-1]:
            session.send(Game.back).result()
            assert state_of(session) == earlier
        step(session, 29)
        assert state_of(session) == states[-1]


def test_the_game_learns_what_train_does_and_hands_the_table_both_ways():
    with game("7x17", algo=saved(BY_PAIR)) as session:
        step(session, 60)
        q = state_of(session)[2]
        assert q == tui_gold.train("7x17", algo="agent.py", steps=60, seed=1).q.tolist()
        for algo in ("sarsa", "agent.py"):
            session.send(Game.choose, {"algo": algo}).result()
            step(session, 1)
        assert 1 <= np.count_nonzero(np.array(q) != state_of(session)[2]) <= 2


def test_one_that_cannot_be_replayed_says_so_and_stays_where_it_is():
    with game(algo=saved(NESTED)) as session:
        assert "does not repeat" in session.game.notice
        step(session, 3)
        with pytest.raises(InputError, match="no going back"):
            session.send(Game.back).result()
        assert state_of(session)[0] == 3


@pytest.mark.parametrize(
    ("mistake", "shown"), [("no discount", "but Q-learning gives"), ("shared rows", ", and 2 more")]
)
async def test_x_steps_to_the_first_mistake_and_shows_it_beside_the_right_sum(mistake, shown):
    async with playing("2x2", algo=saved(WRONG[mistake][1])) as player:
        await player.press("x")
        assert "unlike Q-learning" in player.text and shown in player.text
        reference = player.lane.explanation.comparison.reference
        assert f"= {reference.new:.3f}"[:-1] in player.text


@pytest.mark.parametrize("source", [SARSA, CHOOSES_AHEAD])
@pytest.mark.slow
async def test_a_right_agent_has_no_mistake(source):
    async with playing("2x2", algo=saved(source)) as player:
        await player.press("x")
        assert "were right" in player.text and "as SARSA gives" in player.text


def test_the_line_for_carrying_on_names_the_students_file():
    with game("4x4", algo=saved(BY_PAIR)) as session:
        step(session, 3)
    leaving = Leaving(None, False)
    leaving.put_away(session.game, Autosaver(session.game))
    assert leaving.farewell == ["To carry on: tui-gold play --resume --algo agent.py"]
