// The pressure tensor over each interval t between samples, from the virial:
//
//   P V = sum of m v v over bodies + sum of J (x_a - x_b) over impacts / t
//
// with centres of mass for x and v. The first sum is the mean of its values at the two ends of the
// interval. The tensor is made symmetric, as its long-time average is.

#include <algorithm>
#include <array>
#include <cmath>

#include "model/elementary.hpp"
#include "observe/observable.hpp"
#include "observe/tally.hpp"

namespace rotorgas {
namespace {

constexpr std::array<std::array<std::size_t, 2>, 6> tensor_parts{
    {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};

/// The symmetric part of the outer product of `a` and `b`.
inline std::array<double, 6> outer(Vec3 a, Vec3 b) {
  return {a.x * b.x,
          a.y * b.y,
          a.z * b.z,
          0.5 * (a.x * b.y + a.y * b.x),
          0.5 * (a.x * b.z + a.z * b.x),
          0.5 * (a.y * b.z + a.z * b.y)};
}

/// Adds the virial of `impacts` to six exact sums, which would be slow to take each term
/// themselves. A product within a factor of 2^10 of `typical` is rounded to a multiple of
/// 2^-30 `typical`, and up to 2^12 of those add up in doubles without error. Whether and how a
/// product is rounded depends on itself alone, so the order still cannot matter.
void add_virial(std::span<const Impact> impacts, double typical, std::vector<ExactSum>& sums) {
  const double unit = typical > 0 ? std::ldexp(1.0, std::ilogb(typical)) : 0;
  const double shift = 0x1p-30 * unit * elementary::rounding_shift;
  const auto size = [](Vec3 v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z); };
  while (!impacts.empty()) {
    const auto part = impacts.first(std::min<std::size_t>(4096, impacts.size()));
    impacts = impacts.subspan(part.size());
    std::array<double, 6> rounded{};
    for (const Impact& impact : part) {
      // An event without a second body has no separation, and adds nothing.
      const std::array<double, 6> terms = outer(impact.impulse, impact.separation);
      const double bound = size(impact.impulse) * size(impact.separation);
      if (bound < 0x1p10 * unit && (bound > 0x1p-10 * unit || bound == 0)) {
        for (std::size_t k = 0; k < terms.size(); ++k) rounded[k] += (terms[k] + shift) - shift;
      } else {
        for (std::size_t k = 0; k < terms.size(); ++k) sums[k].add(terms[k]);
      }
    }
    for (std::size_t k = 0; k < rounded.size(); ++k) sums[k].add(rounded[k]);
  }
}

class Pressure final : public Observable {
 public:
  explicit Pressure(const Setting& setting) : setting_(setting) {}

  void accept(std::span<const Impact> impacts) override {
    const double momentum = std::sqrt(setting_.freedom.mass * earlier_[0]) / bodies_;
    add_virial(impacts, momentum * diameter_, virial_.local().sums);
  }

  void look(std::span<const Body> bodies) override {
    auto& sums = kinetic_.local().sums;
    for (const Body& body : bodies) {
      const Vec3 velocity = body.velocity - setting_.drift;
      const auto terms = outer(velocity * setting_.kinds[body.species].mass, velocity);
      for (std::size_t k = 0; k < terms.size(); ++k) sums[k].add(terms[k]);
    }
  }

  void sample(Moment& moment, NamedArrays& rows) override {
    const std::vector<double> now = take_kinetic();
    if (moment.index == 0) earlier_ = now;
    Tally& virial = virial_.gather();
    const double volume = setting_.physics.box.volume();
    std::vector<double> tensor(9);
    double ideal = 0;
    for (std::size_t part = 0; part < tensor_parts.size(); ++part) {
      const auto [i, j] = tensor_parts[part];
      const double kinetic = 0.5 * (earlier_[part] + now[part]);
      const double impacts = moment.interval > 0 ? virial.sums[part].value() / moment.interval : 0;
      tensor[3 * i + j] = tensor[3 * j + i] = (kinetic + impacts) / volume;
      if (i == j) ideal += kinetic / volume;
    }
    const double trace = tensor[0] + tensor[4] + tensor[8];
    rows.put("series/pressure_tensor", tensor, {1, 3, 3},
             "The pressure tensor since the sample before; at time 0, its kinetic part");
    rows.put("series/pressure", std::vector{trace / 3}, {},
             "A third of the trace of pressure_tensor");
    rows.put("series/compressibility", std::vector{ideal > 0 ? trace / ideal : 1}, {},
             "Z = PV/NkT since the sample before, with the translational temperature");
    virial.clear();
    earlier_ = now;
  }

  void keep(Archive& archive) override {
    virial_.keep(archive, "virial");
    archive.fixed("kinetic_tensor", earlier_);
  }

 private:
  /// The sum of m v v. An axis that conserves momentum lacks the kT of the centre of mass, which is
  /// put back so that the trace is 3 N kT.
  std::vector<double> take_kinetic() {
    Tally& tally = kinetic_.gather();
    std::vector<double> sums;
    for (const ExactSum& sum : tally.sums) sums.push_back(sum.value());
    tally.clear();
    const Freedom& freedom = setting_.freedom;
    const double terms = 3 * bodies_ - freedom.conserved_axes;
    const double trace = sums[0] + sums[1] + sums[2];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (freedom.conserved[axis]) sums[axis] += trace / terms;
    }
    return sums;
  }

  const Setting& setting_;
  double bodies_ = static_cast<double>(setting_.physics.body_count());
  double diameter_ = setting_.physics.diameter();
  SharedTally virial_{tensor_parts.size(), 0};
  SharedTally kinetic_{tensor_parts.size(), 0};
  std::vector<double> earlier_ = std::vector<double>(tensor_parts.size());
};

void estimate_pressure(const StoredSeries& series, Estimates& estimates) {
  const auto pressure = series.column("pressure");
  auto ideal = series.column("compressibility");
  for (std::size_t k = 0; k < ideal.size(); ++k) {
    if (ideal[k] != 0) ideal[k] = pressure[k] / ideal[k];
  }
  estimates["pressure"] = series.over_intervals(pressure);
  estimates["compressibility"] = series.over_intervals(pressure, ideal);
  for (const auto [i, j] : tensor_parts) {
    estimates[std::string("pressure_tensor/") + "xyz"[i] + "xyz"[j]] =
        series.over_intervals(series.column("pressure_tensor", 3 * i + j, 9));
  }
}

}  // namespace

ObservableKind observe_pressure() { return {always<Pressure>, estimate_pressure}; }

}  // namespace rotorgas
