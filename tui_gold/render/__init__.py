"""Drawing that the game and the commands share: boards, curves, tables and pictures."""
