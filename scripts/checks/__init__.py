"""The subcommands of scripts/check, one to a module. subcommands.py says what each defines."""
