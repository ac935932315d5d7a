"""What the command line does, one module per command. `fairrep.cli` only parses."""
