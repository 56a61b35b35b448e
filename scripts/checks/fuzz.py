"""The readers of configs, bodies and impacts, under libFuzzer.

They run under the address and undefined-behaviour sanitizers. It needs Debian's clang and
libclang-rt-dev. An input that fails is left in build-fuzz/.
"""

import argparse
import re
import shutil
from pathlib import Path

from checks._tools import tool
from running import ROOT, Failed

BUILD = ROOT / "build-fuzz"
# The first inputs of each reader.
SEEDS = {"config": ["configs/*.toml", "tests/cases/scenes/*.toml"],
         "table": ["tests/cases/tables/*.csv"],
         "snapshot": [*(f"tests/cases/starts/*.{kind}" for kind in ("dump", "xyz", "gsd")),
                      "tests/cases/imports/*/**/*"],
         "impact": ["configs/*.json"]}
# The readers use no vectors, and instrumenting the engine's for every processor takes many minutes.
FLAGS = "-O1 -gline-tables-only -DNDEBUG -DHWY_COMPILE_ONLY_SCALAR"


def seeded_corpus(reader: str) -> Path:
    corpus = BUILD / f"corpus-{reader}"
    corpus.mkdir(parents=True, exist_ok=True)
    for pattern in SEEDS[reader]:
        if not (paths := [path for path in ROOT.glob(pattern) if path.is_file()]):
            raise Failed(f"no file matches {pattern}")
        for path in paths:
            shutil.copyfile(path, corpus / "-".join(path.relative_to(ROOT).parts))
    if reader == "impact":
        cases = (ROOT / "tests/cases/impacts.json").read_text(encoding="utf-8")
        for number, case in enumerate(re.findall(r'^(\{"name".*\}),$', cases, re.MULTILINE)):
            (corpus / f"case-{number}").write_text(f"{case}\n", encoding="utf-8")
    return corpus


def main(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("seconds", type=int, nargs="?", default=600, help="for each reader")
    parser.add_argument("readers", nargs="*", metavar="READER",
                        help=f"of {', '.join(SEEDS)}; all by default")
    options = parser.parse_args(arguments)
    if unknown := set(options.readers) - set(SEEDS):
        parser.error(f"no reader is called {min(unknown)}; there are {', '.join(SEEDS)}")
    readers = options.readers or list(SEEDS)
    tool("cmake", "-S", ROOT, "-B", BUILD, "-G", "Ninja", "-DCMAKE_C_COMPILER=clang",
         "-DCMAKE_CXX_COMPILER=clang++", "-DCMAKE_BUILD_TYPE=Release",
         f"-DCMAKE_CXX_FLAGS_RELEASE={FLAGS}", "-DROTORGAS_BENCHMARKS=OFF",
         "-DROTORGAS_SANITIZE=fuzzer-no-link,address,undefined", quietly=True)
    tool("cmake", "--build", BUILD, "--target", *(f"fuzz_{reader}" for reader in readers))
    for reader in readers:
        tool(BUILD / f"tests/fuzz/fuzz_{reader}", seeded_corpus(reader),
             "-dict=tests/fuzz/words.dict", "-seed=1", "-max_len=16384",
             f"-max_total_time={options.seconds}", "-timeout=25",
             f"-artifact_prefix={BUILD}/{reader}-", "-print_funcs=0", "-print_final_stats=1",
             "-verbosity=0", folder=ROOT)
    return 0
