"""What the map is about, and what the things on the board mean."""

from collections.abc import Sequence

import numpy as np
from rich.style import Style
from rich.text import Text
from textual.geometry import Size

from tui_gold.agents.agent import Learns
from tui_gold.grid.kinds import Kind
from tui_gold.render.colours import Colours
from tui_gold.render.look import Look
from tui_gold.render.rewards import (
    HATCH,
    describe_rewards,
    describe_rules,
    has_hatching,
    has_mud,
    own_rewards,
    reward_label,
    rewards_of,
)
from tui_gold.render.things import CHANGING
from tui_gold.render.tiles import glyph_ground
from tui_gold.tui.brushes import BRUSHES, Brush
from tui_gold.tui.layout import NARROWEST_CHART
from tui_gold.tui.live.frames import LaneFrame
from tui_gold.tui.widgets.page import Line, heading, packed, wrapped


def swatch(glyph: str, paper: str, colours: Colours, look: Look) -> Text:
    """A cell of two columns."""
    text = Text(glyph or (" " if look.depth else paper) * 2)
    text.truncate(2, pad=True)
    if look.depth:
        text.style = Style(color=colours.ink_on(paper), bgcolor=paper)
    elif glyph and paper == "█":
        text.style = Style(reverse=True)
    return text


def kind_swatch(kind: Kind, look: Look, hazard: str) -> Text:
    colours = look.colours(hazard)
    paper = colours.floors[0] if kind is Kind.FLOOR else glyph_ground(kind, look, hazard)
    return swatch(look.glyph_of(kind, hazard), paper, colours, look)


def other_swatch(name: str, look: Look, hazard: str) -> Text:
    """For "mud", "guard" or "change", which are not kinds of cell."""
    colours = look.colours(hazard)
    glyph, paper = {
        "mud": (HATCH * 2, colours.grounds["mud"][0]),
        "guard": (look.glyphs.guard, colours.grounds["guard"][0]),
        "change": (f" {CHANGING}", colours.inks["y"]),
    }[name]
    return swatch(glyph, paper, colours, look)


