// The library's messages name no flag. Here they get the program's.

#include <cstdio>
#include <string_view>

#include "cli/command.hpp"
#include "rotorgas/model/remedies.hpp"

namespace rotorgas::cli {
namespace {

std::string flag_for(Remedy remedy) {
  switch (remedy) {
    case Remedy::resume:
      return "--resume";
    case Remedy::replace:
      return "--force";
    case Remedy::output:
      return "-o";
    case Remedy::frames:
      return "--frames";
    case Remedy::unwrap:
      return "--unwrap";
  }
  return neutral_words(remedy);
}

void print_message(const char* kind, std::string text) {
  const auto fill = [&](std::string_view placeholder, std::string_view words) {
    for (std::size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos;) {
      text.replace(at, placeholder.size(), words);
    }
  };
  fill(overrides_placeholder, "--set");
  fill(threads_placeholder, "the option --threads");
  std::fprintf(stderr, "rotorgas: %s: %s\n", kind, text.c_str());
}

}  // namespace

void print_error(const std::exception& error) {
  const auto* const advice = dynamic_cast<const Advice*>(&error);
  print_message("error", advice != nullptr ? advice->worded(flag_for) : error.what());
}

void print_warning(const std::string& warning) { print_message("warning", warning); }

}  // namespace rotorgas::cli
