"""Going back is exact, whatever happened on the way."""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tui_gold
from tests.test_algorithms import OF_Q
from tests.test_engine import trainer_on
from tui_gold import InputError
from tui_gold.agents import method_named
from tui_gold.grid.kinds import Kind
from tui_gold.runs.start import resolve
from tui_gold.settings import ALGORITHMS
from tui_gold.tui.brushes import BRUSH_FOR, BRUSHES
from tui_gold.tui.live import timeline
from tui_gold.tui.live.lane import Lane


def edit(lane, cells, brush):
    cells = [*cells, (cells[0][0], 3)] if brush.second_cell else cells
    lane.edit(lane.with_map(brush.edit(lane.trainer.problem.map, cells)))


OPTIONS = [
    *({"algo": algo} for algo in OF_Q),
    {"alpha": 0.7}, {"slip": 0.3}, {"edge": "fall"}, {"max_steps": 3}, {"n_step": 2},
    {"lambda_": 0.3}, {"until": "settled"}, {"seed": 9}, {"epsilon_decay": 0.9},
    {"moves": 9}, {"exit_step": True}, {"change_at": 20}, {"features": "tiles"},
    {"features": "blocks"}, {"exploration": "ucb"}, {"critic_alpha": 0.5}, {"policy": "optimal"},
]  # fmt: skip
ACTS = st.one_of(
    st.tuples(st.just("steps"), st.integers(1, 25)),
    st.tuples(st.just("drive"), st.integers(0, 3)),
    st.tuples(
        st.just("paint"), st.tuples(st.integers(0, 3), st.integers(0, 3), st.sampled_from(BRUSHES))
    ),
    st.tuples(st.just("option"), st.sampled_from(OPTIONS)),
    st.tuples(st.just("back"), st.booleans()),
    st.tuples(st.just("checkpoint"), st.none()),
)


def forward(lane, steps):
    last = lane.trainer.steps + steps
    while lane.trainer.steps < last:
        lane.forward(last - lane.trainer.steps, watched=True)


def perform(lane, act, detail):
    with suppress(InputError):
        if act == "steps":
            forward(lane, detail)
        elif act == "drive":
            lane.drive(detail)
        elif act == "paint":
            edit(lane, [detail[:2]], detail[2])
        elif act == "option":
            problem = resolve(lane.trainer.problem.map, lane.trainer.problem.choices | detail)
            if (method := method_named(problem.settings.algo)).learns is lane.trainer.method.learns:
                lane.change(problem, method)
        elif act == "back":
            lane.back(whole_episode=detail)
        else:
            lane.timeline.checkpoint()


def everything(trainer):
    problem = trainer.problem
    arrays = (trainer.agent.q, problem.grid.kinds, trainer.history.episodes, trainer.log.bins)
    return [array.tobytes() for array in arrays], problem.settings, trainer.position


@pytest.mark.usefixtures("uncompiled")
@settings(max_examples=150)
@given(st.lists(ACTS, max_size=20), st.integers(1, 40), st.sampled_from(ALGORITHMS))
@pytest.mark.slow
def test_back_and_forward_restores_everything_and_a_saved_run_goes_on_the_same(acts, k, algo):
    lane = Lane(trainer_on("4x4", algo=algo))
    for act in acts:
        perform(lane, *act)
    before, now = everything(lane.trainer), lane.trainer.steps
    for _ in range(k):
        lane.back(whole_episode=False)
    assert lane.trainer.steps == max(now - k, 0)
    forward(lane, now - lane.trainer.steps)
    assert everything(lane.trainer) == before

    lane.as_run().save(Path("run.npz"))
    lane.trainer.advance(40)
    assert tui_gold.train("run.npz", steps=40).q.tobytes() == lane.trainer.agent.q.tobytes()


def test_a_step_back_after_millions_is_the_table_of_a_shorter_run(monkeypatch):
    monkeypatch.setattr(timeline, "REPLAY_SECONDS", 0)
    monkeypatch.setattr(timeline, "REPLAY_COPIES", 0)
    monkeypatch.setattr(timeline, "MOST_CHECKPOINTS", 5)
    lane = Lane(trainer_on("minefield", slip=0.1, until="never"))
    lane.trainer.agent.compile()  # A lane never waits for the compiler.
    for _ in range(30):
        lane.forward(100_000, watched=False)
    assert len(lane.timeline._checkpoints) == 5
    lane.back(whole_episode=False)
    shorter = tui_gold.train("minefield", slip=0.1, seed=1, steps=2_999_999)
    assert np.array_equal(lane.trainer.agent.q, shorter.q)
    lane.back(whole_episode=True)
    assert lane.trainer.steps in shorter.lengths.cumsum()[-2:]


def test_a_new_move_replaces_the_future():
    lane, untouched = Lane(trainer_on("6x6")), Lane(trainer_on("6x6"))
    forward(lane, 10)
    edit(lane, [(0, 0)], BRUSH_FOR[Kind.WALL])
    lane.drive(1)
    lane.timeline.seek(5)
    forward(untouched, 5)
    for each in (lane, untouched):
        each.drive(0)
        forward(each, 30)
    assert everything(lane.trainer) == everything(untouched.trainer)


def test_history_is_cut_when_there_are_too_many_events(monkeypatch):
    monkeypatch.setattr(timeline, "MOST_EVENTS", 5)
    lane = Lane(trainer_on("6x6"))
    for _ in range(8):
        lane.drive(0)
    while lane.back(whole_episode=False):
        pass
    assert (lane.timeline.was_cut, lane.trainer.steps) == (True, 6)


def test_the_last_start_or_gold_cannot_be_painted_over():
    with pytest.raises(InputError, match="only gold"):
        edit(Lane(trainer_on("2x2")), [(1, 1)], BRUSH_FOR[Kind.WALL])
