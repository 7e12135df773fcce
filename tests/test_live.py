"""The live run without a screen: how keys become work, the stop rule, and what is kept."""

import math
import os
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from textual import events

import tui_gold
from tests.test_engine import trainer_on
from tui_gold.dp.judge import Judge
from tui_gold.episodes.stop_rules import converged_at
from tui_gold.grid.kinds import Kind
from tui_gold.grid.library import load_map
from tui_gold.machine import state_directory
from tui_gold.messages import InputError
from tui_gold.render.look import Look
from tui_gold.runs.start import begin, open_source
from tui_gold.training import trainer as trainer_module
from tui_gold.tui import autosave
from tui_gold.tui.autosave import Autosaver
from tui_gold.tui.brushes import BRUSH_FOR
from tui_gold.tui.leaving import Leaving
from tui_gold.tui.live import background, playback
from tui_gold.tui.live import game as game_module
from tui_gold.tui.live.commands import PATIENCE_SECONDS
from tui_gold.tui.live.frames import Camera, LaneFrame, Viewport
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.lane import Lane
from tui_gold.tui.live.playback import Mode
from tui_gold.tui.live.session import Session
from tui_gold.tui.screens.dialogs import overwrite_question
from tui_gold.tui.terminal.paced_app import as_usual
from tui_gold.tui.widgets.board import route_report
from tui_gold.tui.widgets.panels import _driving_returns


def until(condition):
    deadline = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


@contextmanager
def game(source="7x17", save=None, paused=True, **settings):
    """A session that is put away as the app does it."""
    if str(source).endswith(".npz"):
        grid, run = open_source(source)
        lane = Lane(begin(grid, {}, run), earlier=run)
    else:
        lane = Lane(trainer_on(source, **settings))
    session, crashes = Session([lane], paused=paused), []
    kept = Autosaver(session.game)
    session.call_between_turns(kept.save_if_due)
    session.start(lambda: None, crashes.append)
    try:
        yield session
    finally:
        session.close()
    assert not crashes
    Leaving(save and Path(save), save == source).put_away(session.game, kept)


def step(session, times):
    for _ in range(times):
        session.send(Game.step).result()


def steps_kept(pattern="*.npz"):
    return sorted(tui_gold.load(path).steps for path in state_directory().glob(pattern))


def make_slow(monkeypatch, session, method):
    """Each call counts as 0.4 of the work that a command will wait behind."""
    original = getattr(Lane, method)

    def slow(*arguments, **keywords):
        session.commands.add_time(0.4 * PATIENCE_SECONDS)
        return original(*arguments, **keywords)

    monkeypatch.setattr(Lane, method, slow)


def carry_out_all(session):
    session.start(lambda: None, pytest.fail)
    session.send(Game.tell, "").result()
    session.close()
    assert session.commands.done == session.commands.sent


def test_a_refused_edit_does_not_leave_the_world_unsolved(monkeypatch):
    is_solving, may_go_on = threading.Event(), threading.Event()
    prepare = Judge.prepare

    def held(judge):
        is_solving.set()
        may_go_on.wait(30)
        return prepare(judge)

    monkeypatch.setattr(Judge, "prepare", held)
    with game(["SFG"]) as session:
        assert is_solving.wait(30)
        with pytest.raises(InputError):
            session.send(Game.paint, [(0, 0)], BRUSH_FOR[Kind.WALL]).result()
        may_go_on.set()
        analysis = until(lambda: session.game.lanes[0].inquiry.current)
        assert analysis.judge.best.route.steps == 2


def test_a_burst_of_cheap_keys_is_carried_out_exactly():
    session = Session([Lane(trainer_on("7x17"))], paused=True)
    for command in [Game.finish_episode] * 3 + [Game.step] * 100 + [Game.back] * 2:
        session.send(command)
    carry_out_all(session)
    three_episodes = tui_gold.train("7x17", seed=1, episodes=3).steps
    assert session.game.lanes[0].trainer.steps == three_episodes + 98


