"""The bundled puzzles, a teacher's own, and their screens."""

import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tui_gold
from tests.test_screens import playing, started
from tui_gold import InputError
from tui_gold.grid.files.reader import read_map
from tui_gold.grid.files.writer import write_map
from tui_gold.machine import state_directory
from tui_gold.puzzles.course import course, find_puzzle
from tui_gold.puzzles.puzzle import Answer, read_puzzle
from tui_gold.puzzles.verdict import judge

# The intended answer; a tempting wrong one; and a forbidden change.
ANSWERS = {
    "drive": ("--route UURRDRRRDRRR", "--route RRRRRRRR", "--route RRRRRRRR --gold-reward 99"),
    "one-update": ("--guess 0.5", "--guess 1", "--guess 2 --alpha 1"),
    "far-gold": ("--gamma 0.9", "--gamma 0.8", "--step-reward 1"),
    "bomb": ("--hazard-reward -100", "--hazard-reward -50 --gold-reward 20", "--step-reward -1"),
    "bridge": ("--slip 0.01", "--gamma 1", "--slip 0"),
    "farm": ("--cell 1,7", "--cell 2,2", "--cell 1,7 --cell 2,2"),
    "explore": ("--epsilon 0.9", "--epsilon 0.1", "--initial-q 10"),
    "optimist": ("--initial-q 10", "--initial-q 1", "--epsilon 1 --episodes 9000"),
    "thin-ice": ("--alpha 0.2", "--alpha 0.01", "--slip 0"),
    "cliff": ("--algo sarsa", "--alpha 0.1", "--epsilon 0"),
    "maze": ("--planning-steps 50", "--alpha 1", "--episodes 100"),
    "key": ("--cell 2,12", "--cell 0,10", "--cell 0,10 --cell 3,6"),
}
OWN = """title: Mine
task: Do it.
may-change: gamma
solved-when: best reaches 0,0
step-reward: 0

+1 S . . +3
"""


def check(cli, name, flags, status):
    return " ".join(cli(f"puzzles {name} --check {flags}", status=status).split())


def solved(cli):
    return [each["name"] for each in json.loads(cli("puzzles --json"))["puzzles"] if each["solved"]]


def test_there_are_twelve_each_with_its_words(cli):
    assert [puzzle.name for puzzle in course()] == list(ANSWERS)
    assert all(puzzle.task and puzzle.hint and puzzle.lesson for puzzle in course())
    assert len(cli("puzzles").splitlines()) == 12 and find_puzzle("03") is find_puzzle("far-gold")


@pytest.mark.parametrize("name", ANSWERS)
def test_only_the_intended_answer_solves_it(name, cli):
    intended, tempting, forbidden = ANSWERS[name]
    check(cli, name, "", 1)
    assert "but not" not in check(cli, name, tempting, 1)
    refusal = check(cli, name, forbidden, 1)
    assert "but not" in refusal or "must be" in refusal
    assert "but not" in check(cli, name, f"{intended} --max-steps 999", 1)
    assert solved(cli) == []
    assert find_puzzle(name).lesson in check(cli, name, intended, 0)
    assert solved(cli) == [name]


@given(st.floats(0.01, 1))
def test_the_far_gold_wins_just_when_arithmetic_says(gamma):
    verdict = judge(find_puzzle("far-gold"), Answer({"gamma": gamma}))
    assert verdict.solved == (10 * gamma**10 > 2)


@pytest.mark.parametrize("name", ["farm", "key"])
def test_just_one_cell_will_do(name):
    puzzle = find_puzzle(name)
    cells = np.ndindex(puzzle.grid.kinds.shape)
    right = [f"--cell {r},{c}" for r, c in cells if judge(puzzle, Answer(cells=((r, c),))).solved]
    assert right == [ANSWERS[name][0]]


