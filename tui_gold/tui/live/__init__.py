"""The live run. One thread owns it; the screen sends commands and gets frozen frames."""
