#include <fmt/core.h>

#include "cli/command.hpp"
#include "cost/resources.hpp"
#include "rotorgas/report/page.hpp"

namespace rotorgas::cli {
namespace {

Status report(const Arguments& arguments) {
  const WrittenPage page = write_page(arguments.text("FILE_OR_DIR"), arguments.text("--output"),
                                      arguments.has("--force"));
  fmt::print("wrote {} ({}); open it in a browser\n", page.file.string(),
             bytes_text(static_cast<double>(page.bytes)));
  return Status::done;
}

}  // namespace

Command report_command() {
  return {"report",
          "Write one self-contained HTML page, with plots and 3D playback",
          {"rotorgas report mixture.h5md -o mixture.html", "rotorgas report sweep -o sweep.html"},
          {{"FILE_OR_DIR", Option::Kind::required,
            "A run's file, finished or not, or an ensemble's folder"},
           {"-o,--output", Option::Kind::value, "The page; by default the input's name with .html",
            "PAGE"},
           {"--force", Option::Kind::flag, "Replace a file that is no page, or has been changed"}},
          report};
}

}  // namespace rotorgas::cli