def test_repeats_that_fall_behind_are_dropped_but_other_keys_are_not(monkeypatch):
    session = Session([Lane(trainer_on("7x17"))], paused=True)
    make_slow(monkeypatch, session, "forward")
    for _ in range(100):
        session.send(Game.step)
    session.send(Game.next_algorithm)
    carry_out_all(session)
    trainer = session.game.lanes[0].trainer
    assert (trainer.steps, trainer.problem.settings.algo) == (3, "sarsa")


def test_a_drag_that_falls_behind_is_painted_whole_in_few_changes(monkeypatch):
    session = Session([Lane(trainer_on(["S" + "F" * 30 + "G"]))], paused=True)
    make_slow(monkeypatch, session, "change")
    for column in range(1, 31):
        session.look(Viewport(cursor=(0, column)))
        session.send(Game.paint, [(0, column)], BRUSH_FOR[Kind.WALL])
    session.send(Game.paint, [(0, 30)], BRUSH_FOR[Kind.FLOOR])
    carry_out_all(session)
    lane = session.game.lanes[0]
    assert lane.trainer.problem.grid.kinds[0, 1:31].tolist() == [Kind.WALL] * 29 + [Kind.FLOOR]
    assert len(lane.timeline.changes) == 5


def test_a_share_is_kept_to_and_idleness_earns_little(monkeypatch):
    now = [1000.0]
    monkeypatch.setattr(background.time, "monotonic", lambda: now[0])
    kiosk = background.Shares.of_kiosk()
    kiosk.analysis.charge(0.1)
    assert kiosk.analysis.seconds_to_wait == 0
    now[0] += 3600
    kiosk.analysis.charge(0.5)
    kiosk.learning.charge(0.5)
    assert kiosk.analysis.seconds_to_wait == pytest.approx(20 * (1 - background.CREDIT_SECONDS))


def announced(session):
    session.send(Game.tell, "").result()
    until(lambda: session.game.mode is Mode.WALKING)
    trainer = session.game.lanes[0].trainer
    return trainer.episodes, trainer.steps, converged_at(trainer.log)


@pytest.mark.parametrize(("source", "slip"), [("2x2", 0), ("7x17", 0), ("4x4", 0.1)])
def test_the_stop_is_announced_where_train_stops(monkeypatch, source, slip):
    monkeypatch.setattr(playback, "SLOW_START_SECONDS", -30)  # Left alone, but past the slow part.
    run = tui_gold.train(source, seed=1, slip=slip)
    expected = (run.episodes, run.steps, run.converged_at)
    with game(source, paused=False, slip=slip) as session:
        assert announced(session) == expected
        until(lambda: session.frame.lanes[0].converged_at == run.converged_at)

        session.send(Game.restart)
        assert announced(session) == expected

        step(session, 3)
        session.send(Game.choose, {"step_reward": -1.0})
        step(session, 3)
        for _ in range(8):
            session.send(Game.back, whole_episode=True).result()
        session.send(Game.change_speed, lambda chosen: chosen.choose(math.inf))
        assert announced(session) == expected


def test_a_notice_makes_way_for_the_news(monkeypatch):
    monkeypatch.setattr(game_module, "NOTICE_SECONDS", 0.05)
    with game() as session:
        step(session, 1)
        session.send(Game.restart)
        until(lambda: "Press u" in session.game.notice)
        session.send(Game.toggle_pause)
        until(lambda: session.frame.lanes[0].steps and not session.frame.notice)


