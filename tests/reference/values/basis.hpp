#pragma once

// Orthogonal polynomials in a body's velocity and spin, under Maxwell's distribution.

#include <vector>

#include "pair.hpp"

namespace reference {

/// Those that turn as a scalar, a vector or a traceless symmetric tensor, and that a mirror treats
/// as it does the currents of that rank. What impacts conserve is left out.
class Basis {
 public:
  Basis(const Kind& kind, int rank, int degree);

  std::size_t size() const { return terms_.size(); }
  std::size_t components() const { return 2 * rank_ + 1; }

  /// The current of this rank, as a sum of the functions: the pressure that rotation's share of the
  /// energy takes away, the heat current, or the shear stress.
  std::vector<double> current() const;

  /// Adds every function's value for a body to `values`, by component and then by function.
  void add_values(const Body& body, std::vector<double>& values) const;

 private:
  /// Has the angular degree l and the Laguerre order p in the velocity, and m and q in the spin.
  struct Term {
    int l, m, p, q;
    double scale;
  };

  Kind kind_;
  int rank_;
  std::vector<Term> terms_;
};

}  // namespace reference
