#pragma once

// The mean flow and the mean spin of a driven gas, which are no heat.
//
// Both are learnt from the looks so far, as a least-squares slope and level in each cell across the
// walled axes, or across all if held bodies are in the way. The weight of a look grows as the sixth
// power of its time, so the start is forgotten as the run goes on. A look is measured against the
// field of the looks before it.

#include <array>
#include <string>
#include <vector>

#include "observe/archive.hpp"
#include "rotorgas/model/body.hpp"

namespace rotorgas {

/// The weighted mean of a vector, by place.
class MeanField {
 public:
  /// It has cells enough for so many `bodies`, and is 0 but for the `parts` that are true.
  MeanField(const Physics& physics, std::size_t bodies, std::array<bool, 3> parts);

  Vec3 at(Vec3 position) const;

  /// Scales all that was added.
  void fade(double kept);
  /// Adds one value, whose parts have these `weights`; `moments` are the two multiplied.
  void add(Vec3 position, Vec3 weights, Vec3 moments);
  /// Brings at() up to date.
  void fit();
  void serialize(Archive& archive, const std::string& name);

 private:
  /// The sums of one part in one cell. The last three have an entry for each axis.
  enum Sum : std::size_t { count, weight, moment, place, square = 6, product = 9, sum_count = 12 };

  /// The cell of a position, and its offset from that cell's middle, in cells.
  std::pair<std::size_t, Vec3> locate(Vec3 position) const;

  std::array<bool, 3> parts_;
  std::array<std::size_t, 3> cells_{1, 1, 1};
  Vec3 per_length_;  ///< 0 along an axis that is not cut
  std::vector<double> sums_;
  std::vector<Vec3> levels_;
  std::vector<std::array<Vec3, 3>> slopes_;
};

}  // namespace rotorgas
