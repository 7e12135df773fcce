"""`check`: right agents pass, mistakes are named, and one student's accident harms no other."""

import csv
import json
import re
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

import tui_gold
from tests.homework import LEARN, MAX, PLAIN, RIGHT, SARSA, WRONG, class_in, edited, saved
from tui_gold.grading import process
from tui_gold.student.choice_test import FALSE_ALARM, is_epsilon_greedy
from tui_gold.student.probes import CHOICE_STATES, EPSILONS, SAMPLES, Choices


def results(cli, *words, status):
    found = json.loads(cli("check --json", *words, status=status))["results"]
    return {Path(result["file"]).stem: result for result in found}


@pytest.mark.parametrize("style", RIGHT)
def test_a_right_agent_passes_however_it_is_written(style):
    method, source = RIGHT[style]
    grade = tui_gold.check(class_in(source), method)
    assert grade.passed and grade.score == 1, grade
    assert all(finding.startswith("Remark: ") for finding in grade.findings)


@pytest.mark.parametrize("mistake", WRONG)
def test_each_usual_mistake_is_named(mistake):
    method, source, words = WRONG[mistake]
    grade = tui_gold.check(class_in(source), method)
    assert not grade.passed and grade.score < 1
    assert words in grade.findings[0], grade


def test_several_mistakes_are_all_named_and_each_part_is_scored():
    source = edited(PLAIN, "self.gamma * ", "", "0 if done else ", "", "() < self", "() > self")
    grade = tui_gold.check(class_in(source))
    for words in ("No discount", "past the end", "Epsilon is inverted"):
        assert words in str(grade)
    assert grade.score == 0.2  # It still takes the best action most often.


def test_the_first_difference_adds_up_as_printed():
    finding = tui_gold.check(class_in(WRONG["no discount"][1])).findings[1]
    worked, right, theirs = re.search(
        r"\] = ([^=]*) = (\S+)\. Yours has (\S+)\.$", finding
    ).groups()
    worked = worked.replace("×", "*").replace("−", "-")
    assert eval(worked) == pytest.approx(float(right))
    assert eval(worked.replace("0.8 * ", "")) == pytest.approx(float(theirs))


def test_ties_broken_one_way_are_only_a_remark():
    assert "Ties are always broken one way" in tui_gold.check(class_in(PLAIN)).findings[0]
    assert tui_gold.check(class_in(RIGHT["a dict by pair, and other names"][1])).findings == []


@pytest.mark.parametrize("epsilon", EPSILONS)
def test_the_false_alarm_rate_by_the_exact_binomial(epsilon):
    """With three best actions, the test is of the fourth's count alone."""
    refused = [
        n
        for n in range(SAMPLES + 1)
        if not is_epsilon_greedy(Choices([[1, 1, 1, 0]], [[SAMPLES - n, 0, 0, n]]), epsilon)
    ]
    assert 0 < binom.pmf(refused, SAMPLES, epsilon / 4).sum() < 2 * FALSE_ALARM
    assert len(EPSILONS) * len(CHOICE_STATES) * 4 * 2 * FALSE_ALARM < 1e-7


@given(st.integers(0, 2**32), st.sampled_from(EPSILONS))
def test_honest_counts_pass_and_half_the_exploring_does_not(seed, epsilon):
    def counted(rate):
        chances = np.array([1 - rate, 0, 0, 0]) + rate / 4
        counts = np.random.default_rng(seed).multinomial(SAMPLES, chances, size=4)
        return Choices([[1, 0, 0, 0]] * 4, counts.tolist())

    assert is_epsilon_greedy(counted(epsilon), epsilon)
    assert not is_epsilon_greedy(counted(0.3), 0.6)


def test_a_rule_that_forgets_gamma_is_found_out(cli):
    saved("def target(t):\n    return t.reward + t.next_q.max()\n", "bad.py")
    saved("def target(t):\n    return t.reward + t.gamma * max(t.next_q)\n", "good.py")
    found = results(cli, "bad.py", "good.py", status=1)
    assert found["good"]["passed"] and "No discount" in found["bad"]["findings"][0]