def brush_lines(chosen: Brush, look: Look, hazard: str, width: int) -> list[Text]:
    """The brushes, in columns."""
    entries = []
    for brush in BRUSHES:
        kind, style = brush.kind, "bold reverse" if brush is chosen else ""
        name = brush.name if kind is None else kind.called(hazard)
        cell = other_swatch(name, look, hazard) if kind is None else kind_swatch(kind, look, hazard)
        entries.append(Text.assemble(cell, " ", (f"{brush.keys[0]} {name}", style)))
    across = min(max(width // 12, 1), 5)
    columns = [entries[first::across] for first in range(across)]
    for column in columns[:-1]:
        widest = max(entry.cell_len for entry in column)
        for entry in column:
            entry.pad_right(widest - entry.cell_len + (1 if width < 13 * across else 2))
    return [
        Text().join(entries[first : first + across]) for first in range(0, len(entries), across)
    ]


def legend(look: Look, lanes: Sequence[LaneFrame], *, in_full: bool) -> list[Text]:
    """Only what can appear on these learners' boards."""
    grid, settings = lanes[0].problem.grid, lanes[0].problem.settings
    glyphs, hazard, colours = look.glyphs, settings.hazard, look.colours(settings.hazard)
    learners = [lane.method for lane in lanes if lane.method.acts]
    entries = []
    for kind in sorted(own_rewards(grid), key=lambda kind: (not kind.rules.can_stand, -kind)):
        if kind is not Kind.FLOOR:
            meaning = kind.appearance.meaning if in_full else ""
            name = ": ".join(filter(None, [kind.called(hazard), meaning]))
            entries.append(Text.assemble(kind_swatch(kind, look, hazard), f" {name}"))
    more = {
        "mud": ("mud", has_mud(grid, settings)),
        "guard": ("guard: ends the episode" if in_full else "guard", bool(grid.guards)),
        "change": ("will change", grid.later is not None),
    }
    for name, (text, is_there) in more.items():
        if is_there:
            entries.append(Text.assemble(other_swatch(name, look, hazard), f" {text}"))
    others = []
    if Kind.PORTAL in grid.present:
        others.append(("a", colours.inks["X"], "where portal A leads"))
    if learners and in_full:
        entries.insert(
            0, Text.assemble(swatch(glyphs.robot, colours.black, colours, look), " the robot")
        )
    if has_hatching(grid, mud_below=settings.step_reward):
        others.append((HATCH * 2, colours.floors[0], "own reward"))
    if any(method.learns is Learns.Q for method in learners):
        others.append((glyphs.explore, colours.inks["X"], "exploring"))
    if learners and (settings.slip or grid.slips is not None) and in_full:
        others.append((glyphs.slip, colours.black, "slipped"))
    if learners and in_full:
        others.append((glyphs.bump, colours.black, "bumped"))
    if any(method.updates_other_states for method in learners):
        others.append(("", colours.touched, "traced or replayed"))
    elif settings.features != "table":
        others.append(("", colours.touched, "shares the update"))
    for glyph, paper, meaning in others:
        entries.append(Text.assemble(swatch(glyph, paper, colours, look), f" {meaning}"))
    return entries


def about_panels(lane: LaneFrame, look: Look, sizes: Sequence[Size]) -> list[list[Line]]:
    """The map's lesson, its rewards, the method and the legend, in as many panels as there are."""
    grid, settings, faint = lane.problem.grid, lane.problem.settings, look.palette.faint
    rules = "; ".join([describe_rewards(grid, settings), *describe_rules(grid, settings)])
    about = grid.about_under(lane.problem.choices)
    paragraphs: list[Text | list[Text]] = [
        Text(about or f"{grid.rows} rows by {grid.columns} columns."),
        Text.assemble(("Rewards: ", faint), rules),
        legend(look, [lane], in_full=False),
        Text.assemble((f"{lane.method.title}: ", faint), f"{lane.method.summary}."),
        *map(Text, filter(None, [lane.problem.scaling_note])),
    ]
    titles, panels = [grid.title or grid.name, "About"], []
    for width, height in sizes:
        if width < NARROWEST_CHART:
            strip = _rewards_strip(lane, look, width, height)
            if len(sizes) == 1 and width >= 12:  # The lesson has no better place.
                for text in (about, f"{lane.method.title}: {lane.method.summary}."):
                    words = wrapped(Text(text, faint), width)
                    if text and len(strip) + len(words) < height:
                        strip += ["", *words]
            panels.append(strip)
            continue
        # A paragraph that does not fit whole waits for the next panel.
        blocks, left_over = [], []
        room = height - 1
        for each in paragraphs:
            block = wrapped(each, width) if isinstance(each, Text) else packed(each, width)
            if len(block) <= room:
                blocks.append(block)
                room -= len(block)
            else:
                left_over.append(each)
        gap = [Text()] if room >= len(blocks) - 1 else []
        lines = [line for block in blocks for line in (*block, *gap)]
        panels.append([heading(titles.pop(0), look, width), *lines] if blocks else [])
        paragraphs = left_over
    return panels


def _rewards_strip(lane: LaneFrame, look: Look, width: int, height: int) -> list[Line]:
    """The legend for a narrow strip: each kind that has a reward, beside that reward."""
    grid, settings = lane.problem.grid, lane.problem.settings
    lines: list[Line] = [heading("Rewards", look, width)]
    for kind in reversed(own_rewards(grid)):
        has_own_reward = (
            kind in (Kind.COIN, Kind.PORTAL) and not np.isnan(own_rewards(grid)[kind]).all()
        )
        if has_own_reward or not (kind.rules.can_stand or kind.rules.blocks):
            pays = rewards_of(kind, grid, settings)
            reward = reward_label(pays[0], width - 3) if len(pays) == 1 else "varies"
            name = f" {kind.called(settings.hazard)}" if width >= 14 else ""
            lines.append(
                Text.assemble(kind_swatch(kind, look, settings.hazard), f"{name} {reward}")
            )
    if grid.guards:
        name = " guard" if width >= 14 else ""
        reward = reward_label(settings.hazard_reward, width - 3)
        lines.append(
            Text.assemble(other_swatch("guard", look, settings.hazard), f"{name} {reward}")
        )
    lines.append(f"step {reward_label(settings.step_reward, width - 5)}")
    if height >= len(lines) + 5 and width >= 12:
        others = legend(look, [lane], in_full=False)
        named = [e for e in others if e.plain.split()[-1] in ("start", "wall", "exploring")]
        lines += ["", *named]
    return lines