def test_an_endless_verdict_gives_way_to_keys_and_to_quitting(monkeypatch):
    judging = threading.Event()

    def endless(problem, judge, policy, log):
        while judge:
            judging.set()
            judge.report(0.0)

    monkeypatch.setattr(trainer_module, "judge_now", endless)
    with game("4x4", slip=0.1) as session:
        session.send(Game.change_speed, lambda chosen: chosen.choose(1000))
        assert judging.wait(30)
        session.send(Game.tell, "Heard").result(30)
        judging.clear()
        assert judging.wait(30)
    kept = tui_gold.load(autosave.latest())
    monkeypatch.setattr(trainer_module, "judge_now", lambda *_: None)
    expected = trainer_on("4x4", slip=0.1)
    expected.advance(kept.steps)
    assert np.array_equal(kept.q, expected.agent.q)


def test_a_verdict_from_before_a_great_leap_is_not_shown_as_the_present_one():
    def analyse(question):
        lane.receive(analyst._analyse(question, lane.inquiry.latest))

    def report():
        return route_report(LaneFrame(lane, Camera(), is_too_fast=True))

    lane = Lane(trainer_on("cliff", until="never"))
    analyst = background.Analyst(background.Share(), pytest.fail, lambda: None)
    analyse(lane.inquiry.question())
    lane.forward(50, watched=False)
    lane.inquiry.question()
    assert "goes in circles" in report()
    lane.forward(8000, watched=False)
    question = lane.inquiry.question()
    assert report() == "checking…"
    frame = LaneFrame(lane, Camera(), is_too_fast=True)
    assert "Robot ?" in _driving_returns(frame, Look(), is_narrow=False)
    analyse(question)
    assert report().startswith("13 steps")


def test_a_kiosks_analysis_rests_as_it_goes(monkeypatch):
    """However long the solver runs, it is charged as it reports, and then waits."""
    reports = []

    def endless(world, gamma, epsilon=0.0, report=None):
        while True:
            reports.append(kiosk.analysis.seconds_to_wait)
            kiosk.analysis.charge(0.2 if len(reports) == 1 else 1000)
            report(0.0)

    monkeypatch.setattr("tui_gold.dp.judge.Solution", endless)
    kiosk = background.Shares.of_kiosk()
    session = Session([Lane(trainer_on("4x4"))], paused=True, shares=kiosk)
    session.start(lambda: None, pytest.fail)
    until(lambda: len(reports) == 2)
    step(session, 3)  # Keys do not wait for it.
    session.close()
    assert reports == [0, 0]


def test_a_restart_is_undone_with_its_history_however_often_it_was_pressed():
    with game() as session:
        step(session, 30)
        for _ in range(40):
            session.send(Game.restart).result()
        assert "Press u" in session.game.notice and session.game.lanes[0].trainer.steps == 0
        session.send(Game.undo)
        session.send(Game.back).result()
        expected = tui_gold.train("7x17", seed=1, steps=29)
        assert np.array_equal(session.game.lanes[0].trainer.agent.q, expected.agent.q)


@pytest.mark.parametrize("later", [[0], [0] * 30, [7], [7, 0], list(range(1, 16))])
def test_restarting_never_costs_the_run_that_was_opened(later):
    tui_gold.train("7x17", seed=1, steps=500).save("run.npz")
    with game("run.npz", save="run.npz") as session:
        for steps in later:
            session.send(Game.restart).result()
            step(session, steps)
    assert tui_gold.load("run.npz").steps == 500 and 500 in steps_kept()
    if max(later):
        assert tui_gold.load("run-2.npz").steps == tui_gold.load(autosave.latest()).steps
        assert tui_gold.load("run-2.npz").steps == max(later)
    else:
        assert steps_kept() == [500] and not Path("run-2.npz").exists()


def test_an_empty_run_that_was_opened_is_not_worth_its_file():
    tui_gold.train("7x17", steps=0).save("run.npz")
    with game("run.npz", save="run.npz") as session:
        session.send(Game.restart)
        step(session, 2)
    assert tui_gold.load("run.npz").steps == 2


