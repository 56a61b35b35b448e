#include "input/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "rotorgas/model/errors.hpp"
#include "rotorgas/model/remedies.hpp"

namespace rotorgas {

std::string Diagnostics::located(SourceLocation place, const std::string& subject,
                                 const std::string& message) const {
  const std::string where = place.line > 0 ? fmt::format("{}, line {}", origin_, place.line)
                            : place.on_top ? std::string(overrides_placeholder)
                                           : origin_;
  return fmt::format("{}: {}{}{}{}", where, subject, place.from_start ? " (from initial.from)" : "",
                     subject.empty() ? "" : ": ", message);
}

void Diagnostics::error(SourceLocation place, const std::string& subject,
                        const std::string& message) {
  if (!full()) {
    std::string text = located(place, subject, message);
    if (std::ranges::count(errors_, text, &Entry::text) > 0) return;
    errors_.push_back({place.line, std::move(text)});
  }
  ++count_;
}

void Diagnostics::warn(SourceLocation place, const std::string& subject,
                       const std::string& message) {
  if (warnings_.size() < most_shown && !place.earlier)
    warnings_.push_back(located(place, subject, message));
}

void Diagnostics::refuse(SourceLocation place, const std::string& subject,
                         const std::string& message) const {
  throw InputError(located(place, subject, message));
}

void Diagnostics::raise() const {
  if (count_ == 0) return;
  if (count_ == 1) throw InputError(errors_[0].text);
  std::vector<Entry> sorted = errors_;
  std::ranges::stable_sort(sorted, {}, &Entry::line);
  std::string message = fmt::format("{}{} problems", full() ? "at least " : "", count_);
  for (const Entry& entry : sorted) message += "\n  " + entry.text;
  throw InputError(message);
}

}  // namespace rotorgas
