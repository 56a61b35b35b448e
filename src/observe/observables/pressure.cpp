// The mean pressure tensor over each interval between samples, from t0 to t1:
//
//   P V (t1 - t0) = integral of K dt + sum of J (x_a - x_b) over impacts,    K = sum of m v v
//
// with centres of mass for x and v. K changes only at events, so its integral is exact, and needs
// them in no order: K(t1) (t1 - t0) - sum of dK (t - t0). The tensor is made symmetric, as its
// long-time average is.
//
// Under gravity or shear, velocities change in flight at a steady rate. Each body at t1, and each
// side of each event, then adds what that does to its m v v on the way back to t0. If the drift
// wanders, K is taken against that at t0, less half of what its change has added by t1.

#include <algorithm>
#include <array>
#include <cmath>

#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/fixed_sums.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/stress.hpp"

namespace rotorgas {
namespace {

class Pressure final : public Observable {
 public:
  explicit Pressure(const RunContext& context) : context_(context) {}

  void accept(std::span<const Impact> impacts) override {
    const double trace_before = earlier_[0] + earlier_[1] + earlier_[2];
    const double momentum = std::sqrt(context_.freedom.mass * trace_before) / bodies_;
    const double typical = 0x1p16 * momentum * diameter_;  // a lever may be a long flight
    FixedSums<6> tensor(typical, events_.local().sums);
    FixedSums<1> trace(typical, kinetic_events_.local().sums);
    const auto size = [](Vec3 v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z); };
    for (const Impact& impact : impacts) {
      const double back = trapezoid_ != 0 ? 0 : began_ - impact.time;
      const Vec3 flown = velocity_sum(impact, context_) * back;
      const Vec3 lever = impact.separation + flown;
      tensor.add(outer(impact.impulse, lever), size(impact.impulse) * size(lever));
      const double kinetic = dot(impact.impulse, flown);
      trace.add({kinetic}, std::abs(kinetic));
    }
    if (!bends_) return;
    for (const Impact& impact : impacts) {
      const std::array<double, 6> terms = bending_change(impact, context_, began_ - impact.time);
      const double kinetic = terms[0] + terms[1] + terms[2];
      tensor.add(terms,
                 size({terms[0], terms[1], terms[2]}) + size({terms[3], terms[4], terms[5]}));
      trace.add({kinetic}, std::abs(kinetic));
    }
  }

  void look(std::span<const Body> bodies) override {
    auto& sums = kinetic_.local().sums;
    for (const Body& body : bodies) {
      const Vec3 velocity = body.velocity - context_.earlier_drift;
      const double mass = context_.kinds[body.species].mass;
      auto terms = outer(velocity * mass, velocity);
      if (bends_) {
        const auto bent =
            mean_bending(velocity, flight_acceleration(context_.physics.box, body.velocity),
                         began_ - context_.time);
        for (std::size_t k = 0; k < terms.size(); ++k) terms[k] += mass * bent[k];
      }
      for (std::size_t k = 0; k < terms.size(); ++k) sums[k].add(terms[k]);
    }
  }

  void sample(SampleTime& when, NamedArrays& rows) override {
    const std::vector<double> now = take_kinetic();
    if (when.index == 0) earlier_ = now;
    Tally& events = events_.gather();
    Tally& kinetic_events = kinetic_events_.gather();
    const auto per_time = [&](const ExactSum& sum) {
      return when.interval > 0 ? sum.value() / when.interval : 0;
    };
    const double volume = context_.physics.box.volume();
    const double trace_gap = per_time(kinetic_events.sums[0]);  // of the mean K from K(t1)
    std::vector<double> tensor(9);
    double ideal = trace_gap / volume;
    for (std::size_t part = 0; part < tensor_parts.size(); ++part) {
      const auto [i, j] = tensor_parts[part];
      double kinetic = trapezoid_ != 0 ? 0.5 * (earlier_[part] + now[part]) : now[part];
      if (i == j) kinetic += centre_share(i, trace_gap);
      tensor[3 * i + j] = tensor[3 * j + i] = (kinetic + per_time(events.sums[part])) / volume;
      if (i == j) ideal += kinetic / volume;
    }
    const double trace = tensor[0] + tensor[4] + tensor[8];
    rows.put("series/pressure_tensor", tensor, {1, 3, 3},
             "The pressure tensor since the sample before; at time 0, its kinetic part");
    rows.put("series/pressure", std::vector{trace / context_.freedom.dimensions}, {},
             context_.physics.box.flat()
                 ? "Half of the trace of pressure_tensor: a force on a unit of length"
                 : "A third of the trace of pressure_tensor");
    rows.put("series/compressibility", std::vector{ideal > 0 ? trace / ideal : 1}, {},
             "Z = PV/NkT since the sample before, with the translational temperature");
    events.clear();
    kinetic_events.clear();
    earlier_ = now;
    began_ = when.time;
    trapezoid_ = 0;
  }

