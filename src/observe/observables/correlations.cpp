// The mean-square displacement, the diffusion coefficient, and the autocorrelations of velocity,
// spin and orientation, for each species. In a large gas they follow an even selection of bodies.
//
// The gas is looked at about once in a mean free time, and every eighth such look is followed by a
// burst at the shorter lags. The shortest resolves the quickest decay that the gas can have.
//
// A box that resizes moves the bodies itself, so nothing is measured in one.

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "arrays/stored_name.hpp"
#include "model/boundary.hpp"
#include "observe/free_bodies.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/multiple_tau.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"
#include "observe/transport/diffusion.hpp"
#include "observe/transport/estimates.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {
namespace {

constexpr std::int64_t looks_between_bursts = 8;

/// Whether a bath holds so little of the gas that the whole wanders about with it, as no large gas
/// would. Paths are then taken from the centre of mass.
bool is_loosely_held(const Physics& physics) {
  return physics.thermostat && !physics.has_noise() && !physics.has_held_bodies() &&
         kicked_mass(physics) < 0.5;
}

/// The shortest lag. Beside a vibrating wall it is a power of two of elevenths of the period, so
/// that looks at any doubled spacing still go round eleven phases.
double shortest_lag(const RunContext& context) {
  const Physics& physics = context.physics;
  const double tick = context.blocks.schedule.tick();
  const double usual_mass = common_mass(physics);
  double lag = tick / 4;
  for (const Species& species : physics.species) {
    if (species.count == 0 || species.fixed) continue;
    const double scale = species.least_scale();
    lag = std::min(lag,
                   tick / 4 * std::sqrt(species.mass() * species.mass_factor(scale) / usual_mass));
    if (!species.has_axis()) continue;
    lag = std::min(
        lag,
        std::sqrt(species.inertia() * species.inertia_factor(scale) / context.temperature) / 4);
  }
  double unit = 1;
  for (const Boundary& wall : boundaries(physics)) {
    if (wall.amplitude != 0) unit = 1 / (11 * wall.frequency);
  }
  return std::ldexp(unit, std::ilogb(std::max(lag, 0x1p-20 * tick) / unit));
}

class Correlations final : public Observable {
 public:
  explicit Correlations(const RunContext& context)
      : context_(context),
        sums_(context.blocks.table(correlations_table,
                                   context.kinds.size() * CorrelationColumn::count)),
        step_(shortest_lag(context)) {
    while (static_cast<double>(spacing_) * step_ < 1.5 * context.blocks.schedule.tick())
      spacing_ *= 2;
    const std::size_t kinds = context.kinds.size();
    const std::size_t most = most_followed(kinds);
    for (std::size_t s = 0; s < kinds; ++s) {
      const std::size_t count =
          context.physics.species[s].fixed ? 0 : context.physics.species[s].count;
      const std::size_t stride = std::max<std::size_t>(1, (count + most - 1) / most);
      const std::size_t followed = (count + stride - 1) / stride;
      groups_.push_back({context.physics.first_body(s), stride, frame_size_, followed});
      frame_size_ += followed * values_per_body;
    }
    current_.resize(frame_size_);
  }

  double next_stop() const override { return static_cast<double>(first_ + next_) * step_; }
  bool attends(const Stop& when) const override { return !when.last && when.time >= next_stop(); }

  void look(std::span<const Body> bodies) override {
    const Box& box = context_.physics.box;
    if (follows_centre_) add_to_centre(bodies);
    for (const Body& body : bodies) {
      const Group& group = groups_[body.species];
      const std::size_t place = body.id - group.first_body;
      if (place % group.stride != 0) continue;
      double* values = &current_[group.offset + place / group.stride * values_per_body];
      const Vec3 path = box.unwrapped(body.position, body.image, context_.time) - context_.centre;
      const Vec3 velocity = context_.thermal_velocity(body);
      const Vec3 spin = context_.thermal_spin(body);
      for (std::size_t k = 0; k < 3; ++k) {
        values[k] = path[k];
        values[3 + k] = velocity[k];
        values[6 + k] = spin[k];
        values[9 + k] = body.axis[k];
      }
    }
  }

