#include "observe/run_outputs.hpp"

#include <algorithm>

#include "arrays/text_lines.hpp"
#include "observe/register.hpp"

namespace rotorgas {

RunOutputs::RunOutputs(const NamedArrays& saved)
    : begun_with_(lines_at(saved, saved_patterns_path)) {}

bool RunOutputs::has(const Output& output) const {
  return !begun_with_ || std::ranges::count(*begun_with_, output.pattern) > 0;
}

bool RunOutputs::wants(const ObservableKind& kind) const {
  return kind.outputs.empty() ||
         std::ranges::any_of(kind.outputs, [&](const Output& output) { return has(output); });
}

void RunOutputs::add(const ObservableKind& kind) {
  for (const Output& output : kind.outputs) {
    if (has(output)) {
      patterns_.push_back(output.pattern);
    } else {
      lacks_some_ = true;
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
  saved.arrays[saved_patterns_path] = {joined_lines(patterns_)};
}

}  // namespace rotorgas
