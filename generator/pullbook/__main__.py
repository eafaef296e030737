from pullbook.cli import main

main(prog_name="pullbook")
