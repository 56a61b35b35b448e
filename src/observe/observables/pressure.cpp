// The mean pressure tensor over each interval between stops, from t0 to t1:
//
//   P V (t1 - t0) = integral of K dt + sum of J (x_a - x_b) over impacts,    K = sum of m v v
//
// with centres of mass for x and v. K changes only at events, so its integral is exact, and needs
// them in no order: K(t1) (t1 - t0) - sum of dK (t - t0). The tensor is made symmetric, as its
// long-time average is. On a fixed body x_b is the point of contact, and V leaves such bodies out,
// so that P is the mean stress in the space between them.
//
// Under gravity or shear, velocities change in flight at a steady rate. Each body at t1, and each
// side of each event, then adds what that does to its m v v on the way back to t0. If the drift
// wanders, K is taken against that at t0, less half of what its change has added by t1.
//
// Where the gas finds a flow of its own, or a drive accelerates all of it, K is against that flow
// instead. Averages then take it from the looks, and the series from the two ends of each interval.
// The same goes for a box that resizes, whose V is the mean over the interval.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "observe/blocks/sample_groups.hpp"
#include "observe/free_bodies.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/fixed_sums.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/stress.hpp"
#include "observe/tables.hpp"

namespace rotorgas {
namespace {

/// After the integrals of the tensor's parts, the table has that of its kinetic trace. Where the
/// gas has no scale of energy, the last two are Z times the gas's own clock, and that clock.
struct PressureColumn {
  enum : std::size_t { ideal = 6, scaled, clock, count };
};

class Pressure final : public Observable {
 public:
  explicit Pressure(const RunContext& context)
      : context_(context), sums_(context.blocks.table(pressure_table, PressureColumn::count)) {}

  bool attends(const Stop& when) const override {
    return when.is_first || when.is_sample || when.ends_block || by_looks_ || context_.wanders();
  }