def test_a_learners_verdict_is_the_mean_that_a_sweep_finds():
    cliff = find_puzzle("cliff")
    mean = tui_gold.sweep([cliff.grid], seeds=40).summary[0].mean_return.mean
    assert f"Over 40 runs, it earns {mean:.1f} " in judge(cliff, Answer()).text


@pytest.mark.parametrize(
    ("guess", "why"), [(2, "is the target"), (1, "leaves out gamma"), (0.6, "is too high")]
)
def test_a_wrong_guess_is_told_why_but_not_the_answer(guess, why):
    text = judge(find_puzzle("one-update"), Answer(guess=guess)).text
    assert why in text and "0.5" not in text


@pytest.mark.parametrize(
    ("goal", "is_met"),
    [
        ("best reaches gold", True),
        ("best reaches 0,0 at least 1%", False),
        ("The best policy reaches (0, 3).", True),
        ("best reaches 0,4 in 2 steps", False),
        ("best reaches 0,4 within 3 steps >= 100%", True),
        ("best reaches 0,0 at most 0%", True),
        ("best earns at least 3", True),
        ("best earns at most 2.5", False),
        ("learner is optimal\nepisodes: 300\nepsilon: 1", True),
        ("learner is optimal\nepisodes: 1", False),
    ],
)
def test_each_form_of_goal(goal, is_met):
    puzzle = read_puzzle(read_map(OWN.replace("best reaches 0,0", goal)))
    assert judge(puzzle, Answer()).solved == is_met


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("gamma", "gama", "Line 3: There is no setting called 'gama'. Did you mean gamma"),
        ("gamma", "gamma 0.9 to 0.1", "Line 3: A range of gamma"),
        ("gamma", "gamma 0 to 7", "Line 3: gamma must be a number from 0 to 1"),
        ("gamma", "algo evil.py", "Line 3: algo may name a Python file only"),
        ("gamma", "seed", "Line 3: The seed cannot"),
        ("gamma", "2 dragons", "Line 3: 'dragon' is none of"),
        ("may-change: gamma", "", "Line 4: The player can do nothing"),
        ("may-change", "may change", None),
        (
            "may-change",
            "may chnage",
            "Line 3: A puzzle has no 'may-chnage'. Did you mean may-change",
        ),
        ("best reaches", "best finds", "Line 4: 'best finds 0,0' is no goal"),
        ("best", "bets", "Line 4: A goal is of the best.*Did you mean best"),
        ("0,0", "0,9", "Line 4: 0,9 is off the map"),
        ("0,0", "0,0 at least 90", "Line 4: '90' must be a number from 0 to 1, or a percentage"),
        ("best", "learner", "Line 4: A learner needs a length"),
        ("best", "driver", "Line 4: A puzzle for a driver has no may-change"),
        ("solved-when:", "solved-when", "Line 4: A colon must follow"),
        ("gamma", "epsilon", "Line 4: Nothing that may change"),
        ("Do it.", "", "Line 2: task is empty"),
        ("Do it.", 'Mind Q[s][a] = ["S", "G"], {1: 2} # and more', None),
        ("solved-when: best reaches 0,0", "", "needs a line that starts `solved-when:`"),
    ],
)
def test_a_mistake_in_the_header_is_named_with_its_line(old, new, message):
    Path("own.txt").write_text(OWN.replace(old, new))
    if message is None:
        assert judge(find_puzzle("own.txt"), Answer({"gamma": 0.1})).solved
    else:
        with pytest.raises(InputError, match=f"^own.txt: .*{message}"):
            find_puzzle("own.txt")


def test_a_text_may_be_wrapped():
    text = OWN.replace("Do it.", "Do it,\nand do it\n  Remember: do so\nwell.")
    assert read_puzzle(read_map(text)).task == "Do it, and do it Remember: do so well."


@pytest.mark.parametrize("cell", ["0,0", "0,4"])
def test_neither_of_two_tied_routes_is_the_best_policys_own(cell):
    text = OWN.replace("+1 S . . +3", "+5 . S . +5").replace("0,0", cell)
    assert "50% of the time" in judge(read_puzzle(read_map(text)), Answer()).text


