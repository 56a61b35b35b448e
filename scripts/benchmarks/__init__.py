"""The subcommands of scripts/benchmark. subcommands.py says what each defines."""