  void accept(std::span<const Impact> impacts) override {
    const double trace_before = earlier_[0] + earlier_[1] + earlier_[2];
    const double momentum = std::sqrt(context_.freedom.mass * trace_before) / bodies_;
    const double typical = 0x1p16 * momentum * diameter_;  // a lever may be a long flight
    FixedSums<6> tensor(typical, events_.local().sums);
    FixedSums<1> trace(typical, kinetic_events_.local().sums);
    const auto size = [](Vec3 v) { return std::abs(v.x) + std::abs(v.y) + std::abs(v.z); };
    for (const Impact& impact : impacts) {
      const double back = takes_ends() ? 0 : began_ - impact.time;
      const Vec3 flown = velocity_sum(impact, context_) * back;
      const Vec3 lever = virial_arm(impact) + flown;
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
      const Vec3 velocity = by_looks_ ? context_.thermal_velocity(body) : body.velocity - drift_;
      const double mass = context_.mass(body);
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

  void stop(Stop& when, NamedArrays& rows) override {
    const std::vector<double> now = take_kinetic();
    if (when.is_first) earlier_ = now;
    const std::vector<double> events = events_.take_sums();
    const double interval = when.time - std::exchange(began_, when.time);
    // The looks make up the time of a block, but for one that the run's end cuts short.
    const double looked = when.ends_block ? block_.back() + interval - looked_ : when.weight.time;
    looked_ = when.ends_block ? 0 : looked_ + looked;
    const double trace_gap = kinetic_events_.take_sums()[0];  // of K's integral from K(t1)'s
    if (when.is_first || interval > 0)
      add_to_sample(now, events, trace_gap, interval, when.interval);
    if (when.is_sample) sample_volume_ = volume_integral();
    for (std::size_t part = 0; part < tensor_parts.size(); ++part) {
      const auto [i, j] = tensor_parts[part];
      double kinetic = interval * (takes_ends() ? 0.5 * (earlier_[part] + now[part]) : now[part]);
      // A third of the gap goes with each axis, which keeps the kinetic trace apart from the rest.
      if (i == j) kinetic += centre_share(i, trace_gap) + trace_gap / 3;
      const double rest = events[part] - (i == j ? trace_gap / 3 : 0);
      const double averaged = by_looks_ ? looked * now[part] : kinetic;
      block_[part] += averaged + rest;
      if (i == j) block_[PressureColumn::ideal] += averaged;
    }
    block_.back() += interval;
    earlier_ = now;
    drift_ = context_.drift;
    trapezoid_ = 0;
    if (when.ends_block) end_block(when.block_clock);
    if (when.is_sample) put_rows(rows);
  }

  void serialize(Archive& archive) override {
    events_.serialize(archive, "virial");
    kinetic_events_.serialize(archive, "kinetic_trace");
    archive.fixed("kinetic_tensor", earlier_);
    archive.value("pressure_time", began_);
    archive.fixed("pressure_of_sample", sample_);
    archive.fixed("pressure_of_block", block_);
    archive.value("pressure_looked", looked_);
    archive.value("kinetic_trapezoid", trapezoid_);
    if (context_.physics.box.resizes())
      archive.values("pressure_volumes", block_volume_, sample_volume_, sample_mean_volume_);
  }

 private:
  bool takes_ends() const { return by_looks_ || trapezoid_ != 0; }

  double volume_integral() const { return context_.box_state.value_or(BoxState{}).volume_integral; }

  /// Over the last `lapse` of time, at whose start volume_integral() was `integral`.
  double mean_volume(double integral, double lapse) const {
    return context_.box_state && lapse > 0 ? (volume_integral() - integral) / lapse
                                           : context_.physics.volume();
  }

  void end_block(double clock) {
    std::vector<double> row(PressureColumn::count);
    const double volume =
        mean_volume(std::exchange(block_volume_, volume_integral()), block_.back());
    for (std::size_t k = 0; k <= PressureColumn::ideal; ++k) row[k] = block_[k] / volume;
    if (is_scale_free(context_.fate) && row[PressureColumn::ideal] > 0) {
      row[PressureColumn::scaled] =
          clock * ((row[0] + row[1] + row[2]) / row[PressureColumn::ideal]);
      row[PressureColumn::clock] = clock;
    }
    sums_.add(row);
    std::ranges::fill(block_, 0);
  }

  /// Takes in the last `interval` of the time since the sample before.
  void add_to_sample(const std::vector<double>& now, const std::vector<double>& events,
                     double trace_gap, double interval, double since_sample) {
    const auto per_time = [&](double sum) { return interval > 0 ? sum / interval : 0; };
    const double share = interval > 0 ? interval / since_sample : 1;
    const double volume = mean_volume(sample_volume_, since_sample);
    if (context_.box_state) {
      const double before = std::exchange(sample_mean_volume_, volume);
      for (double& mean : sample_) mean *= before / volume;
    }
    double ideal = per_time(trace_gap) / volume;
    for (std::size_t part = 0; part < tensor_parts.size(); ++part) {
      const auto [i, j] = tensor_parts[part];
      double kinetic = takes_ends() ? 0.5 * (earlier_[part] + now[part]) : now[part];
      if (i == j) kinetic += centre_share(i, per_time(trace_gap));
      if (i == j) ideal += kinetic / volume;
      const double mean = (kinetic + per_time(events[part])) / volume;
      sample_[part] = std::lerp(sample_[part], mean, share);
    }
    sample_[PressureColumn::ideal] = std::lerp(sample_[PressureColumn::ideal], ideal, share);
  }

  void put_rows(NamedArrays& rows) const {
    std::vector<double> tensor(9);
    for (std::size_t part = 0; part < tensor_parts.size(); ++part) {
      const auto [i, j] = tensor_parts[part];
      tensor[3 * i + j] = tensor[3 * j + i] = sample_[part];
    }
    const double ideal = sample_[PressureColumn::ideal];
    rows.put("series/pressure_tensor", tensor, {1, 3, 3},
             "The pressure tensor since the sample before; at time 0, its kinetic part");
    rows.put("series/pressure",
             std::vector{(tensor[0] + tensor[4] + tensor[8]) / context_.freedom.dimensions}, {},
             context_.physics.box.flat()
                 ? "Half of the trace of pressure_tensor: a force on a unit of length"
                 : "A third of the trace of pressure_tensor");
    rows.put("series/compressibility",
             std::vector{ideal > 0 ? (sample_[0] + sample_[1] + sample_[2]) / ideal : 1}, {},
             "Z = PV/NkT since the sample before, with the translational temperature");
  }

  /// An axis that conserves momentum lacks the kT of the centre of mass, which is put back so that
  /// the trace of K is N kT for each axis.
  double centre_share(std::size_t axis, double trace) const {
    const Freedom& freedom = context_.freedom;
    return freedom.conserved[axis] ? trace / (freedom.dimensions * bodies_ - freedom.conserved_axes)
                                   : 0;
  }

  std::vector<double> take_kinetic() {
    std::vector<double> sums = kinetic_.take_sums();
    const Vec3 wandered = by_looks_ ? Vec3{} : context_.drift - drift_;
    const auto carried = outer(wandered * (context_.freedom.mass / 2), wandered);
    for (std::size_t part = 0; part < sums.size(); ++part) sums[part] -= carried[part];
    const double trace = sums[0] + sums[1] + sums[2];
    for (std::size_t axis = 0; axis < 3; ++axis) sums[axis] += centre_share(axis, trace);
    return sums;
  }

  const RunContext& context_;
  BlockSums& sums_;
  bool by_looks_ =
      context_.has_flow() || context_.drift_is_driven() || context_.physics.box.resizes();
  Vec3 drift_ = context_.drift;  ///< at t0
  double bodies_ = static_cast<double>(std::max<std::size_t>(1, free_count(context_.physics)));
  double diameter_ = context_.physics.diameter();
  bool bends_ =
      !by_looks_ && (context_.physics.box.has_gravity() || context_.physics.box.shear_rate != 0);
  SharedTally events_{tensor_parts.size(), 0};  ///< both sums over events
  SharedTally kinetic_events_{1, 0};            ///< the trace of that of dK alone
  SharedTally kinetic_{tensor_parts.size(), 0};
  std::vector<double> earlier_ = std::vector<double>(tensor_parts.size());  ///< K(t0)
  double began_ = 0;                                                        ///< t0
  /// The means of P and of its kinetic trace since the last sample; and the integrals of V times
  /// those since the block began, with its time.
  std::vector<double> sample_ = std::vector<double>(PressureColumn::ideal + 1);
  std::vector<double> block_ = std::vector<double>(PressureColumn::ideal + 2);
  double looked_ = 0;  ///< the weight of the block's looks
  /// If the box resizes: volume_integral() as the block began and at the last sample, and the mean
  /// volume that `sample_` is over.
  double block_volume_ = 0;
  double sample_volume_ = 0;
  double sample_mean_volume_ = 0;
  /// 1 in an interval whose changes of K were not summed. The mean of K(t0) and K(t1) has to do.
  std::int64_t trapezoid_ = 0;
};

std::string tensor_path(std::size_t i, std::size_t j) {
  return std::string("pressure_tensor/") + "xyz"[i] + "xyz"[j];
}

std::vector<double> pressure_from_samples(const SampleGroups& groups) {
  const StoredSeries& series = groups.series;
  std::vector<std::vector<double>> columns;
  columns.reserve(PressureColumn::count);
  for (const auto [i, j] : tensor_parts) {
    columns.push_back(groups.integrals(series.column("pressure_tensor", 3 * i + j, 9)));
  }
  const std::vector<double> z = series.column("compressibility");
  std::vector<double> ideal = series.column("pressure");
  for (std::size_t k = 0; k < ideal.size(); ++k) {
    ideal[k] *= z[k] != 0 ? static_cast<double>(series.physics().box.dimensions) / z[k] : 0;
  }
  columns.insert(columns.end(),
                 {groups.integrals(ideal), groups.integrals(z), groups.growth(series.times())});
  return groups.table(columns);
}

void average_pressure(Averages& averages) {
  const auto found = averages.columns(pressure_table, PressureColumn::count);
  if (!found || free_count(averages.physics) == 0) return;
  const std::size_t first = found->first;
  const std::size_t time = averages.time();
  const auto axes = static_cast<double>(averages.physics.box.dimensions);
  const auto trace = [first](const Sums& sums) {
    return sums(first) + sums(first + 1) + sums(first + 2);
  };
  averages.put("pressure",
               {.formula = [=](const Sums& sums) { return trace(sums) / sums(time) / axes; },
                .scale = Scale::load,
                .course = Course::decisive,
                .heat = Heat::translation});
  Formula z = [=](const Sums& sums) {
    const double ideal = sums(first + PressureColumn::ideal);
    return ideal != 0 ? trace(sums) / ideal : 1;
  };
  if (is_scale_free(averages.fate) && averages.sum(first + PressureColumn::clock) > 0) {
    z = ratio_of(first + PressureColumn::scaled, first + PressureColumn::clock);
  }
  averages.put("compressibility",
               {.formula = z, .course = Course::decisive, .heat = Heat::translation});
  for (std::size_t part = 0; part < tensor_parts.size(); ++part) {
    const auto [i, j] = tensor_parts[part];
    if (j >= averages.physics.box.dimensions) continue;
    averages.put(tensor_path(i, j), {.formula = averages.rate_of(first + part),
                                     .scale = Scale::load,
                                     .heat = Heat::translation});
  }
}

void predict_pressure(const Predictions& theory) {
  const Physics& physics = theory.physics;
  const Fluid::Result held =
      physics.box.pressure ? Prediction{*physics.box.pressure, "box.pressure"} : Fluid::Result{};
  if (fate_of(physics) == Fate::steady) theory.set("pressure", held);
  if (!theory.in_equilibrium()) return;
  const Fluid::Result z = theory.fluid.compressibility();
  Fluid::Result pressure = z;
  if (pressure) {
    pressure->value *=
        static_cast<double>(physics.body_count()) * theory.temperature / physics.box.volume();
  }
  if (held && (z || physics.box.axes_apart)) pressure = held;
  theory.set("compressibility", z);
  theory.set("pressure", pressure);
  if (physics.has_held_bodies() || may_swirl(theory.config)) return;
  const Vec3 gravity = physics.box.gravity;
  if (std::ranges::count(std::array{gravity.x, gravity.y, gravity.z}, 0.0) < 2) return;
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

const TableKind pressure_table{
    .name = "pressure",
    .description =
        "The integrals of the pressure tensor's xx, yy, zz, xy, xz and yz, and of its "
        "kinetic trace; in a gas that never settles, also of Z and of 1 by its own clock",
    .from_samples = pressure_from_samples};

ObservableKind observe_pressure() {
  ObservableKind kind{
      .make = construct<Pressure>,
      .outputs = {{"series/compressibility"}, {"series/pressure"}, {"series/pressure_tensor"}},
      .tables = {&pressure_table},
      .averages = average_pressure,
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
