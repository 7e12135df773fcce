"""When a learner's policy is judged against the exact best, and the judging that Python does."""

from tui_gold.dp.judge import Judge, Scratch
from tui_gold.episodes import stop_rules
from tui_gold.episodes.log import Log
from tui_gold.episodes.stop_rules import NEVER, OPTIMAL, OPTIMAL_WHILE_EXPLORING, EpisodeCheck
from tui_gold.jit import Array
from tui_gold.problem import Problem

# Judging a policy from more starts than this takes longer than the episode that came before.
FEW_STARTS = 16
# In a stochastic MDP, a verdict on more states than this is slow enough to be felt in the game.
LARGE_MAP = 10_000


def judge_for(problem: Problem, on_policy: bool) -> Judge:
    settings = problem.settings
    # An agent whose exploring decays, or goes by softmax, has no one best policy to be held to.
    is_steady = settings.exploration == "epsilon-greedy" and settings.epsilon_decay == 1
    return Judge(problem.mdp, settings.gamma, settings.epsilon if on_policy and is_steady else 0.0)


def episode_check(problem: Problem, judge: Judge | None) -> EpisodeCheck:
    """The loop judges every episode where that is cheap, or where the run waits for it."""
    mdp, is_awaited = problem.mdp, problem.settings.until == "optimal"
    if not mdp.is_deterministic or (len(mdp.starts) > FEW_STARTS and not is_awaited):
        return EpisodeCheck(at_intervals=True)
    if judge is None:
        return EpisodeCheck()
    exploring = judge.routes_exploring if judge.epsilon else stop_rules.NO_ROUTES
    return EpisodeCheck(False, judge.routes, exploring, Scratch.for_states(mdp.n_states))


def judge_now(problem: Problem, judge: Judge | None, policy: Array, log: Log) -> int:
    """Give a verdict, and set the next further off. Returns the verdict that has held, or NEVER."""
    progress, n_states = log.progress[0], problem.mdp.n_states
    first_step = int(log.verdict[0]["first_step"])
    steps, verdict = int(progress["steps"]) - first_step, NEVER
    is_awaited = problem.settings.until == "optimal"
    is_eager = is_awaited and n_states <= LARGE_MAP
    # The first verdict costs about a thousand steps for each state, and should be a small share.
    first_due = n_states if is_eager else n_states * (2000 if is_awaited else 10_000)
    if judge and steps >= first_due:
        if judge.is_optimal(policy):
            verdict = OPTIMAL
        elif judge.is_optimal_while_exploring(policy):
            verdict = OPTIMAL_WHILE_EXPLORING
    stop_rules.note_verdict(log, verdict)
    growth = 0.05 if is_eager else 0.1
    if is_eager and verdict != NEVER:
        growth = 0.02  # Look closely at whether it holds.
    progress["check_due"] = first_step + max(steps + n_states, int(steps * (1 + growth)), first_due)
    return int(stop_rules.held_verdict(log))


def still_converged_at(judge: Judge, policy: Array, log: Log) -> int | None:
    """`converged_at`, unless the steps since the latest verdict have undone it."""
    since, latest, progress = stop_rules.converged_at(log), log.verdict[0], log.progress[0]
    is_fresh = latest["judged"] == progress["episodes"] and not progress["episode_steps"]
    if since is None or is_fresh:
        return since
    if latest["verdict"] == OPTIMAL:
        return since if judge.is_optimal(policy) else None
    if latest["verdict"] == OPTIMAL_WHILE_EXPLORING:
        return since if judge.is_optimal_while_exploring(policy) else None
    return since
