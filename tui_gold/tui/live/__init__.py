"""The live run. One thread runs it; the screen sends commands and gets frozen frames."""
