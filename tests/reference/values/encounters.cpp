// Chapman and Enskog's solution of the linear Boltzmann equation, with exact encounters.
//
// An encounter is all the hits of one pair, from its first until it parts. A contact is drawn from
// the thermal flux, and is a first hit if the pair parts when time runs backwards. It is then
// followed to its end. What encounters do to a basis of polynomials gives the matrix M by which
// those decay, and a current j in that basis has the Green-Kubo integral j.M^-1 j.

#include <algorithm>
#include <stdexcept>

#include "basis.hpp"
#include "programs.hpp"

namespace reference {
namespace {

using Matrix = std::vector<std::vector<double>>;

double inner(const std::vector<double>& a, const std::vector<double>& b) {
  double sum = 0;
  for (std::size_t k = 0; k < a.size(); ++k) sum += a[k] * b[k];
  return sum;
}

/// j.M^-1 j. The symmetric part of M is positive definite, so elimination needs no pivoting.
double green_kubo(Matrix decay, const std::vector<double>& current) {
  std::vector<double> solution = current;
  for (std::size_t k = 0; k < decay.size(); ++k) {
    for (std::size_t row = 0; row < decay.size(); ++row) {
      if (row == k) continue;
      const double factor = decay[row][k] / decay[k][k];
      for (std::size_t c = k; c < decay.size(); ++c) decay[row][c] -= factor * decay[k][c];
      solution[row] -= factor * solution[k];
    }
  }
  for (std::size_t k = 0; k < decay.size(); ++k) solution[k] /= decay[k][k];
  return inner(current, solution);
}

/// When the current's autocorrelation has fallen to 1/e, by Euler steps.
double decay_time(const Matrix& decay, const std::vector<double>& current) {
  const double start = inner(current, current);
  const double step = 1e-4 * green_kubo(decay, current) / start;
  const double goal = start / std::numbers::e;
  std::vector<double> state = current;
  for (int steps = 0;; ++steps) {
    std::vector<double> next = state;
    for (std::size_t k = 0; k < next.size(); ++k) next[k] -= step * inner(decay[k], state);
    const double from = inner(current, state);
    const double to = inner(current, next);
    if (!(to > goal)) return step * (steps + (from - goal) / (from - to));
    state = next;
  }
}

/// The part of a block's sums that holds the matrix of one basis.
class Brackets {
 public:
  Brackets(const Basis& basis, std::size_t first)
      : basis_(basis),
        first_(first),
        before_(basis.size() * basis.components()),
        after_(before_.size()) {}

  std::size_t end() const { return first_ + basis_.size() * basis_.size(); }
  std::vector<double> current() const { return basis_.current(); }

  // M is half the mean of before_i (before_j - after_j). The mean of before_i before_j equals that
  // of after_i after_j, and using both lessens the noise.
  void add(const Pair& from, const Pair& to, double weight, Sums& sums) {
    evaluate(from, before_);
    evaluate(to, after_);
    const std::size_t size = basis_.size();
    for (std::size_t row = 0; row < before_.size(); row += size) {
      for (std::size_t i = 0; i < size; ++i) {
        const double of_before = weight / 4 * before_[row + i];
        const double of_after = weight / 4 * after_[row + i] - 2 * of_before;
        double* sum = &sums[first_ + i * size];
        for (std::size_t j = 0; j < size; ++j) {
          sum[j] += of_before * before_[row + j] + of_after * after_[row + j];
        }
      }
    }
  }

  Matrix matrix(const Sums& sums) const {
    Matrix rows;
    for (std::size_t at = first_; at < end(); at += basis_.size()) {
      rows.emplace_back(&sums[at], &sums[at] + basis_.size());
    }
    return rows;
  }

 private:
  /// Sums over the two bodies.
  void evaluate(const Pair& pair, std::vector<double>& values) const {
    std::ranges::fill(values, 0);
    for (const Body& body : pair.body) basis_.add_values(body, values);
  }

  Basis basis_;
  std::size_t first_;
  std::vector<double> before_;
  std::vector<double> after_;
};

}  // namespace

Estimates encounters(const Options& options, Dice& dice) {
  const Kind kind{options.at("bond"), options.at("solid") != 0, options.at("rough") != 0};
  const int degree = static_cast<int>(options.at("degree"));
  if (kind.rough && kind.bond > 0) throw std::invalid_argument("only spheres can be rough");
  if (degree < 3) throw std::invalid_argument("the heat current has degree 3");
  const bool spins = kind.spin_freedom() > 0;
  Brackets shear(Basis(kind, 2, degree), 1);  // the first sum is the rate
  Brackets heat(Basis(kind, 1, degree), shear.end());
  Brackets bulk(Basis(kind, 0, spins ? degree : 0), heat.end());
  const int samples = static_cast<int>(options.at("samples") / block_count);
  const auto block = [&] {
    Sums sums(bulk.end());
    for (int k = 0; k < samples; ++k) {
      std::optional<Pair> first = Pair::touching(kind, kind, dice);
      if (!first) continue;
      first->draw_approach(dice);
      if (first->reversed().fly_to_impact()) continue;
      Pair last = *first;
      do {
        last.strike();
      } while (last.fly_to_impact());
      const double weight = first->rate() / samples;
      sums[0] += weight;
      for (Brackets* brackets : {&shear, &heat, &bulk}) brackets->add(*first, last, weight, sums);
    }
    return sums;
  };
  return jackknife(block, [&](const Sums& mean) {
    Values values{{"encounter_rate", mean[0]},
                  {"shear_viscosity", green_kubo(shear.matrix(mean), shear.current())},
                  {"thermal_conductivity", green_kubo(heat.matrix(mean), heat.current())}};
    if (spins) {
      values["bulk_viscosity"] = green_kubo(bulk.matrix(mean), bulk.current());
      values["collision_number"] = mean[0] * decay_time(bulk.matrix(mean), bulk.current());
    }
    return values;
  });
}

}  // namespace reference
