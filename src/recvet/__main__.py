from recvet.cli import main

main()
