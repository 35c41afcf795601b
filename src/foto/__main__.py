from foto.cli import main

main()
