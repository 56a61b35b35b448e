"""The library's messages name no flag, and the program's do."""

GAS = """
run.time = 1.0
box.size = 8.0
species.sphere = {shape = "sphere", count = 10}
"""


def test_the_program_words_each_remedy_with_its_flag(rotorgas, tmp_path):
    config, run = tmp_path / "gas.toml", tmp_path / "gas.h5md"
    config.write_text(GAS)
    rotorgas("run", config, "-o", run)
    export = ["export", run, "-o", tmp_path / "gas.gsd"]
    for command, words in [
            (["run", config, "-o", run], "--force replaces it, --resume extends it, and -o names"),
            ([*export, "--frames", "x"], "--frames must be an index"),
            ([*export, "--unwrap"], "--unwrap is for XYZ"),
            (["check", config, "--set", "run.time=-1"], "--set: run.time"),
            (["check", config, "--set", "run.threads=2"], "the option --threads")]:
        assert words in rotorgas(*command, status=2).stderr
