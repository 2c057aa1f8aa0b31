from referee.commands.main import main

main(prog_name="referee")
