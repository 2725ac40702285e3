from conceptmine.cli import main

main()