def test_a_puzzle_is_still_a_map_and_survives_saving(cli):
    grid = read_map(OWN.replace("\n", "\r\n").encode("utf-16"))
    assert [line[1:] for line in read_map(write_map(grid)).puzzle] == [
        line[1:] for line in grid.puzzle
    ]
    Path("far-gold").write_text(OWN)
    assert "Optimal" in cli("train far-gold --seed 1 --epsilon 1")
    check(cli, "far-gold", "--gamma 0.1", 0)
    assert solved(cli) == []  # It only shares the name.


def opened(name, **options):
    return started(lambda app: app.open_puzzle(name and find_puzzle(name)), **options)


async def verdict_of(player):
    """Skips the watching."""
    await player.until(lambda: player.app.watching and player.app.watching.boards)
    screen = player.app.watching
    if screen.verdict is None:
        screen._shown_from = 0.0
    await player.until(lambda: screen.verdict)
    return screen.verdict


KEYS = {
    "drive": "up up right right down right right right down right right right",
    "one-update": "enter enter enter 2 enter 0 full_stop 5 enter",
    "far-gold": "right right right right enter",
    "bomb": "down minus 2 0 0 enter",
    "bridge": "down left left left left left enter",
    "farm": "up right right enter",
    "explore": "down 1 enter",
    "optimist": "down right right right enter",
    "thin-ice": "full_stop 2 enter",
    "cliff": "down right enter",
    "maze": "up right right right right enter",
    "key": "enter right right right right right right enter",
}


@pytest.mark.slow
async def test_the_whole_course_can_be_played_with_every_word_on_screen():
    def shows(words):
        return words in " ".join(player.text.split())

    async with opened("drive") as player:
        for puzzle in course():
            await player.until(lambda p=puzzle: shows(p.task))
            await player.press("?" if puzzle.dials else "h")
            assert shows(puzzle.hint)
            if puzzle.dials or puzzle.cells:
                assert not (await verdict_of(player)).solved
            await player.press(*KEYS[puzzle.name].split())
            assert shows((await verdict_of(player)).text) and shows(puzzle.lesson), player.text
            await player.pilot.press("enter")
        await player.until(lambda: shows("12 of 12 solved. Well done"))
    assert not list(state_directory().glob("*.npz"))


async def test_a_value_that_is_not_allowed_is_refused_and_a_kiosk_keeps_nothing():
    async with opened("bridge", kiosk=True) as player:
        await verdict_of(player)
        await player.press("down", "0", "enter")
        assert "slip must be 0.01 to 0.2 here" in player.text
        await player.press("right", "enter")
        assert (await verdict_of(player)).solved and "1 of 12" in player.text
    assert not state_directory().exists()


@pytest.mark.parametrize(
    ("keys", "shown"), [([], "7x17 · Q-learning"), (["up"], "take over"), (["up", "up"], "0 of 12")]
)
async def test_the_opening_screen_offers_play_the_tour_and_puzzles(keys, shown):
    async with started(lambda app: app.pick_map()) as player:
        await player.press(*keys, "enter")
        await player.until(lambda: shown in " ".join(player.text.split()))


async def test_a_game_can_be_taken_up_again_after_the_puzzles_and_the_tour():
    async with playing("4x4") as player:
        await player.press("n", "n", "n", "p", "up", "enter")
        await player.until(lambda: "take over" in " ".join(player.text.split()))
        await player.press("space", "space", "escape", "p", "up", "up", "enter")
        await player.until(lambda: "0 of 12" in player.text)
        await player.press("escape", "home", "enter")
        await player.until(lambda: "Steps 3" in player.text and "4x4" in player.text)


def test_a_wall_on_a_wall_is_no_answer(cli):
    assert "leave (2, 7) as it is" in check(cli, "key", "--cell 2,7", 1)
