"""The commands: arguments in, library call, output out. Imports wait, so that `--help` is quick."""