  void serialize(Archive& archive) override {
    events_.serialize(archive, "virial");
    kinetic_events_.serialize(archive, "kinetic_trace");
    archive.fixed("kinetic_tensor", earlier_);
    archive.value("sample_time", began_);
    if (archive.lacks("kinetic_trapezoid")) trapezoid_ = 1;
    archive.value("kinetic_trapezoid", trapezoid_);
  }

 private:
  /// An axis that conserves momentum lacks the kT of the centre of mass, which is put back so that
  /// the trace of K is N kT for each axis.
  double centre_share(std::size_t axis, double trace) const {
    const Freedom& freedom = context_.freedom;
    return freedom.conserved[axis] ? trace / (freedom.dimensions * bodies_ - freedom.conserved_axes)
                                   : 0;
  }

  std::vector<double> take_kinetic() {
    Tally& tally = kinetic_.gather();
    std::vector<double> sums;
    const Vec3 wandered = context_.drift - context_.earlier_drift;
    const auto carried = outer(wandered * (context_.freedom.mass / 2), wandered);
    for (const ExactSum& sum : tally.sums) sums.push_back(sum.value() - carried[sums.size()]);
    tally.clear();
    const double trace = sums[0] + sums[1] + sums[2];
    for (std::size_t axis = 0; axis < 3; ++axis) sums[axis] += centre_share(axis, trace);
    return sums;
  }

  const RunContext& context_;
  double bodies_ = static_cast<double>(context_.physics.body_count());
  double diameter_ = context_.physics.diameter();
  bool bends_ = context_.physics.box.has_gravity() || context_.physics.box.shear_rate != 0;
  SharedTally events_{tensor_parts.size(), 0};  ///< both sums over events
  SharedTally kinetic_events_{1, 0};            ///< the trace of that of dK alone
  SharedTally kinetic_{tensor_parts.size(), 0};
  std::vector<double> earlier_ = std::vector<double>(tensor_parts.size());  ///< K(t0)
  double began_ = 0;                                                        ///< t0
  /// 1 in an interval that release 0.1 began. Its events are gone, so the mean of K(t0) and K(t1)
  /// has to do.
  std::int64_t trapezoid_ = 0;
};

std::string tensor_path(std::size_t i, std::size_t j) {
  return std::string("pressure_tensor/") + "xyz"[i] + "xyz"[j];
}

void estimate_pressure(const StoredSeries& series, Estimates& estimates) {
  const auto pressure = series.column("pressure");
  auto ideal = series.column("compressibility");
  for (std::size_t k = 0; k < ideal.size(); ++k) {
    if (ideal[k] != 0) ideal[k] = pressure[k] / ideal[k];
  }
  estimates["pressure"] = series.over_intervals(pressure);
  estimates["compressibility"] = series.over_intervals(pressure, ideal);
  for (const auto [i, j] : tensor_parts) {
    if (j >= series.physics().box.dimensions) continue;
    estimates[tensor_path(i, j)] =
        series.over_intervals(series.column("pressure_tensor", 3 * i + j, 9));
  }
}

void predict_pressure(const Predictions& theory) {
  if (!theory.in_equilibrium()) return;
  const Physics& physics = theory.physics;
  const Fluid::Result z = theory.fluid.compressibility();
  Fluid::Result pressure = z;
  if (pressure) {
    pressure->value *=
        static_cast<double>(physics.body_count()) * theory.temperature / physics.box.volume();
  }
  theory.set("compressibility", z);
  theory.set("pressure", pressure);
  for (const auto [i, j] : tensor_parts) {
    if (i == j) {
      theory.set(tensor_path(i, j), pressure);
    } else if (physics.packing_fraction() < (physics.box.flat() ? 0.68 : 0.49)) {
      theory.set(tensor_path(i, j), Prediction{0, "no shear at rest"});
    }
  }
}

void plot_compressibility(PlotMaker& plots) {
  plots.begin("Compressibility", "time", "Z = PV / NkT", 40);
  PlotCurve curve = plots.curve("Z", plots.times(), "series/compressibility", 0);
  if (!curve.y.empty()) curve.y[0] = NAN;  // the first sample has no interval before it
  plots.add(curve);
  const auto z = plots.estimates.find("compressibility");
  if (z != plots.estimates.end() && z->second.theory) {
    plots.add_level(z->second.theory_source, z->second.theory.value_or(0));
  }
}

}  // namespace

ObservableKind observe_pressure() {
  ObservableKind kind{
      .make = construct<Pressure>,
      .outputs = {{"series/compressibility"}, {"series/pressure"}, {"series/pressure_tensor"}},
      .estimators = {estimate_pressure},
      .quantities = {{.pattern = "compressibility",
                      .rank = 20,
                      .headline = true,
                      .heading = "Z",
                      .label = "compressibility Z"},
                     {.pattern = "pressure", .rank = 30}},
      .theory = predict_pressure,
      .plot = plot_compressibility};
  for (const auto [i, j] : tensor_parts) {
    kind.quantities.push_back({.pattern = tensor_path(i, j), .rank = 40});
  }
  return kind;
}

}  // namespace rotorgas
