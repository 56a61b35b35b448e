#include <fmt/core.h>

#include "cli/command.hpp"
#include "rotorgas/run/run.hpp"
#include "rotorgas/storage/stored_run.hpp"

namespace rotorgas::cli {
namespace {

Status copy_so_far(const Arguments& arguments) {
  const std::string copy = arguments.text("--output");
  copy_run(arguments.text("FILE"), copy, arguments.has("--force"));
  const StoredRun stored(copy);
  fmt::print("Wrote {}: {} frames, up to time {:g}{}.\n", copy, stored.frame_count(), stored.time(),
             stored.finished() ? "" : " of an unfinished run");
  return Status::done;
}

}  // namespace

Command copy_command() {
  return {"copy",
          "Copy what a running, stopped or killed run has so far into an ordinary file",
          {"rotorgas copy long.h5md -o so-far.h5md"},
          {{"FILE", Option::Kind::required, "The output that the run was given"},
           {"-o,--output", Option::Kind::required, "The copy", "COPY"},
           {"--force", Option::Kind::flag, "Replace an existing copy"}},
          copy_so_far};
}

}  // namespace rotorgas::cli