@pytest.mark.parametrize(("after", "saved", "kept"), [(0, 9, [9]), (4, 4, [4, 9])])
def test_save_gets_the_latest_run_with_work_in_it(after, saved, kept):
    with game(save="new.npz") as session:
        step(session, 9)
        session.send(Game.restart)
        step(session, after)
    assert (tui_gold.load("new.npz").steps, steps_kept()) == (saved, kept)


@pytest.mark.parametrize(("back", "saved", "kept"), [(2, 7, [7, 9]), (9, 9, [9])])
def test_going_back_keeps_the_furthest_point(back, saved, kept):
    with game(save="new.npz") as session:
        step(session, 9)
        for _ in range(back):
            session.send(Game.back).result()
    assert (tui_gold.load("new.npz").steps, steps_kept()) == (saved, kept)


def test_glances_push_out_nothing_and_edits_outlive_runs():
    with game() as session:
        session.send(Game.paint, [(0, 0)], BRUSH_FOR[Kind.WALL])
    edited = autosave.latest()
    with game(paused=False) as session:
        until(lambda: session.game.lanes[0].trainer.steps)
    assert list(state_directory().glob("*.npz")) == [edited]

    for steps in range(1, 13):
        with game() as session:
            step(session, steps)
    assert steps_kept() == list(range(3, 13))
    assert load_map(autosave.edits_of(edited)).kinds[0, 0] == Kind.WALL
    assert str(state_directory()) in autosave.other_edits(autosave.latest())[0]


def test_a_game_in_progress_has_one_file_that_is_written_only_after_a_change(monkeypatch):
    monkeypatch.setattr(autosave, "SECONDS_BETWEEN_SAVES", 0.01)
    state_directory().mkdir(parents=True, exist_ok=True)
    (draft := state_directory() / ".draft-killed.npz").touch()
    os.utime(draft, (0, 0))

    def has_saved(steps):
        return any(version == ("1", steps) for version in kept._on_disk.values())

    with game() as session:
        kept = session._between_turns.__self__
        for steps in (3, 6):
            step(session, 3)
            until(lambda: has_saved(steps))  # noqa: B023
            assert steps_kept("game-*") == [steps]
        written = autosave.latest().stat().st_mtime_ns
        session.look(Viewport())
        until(lambda: session.is_caught_up)
        assert kept.save_if_due() is None
    assert autosave.latest().stat().st_mtime_ns == written and not draft.exists()


def test_a_map_saved_over_its_file_keeps_its_seed_comments_and_mode():
    Path("mine.txt").write_text("title: Mine\n# Due on Friday\nseed: 7\n\nSFG\nFFF\n")
    Path("mine.txt").chmod(0o600)
    mode = Path("mine.txt").stat().st_mode
    with game("mine.txt") as session:
        session.send(Game.paint, [(1, 1)], BRUSH_FOR[Kind.WALL])
        session.send(Game.save, Path("mine.txt")).result()
    saved = load_map("mine.txt")
    assert saved.header["seed"] == 7 and saved.kinds[1, 1] == Kind.WALL
    assert Path("mine.txt").stat().st_mode == mode
    assert "# Due on Friday" in Path("mine.txt").read_text()
    tui_gold.train("mine.txt").save("run.npz")
    assert tui_gold.load("run.npz").problem.grid.comments == saved.comments != ()
    assert not list(state_directory().glob("*.txt"))


def test_a_file_of_another_kind_is_not_replaced_unawares(cli):
    Path("map.txt").write_text("SG")
    Path("notes.txt").write_text("Buy more milk")
    np.savez("data.npz", x=[1])
    assert overwrite_question(Path("map.txt")) == "map.txt already exists. Overwrite it?"
    assert "is not a map" in overwrite_question(Path("notes.txt"))
    with pytest.raises(tui_gold.InputError, match="not a saved run"):
        overwrite_question(Path("data.npz"))
    assert "not a saved run" in cli("play 2x2 --save data.npz", status=2)


