#pragma once

// The library does not know what a front end calls its options. So an error that an option can mend
// names that option by type: what() words it neutrally, and a front end may word it its own way.

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "rotorgas/model/errors.hpp"

namespace rotorgas {

/// An option of the caller's, which would get past an error if it were given or changed.
enum class Remedy {
  resume,   ///< IfExists::resume
  replace,  ///< IfExists::replace, or a `replace` option
  output,   ///< the path to write to
  frames,   ///< ExportOptions::frames
  unwrap,   ///< ExportOptions::unwrap
};

/// The words for a remedy in what(). They can be the subject of a sentence.
std::string neutral_words(Remedy remedy);

/// A message in which remedies stand among the words. Catch this to word them.
class Advice {
 public:
  using Parts = std::vector<std::variant<std::string, Remedy>>;

  explicit Advice(Parts parts) : parts_(std::move(parts)) {}

  /// In the order in which the message names them.
  std::vector<Remedy> remedies() const;
  /// The message, with `words` for each remedy.
  std::string worded(const std::function<std::string(Remedy)>& words) const;

 private:
  Parts parts_;
};

/// An InputError or a RunError that has remedies.
template <class Error>
class Advised : public Advice, public Error {
 public:
  explicit Advised(Parts parts) : Advice(std::move(parts)), Error(worded(neutral_words)) {}
};

/// The errors and warnings about a config are lists of plain lines. There, these stand for the
/// caller's list of overrides and its choice of threads, and a front end may put its own names.
inline constexpr std::string_view overrides_placeholder = "<overrides>";
inline constexpr std::string_view threads_placeholder = "<threads>";

}  // namespace rotorgas