@pytest.mark.parametrize("method", ["q-learning", "sarsa", "expected-sarsa"])
def test_the_starter_scores_nothing_until_it_is_filled_in(cli, method):
    skeleton = cli("starter", method)
    assert skeleton.isascii()
    grade = tui_gold.check(class_in(skeleton), method)
    assert grade.score == 0 and "still to be written" in grade.findings[0]
    future = {
        "q-learning": "self.q[next_obs].max()",
        "sarsa": "self.q[next_obs, next_action]",
        "expected-sarsa": f"(1 - self.epsilon) * {MAX} + self.epsilon * self.q[next_obs].mean()",
    }[method]
    filled = edited(
        skeleton,
        'raise NotImplementedError("sample is still to be written")',
        "return np.random.randint(4) if np.random.rand() < self.epsilon else self.q[obs].argmax()",
        'raise NotImplementedError("learn is still to be written")',
        f"self.q[obs, action] += self.alpha * (reward + self.gamma * ({future}) * (not done)"
        " - self.q[obs, action])",
    )
    # As `>` writes it in Windows PowerShell.
    Path("agent.py").write_text(filled, encoding="utf-16", newline="\r\n")
    assert "1 of 1 file passed" in cli("check agent.py")


def in_learn(line):
    return edited(PLAIN, LEARN, f"        {line}\n{LEARN}")


ACCIDENTS = {
    "syntax": (PLAIN + "def (", "line 18: SyntaxError"),
    "empty": ("", "no class Agent"),
    "asks": (PLAIN + "name = input('Name? ')", "line 18: it waits for input()"),
    "leaves": ("import sys\nsys.exit(0)\n" + PLAIN, "line 2: it calls sys.exit"),
    "dies": (in_learn("import os; os._exit(3)"), "exit status 3"),
    "script": (
        PLAIN + "a = Agent(2, 2, .1, .9, .1)\nwhile True:\n    a.sample(0)",
        "training script",
    ),
    "hangs": (in_learn("while True: print('x' * 999)"), "line 15: stuck in learn"),
    "hangs_in_c": (in_learn("sum(range(10**15))"), "did not finish in 7 s"),
    "hungry": (in_learn("self.x = [bytes([n]) * 10**7 for n in range(30)]"), "memory"),
    "imports": ("import no_such_gym\n" + PLAIN, "line 1: ModuleNotFoundError"),
    "returns_none": (edited(PLAIN, "return np.argmax", "np.argmax"), "0 to 3, not None"),
}
HARMLESS = {
    "random": PLAIN,
    "chatty": in_learn("print('x' * 999)"),
    "writes": PLAIN + "open('junk', 'w').close(); open(__file__, 'w').close()",
    "short_script": PLAIN + "a = Agent(2, 2, .1, .9, .1)\nfor _ in range(99):\n    a.sample(0)",
    "guarded": PLAIN + "if __name__ == '__main__':\n    input()",
}


@pytest.mark.slow
def test_an_accident_is_that_students_finding_and_nobody_elses(cli, monkeypatch):
    monkeypatch.setattr(process, "MOST_MEGABYTES", 150)
    sources = {name: source for name, (source, _) in ACCIDENTS.items()} | HARMLESS
    for name, source in sources.items():
        saved(source, f"class/{name}.py")
    before = set(psutil.Process().children(recursive=True))
    found = results(cli, "class", "--timeout", 7, status=1)
    for name, (_, words) in ACCIDENTS.items():
        assert not found[name]["passed"] and words in found[name]["findings"][0], found[name]
    assert [name for name in HARMLESS if not found[name]["passed"]] == []
    assert found["asks"]["score"] == found["script"]["score"] == 0.8  # Their agents are right.
    assert "printed" in found["chatty"]["findings"][-1]
    assert "training script" in found["short_script"]["findings"][-1]
    assert {path.name: path.read_text() for path in Path("class").iterdir()} == {
        f"{name}.py": source for name, source in sources.items()
    }
    assert not Path("junk").exists() and set(psutil.Process().children(recursive=True)) <= before