def test_other_keys_than_the_kitty_protocols_are_left_alone():
    assert as_usual(events.Key("add", None)).character == "+"
    assert as_usual(events.Key("с", "с")).key == "с"


def lane_of(session):
    return session.game.lanes[0]


def test_after_an_on_policy_stop_another_algorithm_is_announced_however_slow_the_solver(
    monkeypatch,
):
    may_solve, prepare = threading.Event(), Judge.prepare
    with game("cliff", algo="expected-sarsa") as session:
        session.send(Game.change_speed, playback.Pace.toggle_turbo)
        until(lambda: lane_of(session).stopped_by == "optimal-while-exploring")
        monkeypatch.setattr("tui_gold.tui.live.lane.SOLVER_WAIT_SECONDS", 0)
        monkeypatch.setattr(Judge, "prepare", lambda judge: may_solve.wait(30) and prepare(judge))
        session.send(Game.choose, {"algo": "q-learning"}).result()
        until(lambda: lane_of(session).trainer.steps > 500_000)
        monkeypatch.setattr(Judge, "prepare", prepare)
        may_solve.set()
        until(lambda: lane_of(session).stopped_by == "optimal")


def test_a_run_that_went_past_its_stop_is_not_said_to_have_stopped_there():
    with game(save="run.npz", episodes=1) as session:
        session.send(Game.finish_episode).result()
        until(lambda: lane_of(session).as_run().stopped_by == "episodes")
        step(session, 3)
    assert tui_gold.load("run.npz").stopped_by is None
    assert tui_gold.train("run.npz").stopped_by == "optimal"


def test_going_back_over_a_change_of_stop_rule_brings_back_the_cap():
    with game(steps=100) as session:
        step(session, 20)
        session.send(Game.choose, {"until": "stable"}).result()
        step(session, 1)
        for _ in range(3):
            session.send(Game.back).result()
        session.send(Game.choose, {"alpha": 0.2}).result()
        session.send(Game.change_speed, playback.Pace.toggle_turbo)
        until(lambda: lane_of(session).stopped_by == "steps")
        assert lane_of(session).trainer.steps == 100


def test_a_planner_takes_over_the_table_but_not_the_learners_counts():
    with game() as session:
        step(session, 30)
        learnt = lane_of(session).trainer.agent.q.copy()
        session.send(Game.choose, {"algo": "value-iteration"}).result()
        planner = lane_of(session).trainer
        assert (planner.steps, planner.episodes) == (0, 0) and learnt.any()
        assert np.array_equal(planner.agent.q, learnt)
        session.send(Game.undo).result()
        assert lane_of(session).trainer.steps == 30


def test_a_new_game_that_saves_over_an_earlier_run_keeps_a_copy_of_it():
    tui_gold.train("cliff", steps=500).save("run.npz")
    with game("cliff", save="run.npz"):
        pass
    assert tui_gold.load("run.npz").steps == 0 and steps_kept("earlier-*") == [500]


def test_a_source_that_was_trained_further_during_the_game_is_kept():
    tui_gold.train("cliff", steps=500).save("run.npz")
    os.utime("run.npz", (0, 0))
    leaving = Leaving(Path("run.npz"), is_source=True)
    with game("run.npz") as session:
        tui_gold.train("run.npz", steps=200).save("run.npz")
    leaving.put_away(session.game, Autosaver(session.game))
    assert steps_kept("earlier-*") == [700]


@pytest.mark.parametrize(("algo", "goes_on"), [("sarsa", True), ("value-iteration", False)])
def test_a_planner_named_by_flag_does_not_pass_for_the_run_in_the_file(
    cli, monkeypatch, algo, goes_on
):
    launched = []
    monkeypatch.setattr("tui_gold.cli.play.launch", lambda options, _: launched.append(options))
    tui_gold.train("cliff", steps=500).save("run.npz")
    cli(f"play run.npz --save run.npz --algo {algo}")
    assert launched[0].saves_over_source == goes_on
