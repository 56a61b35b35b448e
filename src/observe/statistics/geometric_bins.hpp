#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace rotorgas {

/// Bins whose edges are 0 and then powers of 2^(1/5), which makes 16.6 a decade. A value's bin
/// comes from its exponent and four comparisons, and agrees with the edges to the last bit.
class GeometricBins {
 public:
  /// The geometric part covers `low` to `high`, widened to whole octaves.
  GeometricBins(double low, double high)
      : first_(std::clamp<std::int64_t>(octave(low), 1, top_octave - 1)),
        size_(1 + per_octave * (std::clamp(octave(high) + 1, first_ + 1, top_octave) - first_)) {}

  std::size_t size() const { return size_; }

  /// The bin of a value that is not negative. The last bin takes the overflow.
  std::size_t find(double value) const {
    const std::uint64_t fraction = std::bit_cast<std::uint64_t>(value) & fraction_mask;
    std::int64_t bin = per_octave * (octave(value) - first_);
    for (const double step : steps) {
      bin += fraction >= (std::bit_cast<std::uint64_t>(step) & fraction_mask) ? 1 : 0;
    }
    return std::clamp<std::int64_t>(bin, 0, size_ - 1);
  }

  std::vector<double> edges() const {
    std::vector<double> edges{0};
    for (std::int64_t k = 0; k < size_; ++k) {
      const auto exponent = static_cast<int>(first_ + k / per_octave - 1023);
      edges.push_back(std::ldexp(steps[k % per_octave], exponent));
    }
    return edges;
  }

 private:
  static constexpr std::int64_t per_octave = 5;
  static constexpr std::int64_t top_octave = 2046;
  static constexpr std::uint64_t fraction_mask = (1ULL << 52U) - 1;
  static constexpr std::array<double, per_octave> steps{1, 1.148698354997035, 1.3195079107728942,
                                                        1.515716566510398, 1.7411011265922482};

  /// The biased exponent.
  static std::int64_t octave(double value) {
    return static_cast<std::int64_t>((std::bit_cast<std::uint64_t>(value) >> 52U) & 0x7ffU);
  }

  std::int64_t first_;
  std::int64_t size_;
};

}  // namespace rotorgas
