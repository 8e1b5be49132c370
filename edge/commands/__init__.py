"""One module for each subcommand of `actionedge`."""