  void stop(Stop& /*when*/, NamedArrays& /*rows*/) override {
    if (follows_centre_) take_out_centre();
    const std::int64_t now = next_;
    const bool regular = now % spacing_ == 0;
    if (regular) frames_[now] = current_;
    std::vector<std::size_t> due;
    for (std::size_t lag = 0; multiple_tau::lag(lag) <= now; ++lag) {
      if (sums_.keys().size() == lag) sums_.add_key(lag_time(lag));
      const std::int64_t origin = now - multiple_tau::lag(lag);
      if (now % multiple_tau::spacing(lag) == 0 && frames_.contains(origin) &&
          (regular || origin % burst_spacing() == 0)) {
        due.push_back(lag);
      }
    }
    const std::size_t width = groups_.size() * CorrelationColumn::count;
    std::vector<double> found(due.size() * width);
    for_each_share(due.size(), std::min(due.size(), share_count(frame_size_)),
                   [&](std::size_t begin, std::size_t end) {
                     for (std::size_t k = begin; k < end; ++k) correlate(due[k], &found[k * width]);
                   });
    // A pair counts in the block in which it begins, so that no span reaches before its start.
    for (std::size_t k = 0; k < due.size(); ++k) {
      const auto origin = static_cast<double>(first_ + now - multiple_tau::lag(due[k]));
      const std::span<double> sums = sums_.at(origin * step_, due[k]);
      std::transform(sums.begin(), sums.end(), &found[k * width], sums.begin(), std::plus{});
    }
    std::erase_if(frames_,
                  [&](const auto& kept) { return !multiple_tau::is_needed(kept.first, now + 1); });
    plan_next();
  }

  void serialize(Archive& archive) override {
    archive.value("correlation_step", step_);
    archive.values("correlation_plan", first_, next_, spacing_, burst_events_);
    if (spacing_ < 1 || !(step_ > 0)) throw InputError("the stored correlator is damaged");
    std::vector<std::int64_t> origins;
    for (const auto& kept : frames_) origins.push_back(kept.first);
    archive.rows("correlation_origins", origins, 1);
    std::vector<double> values;
    for (const auto& kept : frames_) std::ranges::copy(kept.second, std::back_inserter(values));
    values.resize(origins.size() * frame_size_);
    archive.fixed("correlation_frames", values);
    for (std::size_t k = 0; k < origins.size() && archive.restores(); ++k) {
      const double* frame = values.data() + k * frame_size_;
      frames_[origins[k]].assign(frame, frame + frame_size_);
    }
  }

 private:
  /// The followed bodies of one species.
  struct Group {
    std::size_t first_body;
    std::size_t stride;
    std::size_t offset;  ///< in a frame
    std::size_t followed;
  };

  static constexpr std::size_t values_per_body = 12;  ///< position, velocity, spin and axis

  std::int64_t burst_spacing() const { return looks_between_bursts * spacing_; }

  void add_to_centre(std::span<const Body> bodies) {
    auto& sums = centre_.local().sums;
    for (const Body& body : bodies) {
      const Vec3 place = context_.physics.box.unwrapped(body.position, body.image, context_.time);
      for (std::size_t k = 0; k < 3; ++k) sums[k].add(context_.mass(body) * place[k]);
    }
  }

  void take_out_centre() {
    const std::vector<double> moments = centre_.take_sums();
    const std::array<bool, 3> free = free_axes(context_.physics);
    for (std::size_t first = 0; first < current_.size(); first += values_per_body) {
      for (std::size_t k = 0; k < 3; ++k) {
        if (free[k]) current_[first + k] -= moments[k] / context_.freedom.mass;
      }
    }
  }

  /// Looks grow rarer where too few events lie between them to pay for them, as when a gas cools.
  void plan_next() {
    if (next_ % (2 * burst_spacing()) == 0) {
      const auto events =
          static_cast<double>(context_.events - std::exchange(burst_events_, context_.events));
      const double wanted =
          std::max(0.15 * static_cast<double>(context_.physics.body_count()), 8.0);
      if (next_ > 0 && events < 2 * looks_between_bursts * wanted && spacing_ < (1LL << 50))
        spacing_ *= 2;
    }
    const std::int64_t burst = next_ - next_ % burst_spacing();
    const std::int64_t lag = multiple_tau::lag(multiple_tau::lag_count(next_ - burst + 1));
    next_ = std::min(burst + lag, next_ - next_ % spacing_ + spacing_);
  }

  double lag_time(std::size_t lag) const {
    return static_cast<double>(multiple_tau::lag(lag)) * step_;
  }

