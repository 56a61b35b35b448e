// reference_values PROGRAM [NAME=NUMBER...] prints a line for each result: its name, its value and
// its standard error.

#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <vector>

#include "programs.hpp"

namespace reference {
namespace {

struct Program {
  Estimates (*run)(const Options&, Dice&);
  Options defaults;
};

const std::map<std::string, Program> programs{
    {"virial", {virial, {{"parts", 1}, {"bond", 1}, {"length", 0}, {"samples", 1e6}}}},
    {"capsules", {capsules, {{"length", 2}, {"packing", 0.35}, {"count", 500}, {"sweeps", 2e4}}}},
    {"rates", {rates, {{"bond", 1}, {"solid", 1}, {"samples", 1e6}}}},
    {"encounters",
     {encounters, {{"bond", 1}, {"solid", 1}, {"rough", 0}, {"degree", 6}, {"samples", 1e5}}}},
    {"spheres", {spheres, {{"density", 0.5}, {"count", 500}, {"impacts", 5e3}, {"lag", 10}}}},
    {"cooling",
     {cooling, {{"restitution", 0.5}, {"packing", 0.02}, {"count", 2000}, {"impacts", 80}}}},
    {"enskog",
     {enskog,
      {{"restitution", 0.9},
       {"kicks", 0},
       {"shear_rate", 0},
       {"packing", 0.1},
       {"count", 1e4},
       {"impacts", 1e3}}}},
};

void print_usage() {
  std::fputs("usage: reference_values PROGRAM [NAME=NUMBER...], with these defaults:\n", stderr);
  for (const auto& [name, program] : programs) {
    std::fprintf(stderr, "  %s", name.c_str());
    for (const auto& [key, value] : program.defaults) {
      std::fprintf(stderr, " %s=%g", key.c_str(), value);
    }
    std::fputs(" seed=1\n", stderr);
  }
}

void set_option(Options& options, const std::string& word) {
  const std::size_t equals = word.find('=');
  const auto option = options.find(word.substr(0, equals));
  if (equals == std::string::npos || option == options.end()) {
    throw std::invalid_argument(word + " is no option of this program");
  }
  const char* number = word.c_str() + equals + 1;
  char* end = nullptr;
  option->second = std::strtod(number, &end);
  if (end == number || *end != 0 || !std::isfinite(option->second) || option->second < 0) {
    throw std::invalid_argument(word + " needs a number that is not negative");
  }
}

void run_program(const std::vector<std::string>& words) {
  if (words.empty() || !programs.contains(words[0])) throw std::invalid_argument("name a program");
  const Program& program = programs.at(words[0]);
  Options options = program.defaults;
  options["seed"] = 1;
  for (std::size_t k = 1; k < words.size(); ++k) set_option(options, words[k]);
  Dice dice(static_cast<std::uint64_t>(options["seed"]));
  const Estimates estimates = program.run(options, dice);
  for (const auto& [name, estimate] : estimates) {
    if (!std::isfinite(estimate.error)) throw std::invalid_argument("too few samples for " + name);
  }
  for (const auto& [name, estimate] : estimates) {
    std::printf("%s %.7g %.2g\n", name.c_str(), estimate.mean, estimate.error);
  }
}

}  // namespace
}  // namespace reference

int main(int count, char** words) {
  try {
    reference::run_program({words + 1, words + count});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    reference::print_usage();
    return 2;
  }
}
