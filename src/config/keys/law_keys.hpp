#pragma once

#include <vector>

#include "config/key.hpp"

namespace rotorgas {

const Keys<Law>& law_keys();

/// The keys of a law so far, as a table inherits them from the one above.
struct InheritedLaw {
  Law law{.stickiness = 0.3};
  bool kind_is_faulty = false;
  SourceLocation kind_place;

  /// This, with the keys of `table` laid over it.
  InheritedLaw under(const Section& table, const Config& config) const;
  /// The law without the keys of other laws, so that equal laws compare equal.
  Law used(const Config& config) const;
  /// A key that the law ignores is a mistake, unless one of the tables below uses it.
  void refuse_idle_keys(const Section& table, const Config& config,
                        const std::vector<Law>& heirs = {}) const;
};

/// A law that inherits nothing.
Law read_single_law(const Section& table);

}  // namespace rotorgas