def test_a_class_gets_a_table_pages_and_gradescopes_file(cli):
    saved("from helper import ZERO\n" + edited(SARSA, "0 if", "ZERO if"), "in/ada/agent.py")
    saved("ZERO = 0", "in/ada/helper.py")
    saved(PLAIN, "in/bo/agent.py")
    saved("raise ValueError('[red]\\x1b[2J <b>![x](y)</b>')", "in/=1+1.py")
    saved("{}", "in/cy.ipynb")
    printed = cli("check in --as sarsa --out out --gradescope results.json --points 30", status=1)
    assert "1 of 3 files passed" in printed and "cy.ipynb" in printed
    assert "[red]" in printed and "\x1b" not in printed

    rows = list(csv.DictReader(Path("out/grades.csv").read_text(encoding="utf-8").splitlines()))
    assert [(row["passed"], row["score"]) for row in rows] == [
        ("false", "0"), ("true", "1"), ("false", "0.6"),
    ]  # fmt: skip
    assert rows[0]["findings"].startswith("'=1+1.py")
    pages = [Path("out", row["feedback"]).read_text(encoding="utf-8") for row in rows]
    assert "<b>" not in pages[0] and "![" not in pages[0] and "uses the max" in pages[2]
    scope = json.loads(Path("results.json").read_text())
    assert scope["score"] == 16 == sum(test["score"] for test in scope["tests"])
    assert [test["status"] for test in scope["tests"]] == ["failed", "passed", "failed"]


def test_late_work_joins_the_grades_and_a_second_try_replaces_only_its_own(cli):
    def sheet():
        rows = csv.DictReader(Path("out/grades.csv").read_text(encoding="utf-8").splitlines())
        return sorted(
            (Path(row["file"]).as_posix(), row["passed"], row["feedback"]) for row in rows
        )

    saved(PLAIN, "in/ada.py")
    saved(SARSA, "in/bo/agent.py")
    cli("check in --as q-learning --out out", status=1)
    saved(SARSA, "late/ada.py")
    saved(PLAIN, "in/bo/agent.py")
    printed = cli("check late/ada.py in/bo/../bo/agent.py --as q-learning --out out", status=1)
    assert "keeps the grades of 1 other file" in printed
    assert sheet() == [
        ("in/ada.py", "true", "ada.md"),
        ("in/bo/../bo/agent.py", "true", "bo-agent.md"),
        ("late/ada.py", "false", "late-ada.md"),
    ]
    saved(SARSA, "later/ada.py")
    cli("check later/ada.py --as q-learning --out out", status=1)
    assert sheet()[3] == ("later/ada.py", "false", "ada-2.md")
    assert "It passed" in Path("out/ada.md").read_text(encoding="utf-8")


def test_grades_replace_earlier_grades_and_nothing_else(cli):
    saved(PLAIN)
    for _ in range(2):
        cli("check agent.py --out out --gradescope results.json")
    Path("out/grades.csv").write_text("name,mark\n")
    assert "would be lost" in cli("check agent.py --out out", status=2)
    assert "would be lost" in cli("check agent.py --gradescope agent.py", status=2)
    assert "Did you mean sarsa" in cli("check agent.py --as sarza", status=2)
    assert "no file or folder" in cli("check nobody.py", status=2)
    assert "no .py file" in cli("check out", status=2)


def test_one_students_folder_is_graded_once_whatever_else_it_holds(cli):
    Path("in").mkdir()
    Path("in/agent.py").write_text("# Zoë\nimport utils\n" + PLAIN, encoding="cp1252")
    saved("", "in/utils.py")
    saved("from agent import Agent", "in/test_agent.py")
    assert list(results(cli, "in", "--gradescope", "r.json", "--points", 10, status=0)) == ["agent"]
    assert json.loads(Path("r.json").read_text())["score"] == 10


def test_an_agent_that_does_nothing_scores_nothing():
    idle = edited(
        WRONG["never stores"][1], "        if random", "        return 0\n        if random"
    )
    assert tui_gold.check(class_in(idle)).score == 0


def test_a_grader_that_cannot_start_gives_no_student_a_zero(cli, monkeypatch):
    Path("agent.py").write_text("def target(t):\n    return t.reward\n")
    monkeypatch.setitem(process._ENVIRONMENT, "PYTHONHASHSEED", "not a number")
    assert "The grader could not start" in cli("check agent.py", status=2)
