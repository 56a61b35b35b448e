// The pressure tensor over each interval t between samples, from the virial:
//
//   P V = sum of m v v over bodies + sum of J (x_a - x_b) over impacts / t
//
// with centres of mass for x and v. The first sum is the mean of its values at the two ends of the
// interval. The tensor is made symmetric, as its long-time average is.

#include <array>

#include "observe/observable.hpp"
#include "observe/tally.hpp"

namespace rotorgas {
namespace {

constexpr std::array<std::array<std::size_t, 2>, 6> tensor_parts{
    {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};

/// Adds the symmetric part of the outer product of `a` and `b`.
inline void add_outer(ExactSum* sums, Vec3 a, Vec3 b) {
  sums[0].add(a.x * b.x);
  sums[1].add(a.y * b.y);
  sums[2].add(a.z * b.z);
  sums[3].add(0.5 * (a.x * b.y + a.y * b.x));
  sums[4].add(0.5 * (a.x * b.z + a.z * b.x));
  sums[5].add(0.5 * (a.y * b.z + a.z * b.y));
}

class Pressure final : public Observable {
 public:
  explicit Pressure(const Setting& setting) : setting_(setting) {}

  void accept(std::span<const Impact> impacts) override {
    ExactSum* sums = virial_.local().sums.data();
    for (const Impact& impact : impacts) {
      if (impact.kind == Impact::Kind::bodies) add_outer(sums, impact.impulse, impact.separation);
    }
  }

  void look(std::span<const Body> bodies) override {
    ExactSum* sums = kinetic_.local().sums.data();
    for (const Body& body : bodies) {
      const Vec3 velocity = body.velocity - setting_.drift;
      add_outer(sums, velocity * setting_.kinds[body.species].mass, velocity);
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
    const double terms =
        3 * static_cast<double>(setting_.physics.body_count()) - freedom.conserved_axes;
    const double trace = sums[0] + sums[1] + sums[2];
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (freedom.conserved[axis]) sums[axis] += trace / terms;
    }
    return sums;
  }

  const Setting& setting_;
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
