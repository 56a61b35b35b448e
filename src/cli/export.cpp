#include "report/export.hpp"

#include <fmt/core.h>

#include "cli/command.hpp"

namespace rotorgas::cli {

Command export_command() {
  return {
      "export",
      "Write a run for OVITO, VMD, ASE or MDAnalysis",
      {"rotorgas export mixture.h5md -o mixture.gsd",
       "rotorgas export mixture.h5md -o last.xyz --frames last",
       "rotorgas export mixture.h5md -o mixture.psf"},
      {{"FILE", Option::Kind::required, "A run's file, finished or not"},
       {"-o,--output", Option::Kind::required, "Ends in .xyz, .gsd or .psf", "OUT"},
       {"--frames", Option::Kind::value,
        "first, last, an index from 0, or FIRST:STOP:STEP as in Python; all by default", "CHOICE"},
       {"--unwrap", Option::Kind::flag, "XYZ: follow bodies out of a periodic box"},
       {"--force", Option::Kind::flag, "Replace a file that is no earlier export"}},
      [](const Arguments& arguments) {
        const std::string file = arguments.text("--output");
        const std::string written = export_run(
            StoredRun(arguments.text("FILE")), file,
            {arguments.text("--frames", ":"), arguments.has("--unwrap"), arguments.has("--force")});
        fmt::print("wrote {}: {}\n", file, written);
        return Status::done;
      }};
}

}  // namespace rotorgas::cli
