// Direct simulation Monte Carlo of Enskog's equation for a uniform gas of smooth spheres, with
// Carnahan and Starling's density at contact. Without shear the density only sets the unit of time,
// and the equation is Boltzmann's.
//
// The gas is sheared, or kicked, or else cools freely. A cooling gas has no scale of speed, so it
// is brought back to kT = 1 at every look.

#include <algorithm>
#include <stdexcept>

#include "programs.hpp"

namespace reference {
namespace {

class UniformGas {
 public:
  UniformGas(const Options& options, Dice& dice)
      : dice_(dice),
        restitution_(options.at("restitution")),
        shear_rate_(options.at("shear_rate")),
        velocities_(dice.thermal_velocities(static_cast<std::size_t>(options.at("count")))) {
    const double y = options.at("packing");
    contacts_ = 24 * y * (1 - y / 2) / std::pow(1 - y, 3);
    // The kicks would make up for the losses of a Maxwellian gas at kT = 1.
    const double kicks = options.at("kicks");
    kick_rate_ = kicks * impact_rate();
    kick_ = kicks > 0 ? std::sqrt((1 - restitution_ * restitution_) / (3 * kicks)) : 0;
    look();
  }

  /// Of a Maxwellian gas at kT = 1.
  double impact_rate() const { return contacts_ / std::sqrt(pi); }

  /// Runs on for a time, and returns the means of v^2, v^4 and P_xy/n.
  Sums advance(double time) {
    double virial = 0;
    for (double now = 0; now < time;) {
      const double limit = 2 * fastest_ + shear_rate_;
      const double tries = contacts_ * limit / 2;
      strain_ = shear_rate_ * now;
      now += 1 / (count() * (tries + kick_rate_));
      // A try at an impact is accepted if the normal speed is over the threshold.
      const double threshold = dice_.uniform() * (1 + kick_rate_ / tries) * limit;
      const std::size_t first = dice_.below(velocities_.size());
      if (threshold < limit) {
        virial += try_impact(first, dice_.below(velocities_.size()), threshold);
      } else {
        push(first, dice_.gaussians() * kick_);
      }
    }
    strain_ = shear_rate_ * time;
    Sums means = look();
    means[2] += virial / (count() * time);
    return means;
  }

 private:
  double count() const { return static_cast<double>(velocities_.size()); }

  Vec velocity(std::size_t k) const {
    return velocities_[k] - Vec{strain_ * velocities_[k].y, 0, 0};
  }

  void push(std::size_t k, Vec impulse) {
    velocities_[k] += impulse + Vec{strain_ * impulse.y, 0, 0};
    if (square(velocity(k)) > fastest_ * fastest_) fastest_ = length(velocity(k));
  }

  /// Returns the xy part of the impact's virial, or 0 if there is none.
  double try_impact(std::size_t first, std::size_t second, double threshold) {
    const Vec passing = velocity(first) - velocity(second);
    if (first == second || threshold > length(passing) + shear_rate_) return 0;
    const Vec normal = dice_.direction();
    const double closing = -dot(passing, normal) - shear_rate_ * normal.x * normal.y;
    if (closing <= threshold) return 0;
    const Vec impulse = normal * ((1 + restitution_) / 2 * closing);
    push(first, impulse);
    push(second, impulse * -1);
    return impulse.x * normal.y;
  }

  /// Takes out the strain and the drift, and returns the means of v^2, v^4 and v_x v_y.
  Sums look() {
    Vec drift;
    for (std::size_t k = 0; k < velocities_.size(); ++k) drift += velocities_[k] = velocity(k);
    strain_ = 0;
    double squares = 0;
    for (Vec& v : velocities_) squares += square(v -= drift * (1 / count()));
    const bool cools = kick_rate_ == 0 && shear_rate_ == 0;
    const double scale = cools ? std::sqrt(3 * (count() - 1) / squares) : 1;
    Sums means(3);
    fastest_ = 0;
    for (Vec& v : velocities_) {
      v = v * scale;
      fastest_ = std::max(fastest_, length(v));
      means[0] += square(v) / count();
      means[1] += square(v) * square(v) / count();
      means[2] += v.x * v.y / count();
    }
    return means;
  }

  Dice& dice_;
  double restitution_;
  double shear_rate_;
  std::vector<Vec> velocities_;  ///< against the flow, and less the strain since the last look
  double contacts_ = 0;          ///< the density at contact, times the area of contact
  double kick_rate_ = 0;
  double kick_ = 0;
  double strain_ = 0;
  double fastest_ = 0;
};

}  // namespace

Estimates enskog(const Options& options, Dice& dice) {
  const double count = options.at("count");
  const double packing = options.at("packing");
  if (count < 2 || packing <= 0 || packing >= 1 || options.at("restitution") > 1) {
    throw std::invalid_argument("the count, packing or restitution is out of range");
  }
  UniformGas gas(options, dice);
  // The gas is looked at once in a mean free time of kT = 1.
  const double flight = 1 / gas.impact_rate();
  for (int k = 0; k < 100; ++k) gas.advance(flight);
  const int looks = static_cast<int>(options.at("impacts") / block_count);
  const auto block = [&] {
    Sums sums(3);
    for (int k = 0; k < looks; ++k) {
      const Sums means = gas.advance(flight);
      for (std::size_t m = 0; m < sums.size(); ++m) sums[m] += means[m] / looks;
    }
    return sums;
  };
  return jackknife(block, [&](const Sums& mean) {
    const double temperature = mean[0] * count / (3 * (count - 1));
    Values values{{"kurtosis", 0.6 * mean[1] / (mean[0] * mean[0]) - 1}};
    if (options.at("kicks") + options.at("shear_rate") > 0) values["temperature"] = temperature;
    if (options.at("shear_rate") > 0) values["shear_stress"] = mean[2] / temperature;
    return values;
  });
}

}  // namespace reference
