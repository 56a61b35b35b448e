#include "observe/run_outputs.hpp"

#include <algorithm>
#include <sstream>

#include "observe/register.hpp"
#include "observe/release_0_1.hpp"

namespace rotorgas {
namespace {

constexpr const char* saved_patterns_path = "observe/outputs";

}  // namespace

RunOutputs::RunOutputs(const NamedArrays& saved) : resumed_(true) {
  if (!saved.arrays.contains(saved_patterns_path)) return;
  const auto* text = std::get_if<std::string>(&saved.at(saved_patterns_path).values);
  if (text == nullptr) throw InputError("the stored list of outputs holds no text");
  std::istringstream lines(*text);
  for (std::string line; std::getline(lines, line);) patterns_.push_back(line);
}

bool RunOutputs::has(const Output& output) const {
  return std::ranges::count(release_0_1::outputs(), output.pattern) > 0 ||
         std::ranges::count(patterns_, output.pattern) > 0;
}

bool RunOutputs::wants(const ObservableKind& kind) const {
  return !resumed_ || kind.outputs.empty() ||
         std::ranges::any_of(kind.outputs, [&](const Output& output) { return has(output); });
}

void RunOutputs::add(const ObservableKind& kind) {
  for (const Output& output : kind.outputs) {
    if (has(output)) continue;
    if (resumed_) {
      lacks_some_ = true;
    } else {
      patterns_.push_back(output.pattern);
    }
  }
}

void RunOutputs::filter(NamedArrays& arrays) const {
  if (!lacks_some_) return;
  std::erase_if(arrays.arrays, [&](const auto& entry) {
    return entry.first != sample_times_path && !has(declared_output(entry.first));
  });
}

void RunOutputs::save(NamedArrays& saved) const {
  std::string text;
  for (const std::string& pattern : patterns_) text += pattern + '\n';
  if (!text.empty()) saved.arrays[saved_patterns_path] = {text};
}

}  // namespace rotorgas
