#pragma once

// The mean flow and the mean spin of a driven gas, which are no heat.
//
// Both are learnt from the looks so far, as a least-squares slope and level in each cell across the
// walled axes, or across all if held bodies are in the way. The weight of a look grows as the sixth
// power of its time, so the start is forgotten as the run goes on. A look is measured against the
// field of the looks before it.

#include <algorithm>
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

  Vec3 at(Vec3 position) const {
    const auto [cell, offset] = locate(position);
    const std::array<Vec3, 3>& slopes = slopes_[cell];
    return levels_[cell] +
           Vec3{dot(slopes[0], offset), dot(slopes[1], offset), dot(slopes[2], offset)};
  }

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
  std::pair<std::size_t, Vec3> locate(Vec3 position) const {
    int cell = 0;
    const auto cut = [&](double along, double per_length, std::size_t cells) {
      if (per_length == 0) return 0.0;
      along *= per_length;
      const int whole = static_cast<int>(cells);
      const int index = static_cast<int>(std::clamp(along, 0.0, whole - 1.0));
      cell = cell * whole + index;
      return along - index - 0.5;
    };
    const Vec3 offset{cut(position.x, per_length_.x, cells_[0]),
                      cut(position.y, per_length_.y, cells_[1]),
                      cut(position.z, per_length_.z, cells_[2])};
    return {cell, offset};
  }

  std::array<bool, 3> parts_;
  std::array<std::size_t, 3> cells_{1, 1, 1};
  Vec3 per_length_;  ///< 0 along an axis that is not cut
  std::vector<double> sums_;
  std::vector<Vec3> levels_;
  std::vector<std::array<Vec3, 3>> slopes_;
};

}  // namespace rotorgas
