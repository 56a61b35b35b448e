#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <span>

#include "numerics/elementary.hpp"
#include "numerics/exact_sum.hpp"

namespace rotorgas {

/// Feeds `Size` exact sums, which would be slow to take each term themselves. A term below 2^12
/// `typical` is cut into a multiple of 2^-28 `typical` and one of 2^-68 `typical`, and up to 2^12
/// of either add up in a double without error. How a term is rounded depends on itself alone, so
/// the order of the terms still cannot matter. The sums are complete once this is destroyed.
template <std::size_t Size>
class FixedSums {
 public:
  using Terms = std::array<double, Size>;

  FixedSums(double typical, std::span<ExactSum> sums)
      : unit_(typical > 0 ? std::ldexp(1.0, std::ilogb(typical)) : 0), sums_(sums) {}
  FixedSums(const FixedSums&) = delete;
  FixedSums& operator=(const FixedSums&) = delete;
  ~FixedSums() { flush(); }

  /// No term may be larger in size than `bound`.
  void add(const Terms& terms, double bound) {
    if (!(bound < 0x1p12 * unit_)) {
      for (std::size_t k = 0; k < Size; ++k) sums_[k].add(terms[k]);
      return;
    }
    const double coarse_shift = 0x1p-28 * unit_ * elementary::rounding_shift;
    const double fine_shift = 0x1p-40 * coarse_shift;
    for (std::size_t k = 0; k < Size; ++k) {
      const double coarse = (terms[k] + coarse_shift) - coarse_shift;
      coarse_[k] += coarse;
      fine_[k] += ((terms[k] - coarse) + fine_shift) - fine_shift;
    }
    if (++held_ == 4096) flush();
  }

 private:
  void flush() {
    for (std::size_t k = 0; k < Size; ++k) {
      sums_[k].add(coarse_[k]);
      sums_[k].add(fine_[k]);
    }
    coarse_ = fine_ = {};
    held_ = 0;
  }

  double unit_;
  std::span<ExactSum> sums_;
  Terms coarse_{};
  Terms fine_{};
  std::size_t held_ = 0;
};

}  // namespace rotorgas
