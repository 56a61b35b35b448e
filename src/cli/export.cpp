#include "rotorgas/export/export.hpp"

#include <fmt/core.h>

#include "cli/command.hpp"

namespace rotorgas::cli {

Command export_command() {
  return {
      "export",
      "Write a run for OVITO, VMD, ASE or MDAnalysis, or as a table of bodies",
      {"rotorgas export mixture.h5md -o mixture.gsd",
       "rotorgas export mixture.h5md -o last.xyz --frames last",
       "rotorgas export mixture.h5md -o mixture.psf", "rotorgas export mixture.h5md -o bodies.csv"},
      {{"FILE", Option::Kind::required, "A run's file, finished or not"},
       {"-o,--output", Option::Kind::required, "Ends in " + export_extensions_text(), "OUT"},
       {"--frames", Option::Kind::value,
        "first, last, an index from 0, or FIRST:STOP:STEP as in Python; by default all, and for "
        "CSV the last",
        "CHOICE"},
       {"--unwrap", Option::Kind::flag, "XYZ: follow bodies out of a periodic box"},
       {"--force", Option::Kind::flag, "Replace a file that is no export, or has been changed"}},
      [](const Arguments& arguments) {
        const std::string file = arguments.text("--output");
        const Exported written = export_run(
            StoredRun(arguments.text("FILE")), file,
            {arguments.text("--frames", ":"), arguments.has("--unwrap"), arguments.has("--force")});
        for (const std::string& warning : written.warnings) print_warning(warning);
        fmt::print("wrote {}: {}\n", file, exported_text(written));
        return Status::done;
      }};
}

}  // namespace rotorgas::cli
