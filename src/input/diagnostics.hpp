#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace rotorgas {

/// Where in the input something stands.
struct SourceLocation {
  int line = 0;             ///< from 1; 0 for the whole file
  bool on_top = false;      ///< laid over the file's value by --set (line 0) or by [sweep]
  bool swept = false;       ///< by [sweep]
  bool from_start = false;  ///< laid under the config by the file of initial.from
  bool earlier = false;     ///< it was given before the stage that is being read

  /// Whether a choice made here excuses a key from `other` that it leaves with no effect. That key
  /// was meant for the choice below, or for another point of the sweep.
  bool excuses(const SourceLocation& other) const {
    return swept || other.from_start || other.earlier || (on_top && !other.on_top);
  }
};

/// Collects what is wrong with one input file, so that the user hears of all of it at once.
class Diagnostics {
 public:
  explicit Diagnostics(std::string origin) : origin_(std::move(origin)) {}

  /// `subject` is a key, a column or a body, and may be empty.
  void error(SourceLocation place, const std::string& subject, const std::string& message);
  void warn(SourceLocation place, const std::string& subject, const std::string& message);

  /// Throws InputError for a fault that ends the reading.
  [[noreturn]] void refuse(SourceLocation place, const std::string& subject,
                           const std::string& message) const;

  std::size_t count() const { return count_; }
  /// Whether further errors would only be counted.
  bool full() const { return count_ >= most_shown; }
  const std::string& origin() const { return origin_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// Throws InputError with the errors in order of line, if there are any.
  void raise() const;

 private:
  static constexpr std::size_t most_shown = 40;

  struct Entry {
    int line;
    std::string text;
  };
  std::string located(SourceLocation place, const std::string& subject,
                      const std::string& message) const;

  std::string origin_;
  std::vector<Entry> errors_;
  std::vector<std::string> warnings_;
  std::size_t count_ = 0;
};

}  // namespace rotorgas
