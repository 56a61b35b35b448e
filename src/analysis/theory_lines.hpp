#pragma once

// Theory along a swept key, between the points of an ensemble.

#include <cstddef>
#include <string>
#include <vector>

#include "rotorgas/analysis/summary.hpp"

namespace rotorgas {

/// One unbroken stretch of one theory.
struct TheoryLine {
  std::size_t point = 0;  ///< any point of the curve that it belongs to
  std::string path;       ///< of the estimate
  std::string source;
  std::vector<double> x;
  std::vector<double> y;
};

/// The lines against the swept key of number `axis`, for `points` that have their theory. There are
/// none if that key's values are not numbers, or if there are many hundreds of points.
std::vector<TheoryLine> theory_lines(const EnsembleSummary& points, std::size_t axis);

}  // namespace rotorgas
