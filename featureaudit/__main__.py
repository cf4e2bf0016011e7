from featureaudit.cli import main

main(prog_name="featureaudit")
