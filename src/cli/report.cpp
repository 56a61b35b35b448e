#include <fmt/core.h>

#include "cli/command.hpp"
#include "report/derived_file.hpp"
#include "report/page.hpp"
#include "rotorgas/setup/cost.hpp"
#include "run/ensemble_results.hpp"

namespace rotorgas::cli {
namespace {

Status report(const Arguments& arguments) {
  std::filesystem::path source = arguments.text("FILE_OR_DIR");
  if (!source.has_filename()) source = source.parent_path();
  const std::string file =
      arguments.text("--output", std::filesystem::path(source).replace_extension(".html").string());
  std::error_code unknown;
  if (std::filesystem::equivalent(source, file, unknown)) {
    throw InputError(file + " is the run itself; give the page another name");
  }
  const std::string page = is_ensemble(source) ? ensemble_page(source) : run_page(source);
  DerivedFile output(file, arguments.has("--force"));
  output.write(page);
  output.finish();
  fmt::print("wrote {} ({}); open it in a browser\n", file,
             bytes_text(static_cast<double>(page.size())));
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
           {"--force", Option::Kind::flag, "Replace a file that is no earlier page"}},
          report};
}

}  // namespace rotorgas::cli
