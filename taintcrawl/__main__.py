from taintcrawl.cli import main

main(prog_name="taintcrawl")
