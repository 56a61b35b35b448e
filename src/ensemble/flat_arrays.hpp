#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

/// Any number of arrays as two lists of numbers, since HDF5 takes far longer over a dataset than
/// over the values of a small one.
struct FlatArrays {
  FlatArrays() = default;
  explicit FlatArrays(const NamedArrays& arrays);

  /// Throws InputError if the numbers do not fit the form.
  NamedArrays arrays() const;

  /// Two lines for each array, in the order of their values. The first has "reals", "counts" or
  /// "text", the shape as in "[21,3]", and the path. The second is its description.
  std::string form;
  std::vector<double> reals;
  /// With the bytes of texts. Most bins of a histogram are empty, so each 0 is followed by how many
  /// it stands for.
  std::vector<std::int64_t> counts;
};

}  // namespace rotorgas