  void correlate(std::size_t lag, double* all) const {
    using Column = CorrelationColumn;
    const std::vector<double>& earlier = frames_.at(next_ - multiple_tau::lag(lag));
    const bool flat = context_.physics.box.flat();
    const Vec3 carried = context_.wanders() ? Vec3{} : context_.drift * lag_time(lag);
    for (std::size_t s = 0; s < groups_.size(); ++s) {
      std::array<double, Column::count> sums{static_cast<double>(groups_[s].followed)};
      for (std::size_t body = 0; body < groups_[s].followed; ++body) {
        const double* a = &earlier[groups_[s].offset + body * values_per_body];
        const double* b = &current_[groups_[s].offset + body * values_per_body];
        const auto product = [&](std::size_t k) {
          return a[k] * b[k] + a[k + 1] * b[k + 1] + a[k + 2] * b[k + 2];
        };
        const Vec3 step = Vec3{b[0] - a[0], b[1] - a[1], b[2] - a[2]} - carried;
        for (std::size_t k = 0; k < 3; ++k) sums[Column::along_x + k] += step[k] * step[k];
        const double cosine = product(9);
        sums[Column::velocity] += product(3);
        sums[Column::spin] += product(6);
        sums[Column::p1] += cosine;
        sums[Column::p2] += flat ? 2 * cosine * cosine - 1 : 1.5 * cosine * cosine - 0.5;
      }
      std::ranges::copy(sums, all + s * Column::count);
    }
  }

  const RunContext& context_;
  BlockSums& sums_;
  std::vector<Group> groups_;
  std::size_t frame_size_ = 0;
  std::vector<double> current_;
  double step_;               ///< the unit of the next four
  std::int64_t first_ = 0;    ///< the time of the first look
  std::int64_t next_ = 0;     ///< from then to the next
  std::int64_t spacing_ = 1;  ///< of the regular looks
  std::map<std::int64_t, std::vector<double>> frames_;
  std::int64_t burst_events_ = 0;
  bool follows_centre_ = is_loosely_held(context_.physics);
  SharedTally centre_{3, 0};
};

std::unique_ptr<Observable> make_correlations(const RunContext& context) {
  return context.physics.box.resizes() ? nullptr : construct<Correlations>(context);
}

void put_correlations(Averages& averages) {
  const Physics& physics = averages.physics;
  const auto columns = correlation_columns(averages);
  if (!columns) return;
  std::vector<std::size_t> lags;
  std::vector<double> times;
  const SpeciesLags common{*columns, commonest_species(physics)};
  for (std::size_t k = 0; k < columns->keys.size(); ++k) {
    const bool fits = columns->keys[k] <= averages.duration();
    if (!fits || averages.sum(common.column(CorrelationColumn::pairs, k)) == 0) continue;
    lags.push_back(k);
    times.push_back(columns->keys[k]);
  }
  if (lags.empty()) return;
  averages.arrays.put("correlations/lag_time", times, {}, "The lags t of the correlations");
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (physics.species[s].count == 0 || physics.species[s].fixed) continue;
    const SpeciesLags own{*columns, s};
    const std::string folder = "correlations/" + stored_name(physics.species[s].name) + "/";
    const auto put = [&](const char* name, std::size_t sum, std::size_t width, const char* text) {
      std::vector<Formula> curve;
      for (std::size_t k = 0; k < lags.size() * width; ++k) {
        curve.push_back(ratio_or_zero(own.column(sum + k % width, lags[k / width]),
                                      own.column(CorrelationColumn::pairs, lags[k / width])));
      }
      averages.put_curve(folder + name, std::move(curve), text,
                         width == 1 ? std::vector{lags.size()} : std::vector{lags.size(), width});
    };
    if (!physics.species[s].axle) {
      std::vector<Formula> whole;
      whole.reserve(lags.size());
      for (const std::size_t lag : lags)
        whole.push_back(own.displacement(lag, {true, true, true}, 1));
      averages.put_curve(folder + "mean_square_displacement", std::move(whole),
                         "The mean of |x(t) - x(0)|^2");
      put("displacement_by_axis", CorrelationColumn::along_x, 3,
          "The mean-square displacement along x, y and z");
      put("velocity", CorrelationColumn::velocity, 1, "The mean of v(0) . v(t)");
    }
    if (physics.spin_freedom(s) > 0)
      put("spin", CorrelationColumn::spin, 1, "The mean of w(0) . w(t)");
    if (!physics.species[s].has_axis()) continue;
    put("orientation_p1", CorrelationColumn::p1, 1, "The mean of c = axis(0) . axis(t)");
    put("orientation_p2", CorrelationColumn::p2, 1,
        physics.box.flat() ? "The mean of 2 c^2 - 1, with c = axis(0) . axis(t)"
                           : "The mean of (3 c^2 - 1)/2, with c = axis(0) . axis(t)");
  }
}

