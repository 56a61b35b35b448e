#include "basis.hpp"

#include <array>

namespace reference {
namespace {

using Components = std::array<double, 5>;

double laguerre(int order, double alpha, double x) {
  double before = 0;
  double value = 1;
  for (int k = 0; k < order; ++k) {
    const double next = ((2 * k + 1 + alpha - x) * value - (k + alpha) * before) / (k + 1);
    before = value;
    value = next;
  }
  return value;
}

/// The mean of x^l L^2, where x is the energy of `freedom` quadratic terms.
double radial_norm(int l, int order, int freedom) {
  if (freedom == 0) return 1;
  return std::tgamma(order + l + freedom / 2.0) / std::tgamma(order + 1) /
         std::tgamma(freedom / 2.0);
}

/// The traceless symmetric part of a b, in components whose squares add up to 1 for a unit a = b.
Components traceless(Vec a, Vec b) {
  const double k = std::sqrt(0.75);
  return {k * (a.x * b.y + a.y * b.x), k * (a.x * b.z + a.z * b.x), k * (a.y * b.z + a.z * b.y),
          k * (a.x * b.x - a.y * b.y), 1.5 * a.z * b.z - 0.5 * dot(a, b)};
}

/// Harmonic polynomials of degree l in v and m in w, coupled to the rank. For unit vectors, the
/// scalars and those with m = 0 have a mean square of 1. The scale of the others does not matter.
Components coupled(int rank, int l, int m, Vec v, Vec w) {
  const double along = dot(v, w);
  if (rank == 0)
    return {m == 0 ? 1 : std::sqrt(1.25) * (3 * along * along - square(v) * square(w))};
  if (rank == 1) {
    const Vec vector = m == 0 ? v : m == 1 ? cross(v, w) : w * along - v * (square(w) / 3);
    return {vector.x, vector.y, vector.z};
  }
  if (l == 0) return traceless(w, w);
  if (m < 2) return traceless(v, m == 0 ? v : cross(v, w));
  Components sum = traceless(v, w * along - v * (square(w) / 3));
  const Components spins = traceless(w, w);
  for (std::size_t k = 0; k < sum.size(); ++k) sum[k] -= spins[k] * square(v) / 3;
  return sum;
}

}  // namespace

Basis::Basis(const Kind& kind, int rank, int degree) : kind_(kind), rank_(rank) {
  const std::array<std::vector<std::array<int, 2>>, 3> couplings{
      {{{0, 0}, {2, 2}}, {{1, 0}, {1, 1}, {1, 2}}, {{2, 0}, {0, 2}, {2, 1}, {2, 2}}}};
  const int freedom = kind.spin_freedom();
  for (const auto& [l, m] : couplings.at(rank)) {
    for (int p = 0; l + m + 2 * p <= degree; ++p) {
      for (int q = 0; l + m + 2 * (p + q) <= degree; ++q) {
        // Of the two energies, that of translation stands for their difference.
        const bool conserved = rank < 2 && m + p == 0 && q <= 1 - rank;
        if (conserved || (freedom == 0 && m + q > 0)) continue;
        terms_.push_back(
            {l, m, p, q, 1 / std::sqrt(radial_norm(l, p, 3) * radial_norm(m, q, freedom))});
      }
    }
  }
}

std::vector<double> Basis::current() const {
  const double freedom = kind_.spin_freedom();
  std::vector<double> sum;
  for (const auto& [l, m, p, q, scale] : terms_) {
    double variance = 0;
    if (rank_ == 0 && m == 0 && p == 1 && q == 0) variance = 2 * freedom / (3 * (3 + freedom));
    if (rank_ == 1 && m == 0 && p + q == 1) variance = p == 1 ? 2.5 : freedom / 2;
    if (rank_ == 2 && m + p + q == 0) variance = 1;
    sum.push_back(std::sqrt(variance));
  }
  return sum;
}

void Basis::add_values(const Body& body, std::vector<double>& values) const {
  const double freedom = kind_.spin_freedom();
  const Vec v = body.velocity * std::sqrt(0.5);
  const Vec w = body.spin * std::sqrt(kind_.inertia() / 2);
  Components angular{};
  for (std::size_t t = 0; t < size(); ++t) {
    const auto& [l, m, p, q, scale] = terms_[t];
    if (t == 0 || l != terms_[t - 1].l || m != terms_[t - 1].m)
      angular = coupled(rank_, l, m, v, w);
    double radial =
        scale * laguerre(p, l + 0.5, square(v)) * laguerre(q, m + freedom / 2 - 1, square(w));
    if (rank_ == 0 && m == 0 && p == 1 && q == 0) {
      radial = (3 * square(w) - freedom * square(v)) / std::sqrt(1.5 * freedom * (3 + freedom));
    }
    for (std::size_t c = 0; c < components(); ++c) values[c * size() + t] += radial * angular[c];
  }
}

}  // namespace reference
