"""The keys and screens, driven through Textual's pilot."""

import asyncio
import sys
import time
from contextlib import asynccontextmanager
from pathlib import Path

import numpy as np
import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

import tui_gold
from tests.test_engine import trainer_on
from tui_gold.agents import method_named
from tui_gold.experiments.plan import line_up
from tui_gold.grid.generate import generate
from tui_gold.grid.kinds import Kind
from tui_gold.grid.library import load_map
from tui_gold.machine import state_directory
from tui_gold.render.look import Look, detect
from tui_gold.render.views import TRAIL, VALUES, VIEWS
from tui_gold.settings import ALGORITHMS, FIELDS
from tui_gold.tui import autosave, tour
from tui_gold.tui.app import GoldApp
from tui_gold.tui.live.game import Game
from tui_gold.tui.live.playback import Mode, Pace
from tui_gold.tui.options import Options


class Player:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def frame(self):
        return self.app.watching.session.frame

    @property
    def lane(self):
        return self.frame.lanes[0]

    @property
    def text(self):
        return "\n".join(
            strip.text.rstrip() for strip in self.app.screen._compositor.render_strips()
        )

    def point(self, cell):
        """The place on screen of a cell of the first board."""
        board = self.app.watching.boards[0]
        width, height = board.framing.cell_size
        return tuple(board.corner + (cell[1] * width + 1, cell[0] * height + height // 2))  # noqa: RUF005

    async def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.text
            await asyncio.sleep(0.01)
        await self.pilot.pause()

    def _has_settled(self):
        screen = self.app.watching
        if screen is None or self.app.screen is not screen:
            return True
        frame = self.frame
        if frame is None or frame.commands < screen.session.commands.sent:
            return False
        return frame.mode is not Mode.PAUSED or (
            screen.drawn is frame and all(lane.is_analysed for lane in frame.lanes)
        )

    async def press(self, *keys):
        await self.pilot.press(*keys)
        for _ in range(2):  # A banner that changes height asks for one more frame.
            await self.until(self._has_settled)


@asynccontextmanager
async def started(begin, size=(80, 24), look=None, **options):
    app = GoldApp(look or Look(), Options(**{"paused": True} | options), begin)
    try:
        async with app.run_test(size=size) as pilot:
            player = Player(app, pilot)
            await player.press()
            yield player
    finally:
        app.put_away()


def playing(source="7x17", size=(80, 24), look=None, options=None, **settings):
    return started(
        lambda app: app.play(trainer_on(source, **settings)), size, look, **options or {}
    )


class TextFile(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


@pytest.fixture
def as_drawn(snapshot):
    """These guard the layout. After a change that is meant: pytest --snapshot-update, and look."""
    return snapshot.use_extension(TextFile)


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["small", "large"])
async def test_views(as_drawn, size):
    trainer = trainer_on("7x17")
    trainer.advance(4000)
    async with started(lambda app: app.play(trainer), size) as player:
        pictures = []
        for key in "nvvvv":
            await player.press(key)
            pictures.append(player.text)
        assert "\n\n".join(pictures) == as_drawn


async def test_other_screens(as_drawn):
    async with playing("2x2", look=Look(None, "unicode")) as player:
        pictures = []
        for keys in (
            "n n ?",
            "escape o",
            "escape f",
            "escape m right 1 q",
            "escape m p",
            "escape z",
        ):
            for key in keys.split():  # One at a time, since nothing is redrawn behind a dialog.
                await player.press(key)
            pictures.append(player.text)
        assert "\n\n".join(pictures) == as_drawn


async def test_stepping_and_going_back():
    first, second = tui_gold.train("7x17", seed=1, episodes=2).lengths
    async with playing() as player:
        for keys, steps in (
            ("n", 1),
            ("e", first),
            ("e", first + second),
            ("b", first + second - 1),
            ("B", first),
            ("B", 0),
        ):
            await player.press(keys)
            assert f"Steps {steps} " in player.text and "Paused" in player.text
        await player.press("b")
        assert "nothing earlier" in player.text
        await player.press("e", "r")
        assert "Episode 0" in player.text and "Steps 0" in player.text


async def test_driving_is_learnt_from_and_explained():
    async with playing("2x2") as player:
        await player.press("d", "right", "down")
        assert "(0, 1) down, driven. Gold! Reward 10" in player.text
        assert "= 0.00 + 0.1 (10 + 0.9 × 0.00 − 0.00) = 1.00" in player.text
        assert (
            "You 8" in player.text and "Best 8" in player.text and player.lane.step.ending == "win"
        )
        await player.press("right")
        assert "= -0.20 + 0.1 (-2 + 0.9 × 1.00 + 0.20) = -0.29" in player.text
        await player.press("left", "down")
        assert player.lane.step.ending == "blast"


async def test_a_very_long_episode_can_be_interrupted():
    async with playing(["SF#G"], max_steps=10**9, algo="dyna-q") as player:
        await player.press("e")
        assert player.frame.mode is Mode.LEARNING
        await player.press("space")
        assert player.frame.mode is Mode.PAUSED and player.lane.steps > player.lane.episodes == 0


async def test_a_long_episode_pauses_at_its_end():
    async with playing(["SF#G"], max_steps=10**6, options={"kiosk": True}) as player:
        await player.press("e")
        await player.until(lambda: player.frame.mode is Mode.PAUSED)
        assert (player.lane.steps, player.lane.episodes) == (10**6, 1)


async def test_the_robots_moves_are_not_the_players_score():
    async with playing(["SFFG"]) as player:
        await player.press("n", "d", "right", "right", "right")
        assert player.lane.episodes == 1 and player.lane.player_returns == []


async def test_inspecting_by_key_and_click():
    async with playing() as player:
        await player.press("up", "l")
        assert "Q (2, 7)" in player.text
        await player.pilot.click(offset=player.point((5, 4)))
        await player.press()
        assert "Q (5, 4)" in player.text
        await player.press("escape")
        assert "Q (3, 6)" in player.text


async def test_a_stop_is_announced_once_and_the_walk_does_not_learn():
    expected = tui_gold.train("7x17", seed=1)
    async with playing() as player:
        await player.press("t")
        await player.until(lambda: "The best route is found: 6 steps" in player.text)
        await player.until(lambda: player.lane.robot == (4, 8))
        assert (player.frame.mode, player.lane.steps) == (Mode.WALKING, expected.steps)
        await player.press("+")
        await player.until(lambda: player.lane.steps > expected.steps + 2000)
        assert player.frame.mode is Mode.LEARNING
        await player.press("space", "g")
        assert player.frame.mode is Mode.WALKING


def test_left_alone_the_pace_strolls_and_then_covers_the_main_map():
    pace = Pace()
    taken = np.cumsum([pace.steps_due(0.05, 10**9) for _ in range(600)])
    assert taken[99] == pytest.approx(20, abs=1) and taken[-1] > 20_000
    pace.slower()
    assert not pace.is_automatic


@pytest.mark.slow
async def test_every_algorithm_steps_in_every_view():
    async with playing("4x4") as player:
        for algo in (*ALGORITHMS[1:], ALGORITHMS[0]):
            new, old = method_named(algo), player.lane.method
            is_same_kind = new.learns is old.learns and new.acts and old.acts
            steps = player.lane.steps if is_same_kind else 0
            await player.press("a", "n", "n", "v", "b")
            assert (player.lane.problem.settings.algo, player.lane.steps) == (algo, steps + 1)
            assert getattr(player.lane.method, "signal", player.lane.method.formula) in player.text


async def test_the_board_shows_what_a_trace_touched():
    async with playing(["SFFFG"], algo="sarsa-lambda") as player:
        await player.press("d", "right", "right", "right")
        assert player.lane.patch.touched.tolist() == [[True, True, True, False, False]]


async def test_editing_undoing_and_saving_with_questions():
    Path("mine.txt").write_text("precious")
    async with playing(["SFG", "FFF"], slip=0) as player:
        await player.press("e", "m", "right", "1")
        assert "the best takes 4" in player.text or "4 steps" in player.text
        await player.press("down", "2")
        assert "No gold can be reached" in player.text
        await player.press("u", "q")
        assert "unsaved edits" in player.text
        await player.press("y", *"mine.txt", "enter")
        assert "already exists" in player.text
        await player.press("n")
        assert Path("mine.txt").read_text() == "precious"
        await player.pilot.press("enter", "y")
        await player.until(lambda: player.app._exit)
    assert load_map("mine.txt").kinds.tolist() == [[1, 2, 5], [0, 0, 0]]


async def test_the_mouse_paints_and_erases():
    async with playing() as player:
        await player.press("m")
        for button, kind in ((1, Kind.WALL), (3, Kind.FLOOR)):
            await player.pilot.click(offset=player.point((0, 0)), button=button)
            await player.press()
            assert player.lane.problem.grid.kinds[0, 0] == kind


async def test_options_apply_live_and_errors_show_beside_the_field():
    async with playing() as player:
        await player.press("o")
        assert len(player.app.screen.query("Input")) == len(FIELDS)
        await player.press("space", "down", "7", "enter")
        assert any(
            "alpha" in line and "must be a number" in line for line in player.text.splitlines()
        )
        await player.press("backspace", *"0.5", "escape")
        assert "SARSA  α 0.5↓" in player.text


async def test_a_kiosk_touches_no_file():
    Path("secret.txt").write_text("SG")
    Path("rule.py").write_text("open('ran', 'w')")
    async with playing(options={"kiosk": True}) as player:
        await player.press("s")
        assert "nothing can be saved" in player.text
        await player.press("ctrl+p", "o", *"rule.py", "enter")
        assert "may name a Python file only" in player.text
        await player.press("escape", "p")
        assert "minefield" in player.text and "secret" not in player.text
    assert sorted(path.name for path in Path().iterdir()) == ["rule.py", "secret.txt"]


async def test_an_edited_map_is_not_described_as_if_unedited_and_saves_under_a_quoted_name():
    async with playing(size=(160, 48)) as player:
        assert "bombs bar the straight way" in player.text and "Before" not in player.text
        await player.press("m", "right", "1", "m")
        assert "Before any changes: The gold is close" in player.text
        await player.press("s")
        await player.press(*'"a b.txt"', "enter")
        await player.until(Path("a b.txt").exists)
        assert "about: Before any changes: The gold is close" in Path("a b.txt").read_text()
        await player.press("m", "u")
        await player.until(lambda: "Before" not in player.text)


async def test_the_picker_lists_maps_here_and_starts_one():
    Path("[b]mine.txt").write_text("title: [red]Mine\nSFG")
    Path("notes.txt").write_text("Buy more milk")
    async with started(lambda app: app.pick_map()) as player:
        await player.press(*["down"] * 6)
        assert (
            "./[b]mine.txt" in player.text
            and "[red]Mine" in player.text
            and "notes" not in player.text
        )
        await player.press("enter")
        await player.until(lambda: "Steps 0" in player.text)
        await player.press("n", "p", "enter")
        await player.until(lambda: "7x17 ·" in player.text)
        assert tui_gold.load(autosave.latest()).steps == 1


async def test_a_race_steps_each_learner_as_it_would_go_alone():
    racers = line_up(load_map("cliff"), {"algo": "sarsa,q-learning"}, {"seed": 1})
    async with started(lambda app: app.race(racers)) as player:
        await player.press(*"n" * 12, "b", "b")
        assert "SARSA" in player.text and "Q-learning" in player.text and "Steps 10" in player.text
    for trainer in racers.values():
        assert np.array_equal(
            trainer.agent.q,
            tui_gold.train("cliff", algo=trainer.problem.settings.algo, seed=1, steps=10).q,
        )


async def test_a_large_map_scrolls_and_zooms():
    async with playing(generate(300, 300, 1, hazards=0), gamma=0.99) as player:
        await player.press("d", *["down"] * 20)
        window = player.lane.framing.window
        assert (
            window.top > 0 and window.place_of((20, 0)) and player.lane.patch.q.shape == (16, 25, 4)
        )
        await player.press("z")
        assert "▀" in player.text and "1:10" in player.text


@pytest.mark.parametrize(
    "look", [Look("truecolor", light=True), Look("standard", "unicode"), Look(None, "ascii")]
)
async def test_resizing_is_safe_in_every_view(look):
    async with playing("windy", look=look, options={"paused": False}) as player:
        for size, view in zip(
            [(200, 50), (80, 22), (120, 36), (80, 24), (99, 29)], VIEWS, strict=True
        ):
            await player.pilot.resize_terminal(30, 8)
            await player.until(lambda: "too small" in player.text)
            await player.pilot.resize_terminal(*size)
            await player.until(lambda: f"{view.name} " in player.text and "Steps" in player.text)  # noqa: B023
            await player.press("z", "T", "v")


async def test_a_students_mistake_pauses_the_game():
    Path("rule.py").write_text("def target(t):\n    return t.next_q[t.state]")
    async with playing(algo="rule.py") as player:
        await player.press("space")
        await player.until(lambda: "rule.py, line 2: IndexError" in player.text)
        assert (player.frame.mode, player.lane.steps) == (Mode.PAUSED, 0)


@pytest.mark.slow
async def test_the_tour_visits_every_scene_and_hands_over(monkeypatch):
    begin = tour.Tour._begin
    monkeypatch.setattr(
        tour.Tour, "_begin", lambda self, beat: begin(self, beat._replace(seconds=0.1))
    )
    async with started(lambda app: app.start_tour(), paused=False) as player:
        for words in (
            "knowing nothing",
            "from 0.00 to",
            "The best sum",
            "SARSA counts",
            "the wall moves",
            "knowing nothing",
        ):
            await player.until(lambda: words in " ".join(player.text.split()))  # noqa: B023
        await player.press("x")
        assert player.app.tour is None and "It is yours" in player.text


async def test_the_key_that_ends_the_tour_does_not_dismiss_its_own_notice():
    async with started(lambda app: app.start_tour(), paused=False) as player:
        player.app.watching.session.send(Game.tell, "An older notice.")
        await player.until(lambda: player.app.watching.drawn.notice)
        await player.press("x")
        assert "It is yours" in player.text
        await player.press("x")
        assert "It is yours" not in player.text


async def test_quitting_the_tour_does_not_displace_the_last_game():
    async with started(lambda app: app.start_tour(), paused=False) as player:
        await player.pilot.press("q")
    assert not state_directory().exists()


def test_the_state_directory_stays_small():
    state_directory().mkdir(parents=True, exist_ok=True)
    for steps in range(14):
        tui_gold.train("2x2", steps=steps).save(autosave.new_game(f"game {steps:02}"))
        autosave.tidy()
    assert len(list(state_directory().iterdir())) == autosave.MOST_GAMES
    assert tui_gold.load(autosave.latest()).steps == 13


@pytest.mark.parametrize(
    ("locale", "term", "glyphs"),
    [
        ("en_GB.UTF-8", "xterm-256color", "emoji"),
        ("C", "xterm", "ascii"),
        ("C.UTF-8", "linux", "ascii"),
        ("C.UTF-8", "screen", "unicode"),
    ],
)
def test_glyphs_suit_the_terminal(monkeypatch, locale, term, glyphs):
    if locale == "C" and sys.platform == "win32":
        pytest.skip("Windows has no LC_ALL")
    monkeypatch.setenv("LC_ALL", locale)
    monkeypatch.setenv("TERM", term)
    assert detect("256").glyph_set == glyphs


@pytest.mark.parametrize("size", [(80, 24), (160, 48)], ids=["small", "large"])
@pytest.mark.parametrize(
    ("step", "gold", "best"), [(-0.002, 0.01, "0.004"), (-0.1, 0.3, "0"), (-2, 10, "4")]
)
async def test_the_best_reward_is_shown_as_zero_only_if_it_is(tmp_path, size, step, gold, best):
    corridor = tmp_path / "corridor.txt"
    corridor.write_text("S...G\n")  # Three plain moves, then the gold.
    async with playing(str(corridor), size, step_reward=step, gold_reward=gold) as player:
        await player.until(lambda: "┄ best" in player.text)
        assert player.text.split("┄ best ")[1].split()[0] == best


async def test_the_view_follows_the_method_until_the_player_chooses_one():
    async with playing("4x4", algo="prioritized-sweeping") as player:
        await player.press("a")
        assert "Value iteration" in player.text and player.app.screen.view is VALUES
        await player.press("u")
        assert player.app.screen.view is TRAIL
        await player.press("v", "v", "v", "v", "v", "a")
        assert "Value iteration" in player.text and player.app.screen.view is TRAIL
