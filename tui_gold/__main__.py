from tui_gold.cli import main

main()
