from vibe_check.cli import main

main()