std::string diffusion_note(const Config& config, const Estimates& /*estimates*/) {
  const Physics& physics = config.physics;
  if (physics.box.resizes())
    return "Diffusion and the correlations need " + fixed_volume_need(physics) + ".";
  const bool grows =
      physics.box.flat() && Freedom(physics).conserved_axes == 2 && !physics.thermostat;
  return grows ? "In a plane, diffusion is that of this box: it grows slowly with the box's size."
               : "";
}

void predict_diffusion(const Predictions& theory) {
  for (std::size_t s = 0; s < theory.physics.species.size() && theory.in_equilibrium(); ++s) {
    theory.set(s, "diffusion", theory.fluid.diffusion(theory.temperature));
  }
}

void plot_correlations(PlotMaker& plots) {
  const std::vector<double> lags = plots.read("correlations/lag_time");
  const auto add = [&](const char* title, const char* y_label, const char* name) -> Plot& {
    Plot& plot = plots.begin(title, "lag t", y_label, 120);
    plot.log_x = true;
    for (const std::size_t s : plots.species()) {
      plots.add(plots.curve(plots.label(s), lags, plots.folder("correlations", s) + name, s));
    }
    return plot;
  };
  add("Mean-square displacement", "⟨|x(t) − x(0)|²⟩", "mean_square_displacement").log_y = true;
  for (const std::size_t s : plots.species()) {
    plots.read_off(plots.label(s, "D"), species_path(plots.physics.species[s], "diffusion"));
  }
  add("Velocity autocorrelation", "⟨v(0) · v(t)⟩", "velocity");
  add("Spin autocorrelation", "⟨ω(0) · ω(t)⟩", "spin");
  add("Orientation, first order", "⟨P₁(a(0) · a(t))⟩", "orientation_p1");
  add("Orientation, second order", plots.physics.box.flat() ? "⟨cos 2θ(t)⟩" : "⟨P₂(a(0) · a(t))⟩",
      "orientation_p2");
}

// A checkpoint holds the followed bodies at some twenty earlier looks.
ObserveCost correlations_cost(const Config& config) {
  const Physics& physics = config.physics;
  std::size_t followed = 0;
  for (const Species& species : physics.species) {
    followed += std::min(species.fixed ? 0 : species.count, most_followed(physics.species.size()));
  }
  const double share = static_cast<double>(followed) / static_cast<double>(physics.body_count());
  return {.memory_per_body = 6000 * share,
          .disk_per_body = 2500 * share,
          .seconds_per_event = 4e-7,
          .bytes_of_sums = 1.3e5 * static_cast<double>(physics.species.size())};
}

}  // namespace

const TableKind correlations_table{
    .name = "correlations",
    .description =
        "For each lag and species, over the pairs of looks at a body that begin in the "
        "block: their count, the squared displacements along x, y and z, and the "
        "products of velocity and of spin, P1 and P2"};

ObservableKind observe_correlations() {
  return {.key = flag_key("correlations"),
          .make = make_correlations,
          .outputs = {{"correlations/lag_time", Combine::none},
                      {"correlations/{species}/diffusion_fit", Combine::none},
                      {"correlations/{species}/displacement_by_axis", Combine::none},
                      {"correlations/{species}/mean_square_displacement", Combine::none},
                      {"correlations/{species}/orientation_p1", Combine::none},
                      {"correlations/{species}/orientation_p2", Combine::none},
                      {"correlations/{species}/spin", Combine::none},
                      {"correlations/{species}/velocity", Combine::none}},
          .tables = {&correlations_table},
          .fits = fit_diffusion,
          .curves = put_correlations,
          .records = put_diffusion_fits,
          .quantities = {{.pattern = "species/{species}/diffusion",
                          .headline = true,
                          .heading = "D",
                          .obstacle = fixed_volume_need}},
          .theory = predict_diffusion,
          .note = diffusion_note,
          .plot = plot_correlations,
          .cost = correlations_cost};
}

}  // namespace rotorgas
