// The mean-square displacement, the diffusion coefficient, and the autocorrelations of velocity,
// spin and orientation, for each species. In a large gas they follow an even selection of bodies.

#include <algorithm>
#include <array>
#include <map>

#include "model/drive.hpp"
#include "model/stored_name.hpp"
#include "observe/observable.hpp"
#include "observe/plot_maker.hpp"
#include "observe/predictions.hpp"
#include "observe/statistics/block_sums.hpp"
#include "observe/statistics/blocking.hpp"
#include "observe/statistics/multiple_tau.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {
namespace {

constexpr WarningKind not_diffusive_warning{
    "not_diffusive", "the run is too short, beside the time that diffusion takes to set in", true};
constexpr WarningKind confined_warning{
    "confined", "along every axis, walls hold the displacement back or a flow adds to it", true};

constexpr WarningKind plane_diffusion_warning{
    "plane", "in a plane it keeps growing, slowly, with the box and with the lag", true};

/// The entries of the stored array diffusion_fit.
namespace diffusion_fit {
enum Entry : std::uint8_t { mean, error, early_lag, late_lag, reliable, size };
}

/// The axes along which bodies only diffuse: periodic ones, without a flow to carry them.
std::array<bool, 3> free_axes(const Physics& physics) {
  std::array<bool, 3> free = physics.box.periodic;
  for (std::size_t k = 0; k < 3; ++k)
    free[k] = free[k] && k < physics.box.dimensions && !flows_along(physics, k);
  return free;
}

/// Whether, by a lag, bodies have forgotten their velocity many times over, and left their
/// neighbours. The squares of speed and displacement are along one axis.
bool has_diffused(const Species& species, double square_speed, double lag, double squares) {
  const double length = 2 * species.reach();
  return square_speed * lag * lag >= 15 * squares && 3 * squares >= length * length;
}

/// Of each species.
std::size_t most_followed(std::size_t kinds) {
  return std::clamp<std::size_t>(16384 / kinds, 1, 4096);
}

class Correlations final : public Observable {
 public:
  explicit Correlations(const RunContext& context) : context_(context) {
    const std::size_t kinds = context.kinds.size();
    const std::size_t most = most_followed(kinds);
    for (std::size_t s = 0; s < kinds; ++s) {
      const std::size_t count = context.physics.species[s].count;
      const std::size_t stride = std::max<std::size_t>(1, (count + most - 1) / most);
      const std::size_t followed = (count + stride - 1) / stride;
      groups_.push_back({context.physics.first_body(s), stride, frame_size_, followed});
      frame_size_ += followed * values_per_body;
    }
    current_.resize(frame_size_);
  }

  void look(std::span<const Body> bodies) override {
    const Box& box = context_.physics.box;
    for (const Body& body : bodies) {
      const Group& group = groups_[body.species];
      const std::size_t place = body.id - group.first_body;
      if (place % group.stride != 0) continue;
      double* values = &current_[group.offset + place / group.stride * values_per_body];
      const Vec3 path = box.unwrapped(body.position, body.image, context_.time) - context_.centre;
      for (std::size_t k = 0; k < 3; ++k) {
        values[k] = path[k];
        values[3 + k] = body.velocity[k] - context_.drift[k];
        values[6 + k] = body.angular_velocity[k];
        values[9 + k] = body.axis[k];
      }
    }
  }

  void sample(SampleTime& when, NamedArrays& /*rows*/) override {
    if (!when.averaged || !when.on_grid) return;
    const std::int64_t now = sums_.samples();
    frames_[now] = current_;
    const std::size_t lags = multiple_tau::lag_count(now + 1);
    std::vector<double> sums(column(lags, 0, 0));
    const std::size_t shares = std::min(lags, share_count(frame_size_));
    for_each_share(lags, shares, [&](std::size_t begin, std::size_t end) {
      for (std::size_t lag = begin; lag < end; ++lag) {
        if (now % multiple_tau::spacing(lag) == 0) correlate(now, lag, sums);
      }
    });
    sums_.add(sums);
    std::erase_if(frames_,
                  [&](const auto& kept) { return !multiple_tau::is_needed(kept.first, now + 1); });
  }

  void totals(NamedArrays& arrays) const override {
    const std::size_t lags = multiple_tau::lag_count(sums_.samples());
    if (lags == 0) return;
    std::vector<double> times;
    for (std::size_t lag = 0; lag < lags; ++lag) times.push_back(lag_time(lag));
    arrays.put("correlations/lag_time", times, {}, "The lags t of the correlations");
    for (std::size_t s = 0; s < groups_.size(); ++s) {
      if (groups_[s].followed > 0) put_species(arrays, s, lags);
    }
  }

  void serialize(Archive& archive) override {
    sums_.serialize(archive, "correlations");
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

  /// The sums for one lag and species. The squared displacements along y and z follow that along x.
  enum Sum : std::size_t { pairs, along_x, displacement = 4, velocity, spin, p1, p2, sum_count };

  static constexpr std::size_t values_per_body = 12;  ///< position, velocity, spin and axis

  std::size_t column(std::size_t lag, std::size_t species, std::size_t sum) const {
    return (lag * groups_.size() + species) * sum_count + sum;
  }

  double lag_time(std::size_t lag) const {
    return static_cast<double>(multiple_tau::lag(lag)) * context_.sample_interval;
  }

  void correlate(std::int64_t now, std::size_t lag, std::vector<double>& all) const {
    const std::vector<double>& earlier = frames_.at(now - multiple_tau::lag(lag));
    const bool flat = context_.physics.box.flat();
    const Vec3 carried = context_.wanders() ? Vec3{} : context_.drift * lag_time(lag);
    for (std::size_t s = 0; s < groups_.size(); ++s) {
      std::array<double, sum_count> sums{static_cast<double>(groups_[s].followed)};
      for (std::size_t body = 0; body < groups_[s].followed; ++body) {
        const double* a = &earlier[groups_[s].offset + body * values_per_body];
        const double* b = &current_[groups_[s].offset + body * values_per_body];
        const auto product = [&](std::size_t k) {
          return a[k] * b[k] + a[k + 1] * b[k + 1] + a[k + 2] * b[k + 2];
        };
        const Vec3 step = Vec3{b[0] - a[0], b[1] - a[1], b[2] - a[2]} - carried;
        for (std::size_t k = 0; k < 3; ++k) sums[along_x + k] += step[k] * step[k];
        const double cosine = product(9);
        sums[velocity] += product(3);
        sums[spin] += product(6);
        sums[p1] += cosine;
        sums[p2] += flat ? 2 * cosine * cosine - 1 : 1.5 * cosine * cosine - 0.5;
      }
      sums[displacement] = sums[along_x] + sums[along_x + 1] + sums[along_x + 2];
      std::ranges::copy(sums, &all[column(lag, s, 0)]);
    }
  }

  void put_species(NamedArrays& arrays, std::size_t s, std::size_t lags) const {
    const std::string folder = "correlations/" + context_.kinds[s].name + "/";
    const auto put = [&](const char* name, std::size_t sum, std::size_t width, const char* text) {
      std::vector<Estimate> curve;
      for (std::size_t k = 0; k < lags * width; ++k) {
        curve.push_back(
            sums_.ratio(column(k / width, s, sum + k % width), column(k / width, s, 0)));
      }
      put_curve(arrays, folder + name, curve, text,
                width == 1 ? std::vector{lags} : std::vector{lags, width});
    };
    put("mean_square_displacement", displacement, 1, "The mean of |x(t) - x(0)|^2");
    put("displacement_by_axis", along_x, 3, "The mean-square displacement along x, y and z");
    put("velocity", velocity, 1, "The mean of v(0) . v(t)");
    if (context_.kinds[s].spin_freedom > 0) put("spin", spin, 1, "The mean of w(0) . w(t)");
    if (context_.physics.species[s].has_axis()) {
      put("orientation_p1", p1, 1, "The mean of c = axis(0) . axis(t)");
      put("orientation_p2", p2, 1,
          context_.physics.box.flat() ? "The mean of 2 c^2 - 1, with c = axis(0) . axis(t)"
                                      : "The mean of (3 c^2 - 1)/2, with c = axis(0) . axis(t)");
    }
    if (lags >= 2) put_diffusion(arrays, folder, s, lags);
  }

  /// The mean-square displacement along one axis: the mean of the free ones, if there are any.
  double spread(const BlockSums::Sums& sums, std::size_t lag, std::size_t s) const {
    const std::array<bool, 3> free = free_axes(context_.physics);
    const bool closed = std::ranges::count(free, true) == 0;
    double squares = 0;
    double terms = 0;
    for (std::size_t k = 0; k < context_.physics.box.dimensions; ++k) {
      if (!closed && !free[k]) continue;
      squares += sums(column(lag, s, along_x + k));
      terms += sums(column(lag, s, pairs));
    }
    return terms > 0 ? squares / terms : 0;
  }

  // D is half the slope of spread() between a lag and its double. Longer lags are noisier, so the
  // first is the shortest at which bodies have forgotten their velocity, many times over, and left
  // their neighbours. The blocks of the error must be longer than the second.
  void put_diffusion(NamedArrays& arrays, const std::string& folder, std::size_t s,
                     std::size_t lags) const {
    const BlockSums::Sums totals = [&](std::size_t k) { return sums_.total(k); };
    const double square_speed =
        totals(column(0, s, velocity)) / totals(column(0, s, pairs)) / context_.freedom.dimensions;
    std::size_t early = 0;
    std::size_t late = 1;
    bool diffusive = false;
    for (std::size_t lag = 1; lag < lags && !diffusive; ++lag) {
      const std::size_t twice = lag < 4 ? 2 * lag : lag + 4;
      if (4 * multiple_tau::lag(twice) > sums_.samples()) break;
      early = lag;
      late = twice;
      diffusive = has_diffused(context_.physics.species[s], square_speed, lag_time(lag),
                               spread(totals, lag, s));
    }
    const Estimate slope = sums_.evaluate([&](const BlockSums::Sums& sums) {
      return (spread(sums, late, s) - spread(sums, early, s)) /
             (2 * (lag_time(late) - lag_time(early)));
    });
    const bool reliable = diffusive && 16 * multiple_tau::lag(late) <= sums_.samples();
    std::vector<double> fit(diffusion_fit::size);
    fit[diffusion_fit::mean] = slope.mean;
    fit[diffusion_fit::error] = slope.error;
    fit[diffusion_fit::early_lag] = lag_time(early);
    fit[diffusion_fit::late_lag] = lag_time(late);
    fit[diffusion_fit::reliable] = reliable ? 1 : 0;
    arrays.put(folder + "diffusion_fit", fit, {},
               "D, its error, the two lags that gave it, and 1 if the run is long enough");
  }

  const RunContext& context_;
  std::vector<Group> groups_;
  std::size_t frame_size_ = 0;
  std::vector<double> current_;
  std::map<std::int64_t, std::vector<double>> frames_;  ///< by their count of samples
  BlockSums sums_;
};

/// Whether the stored curves of a species had reached diffusion by their first lag from `lag` on.
/// A mean over replicas may fall between two.
bool was_diffusing(const StoredSeries& series, const Species& species, double lag) {
  const std::string folder = "correlations/" + stored_name(species.name) + "/";
  const auto lags = numbers_of(series.stored().read("correlations/lag_time"));
  const auto by_axis = numbers_of(series.stored().read(folder + "displacement_by_axis"));
  const auto velocity = numbers_of(series.stored().read(folder + "velocity"));
  const std::size_t row = std::ranges::lower_bound(lags, lag * (1 - 1e-9)) - lags.begin();
  if (row == lags.size() || 3 * row + 3 > by_axis.size() || velocity.empty()) return false;
  const std::array<bool, 3> free = free_axes(series.physics());
  double squares = 0;
  for (std::size_t k = 0; k < 3; ++k) squares += free[k] ? by_axis[3 * row + k] : 0;
  return has_diffused(species, velocity[0] / static_cast<double>(series.physics().box.dimensions),
                      lags[row], squares / static_cast<double>(std::ranges::count(free, true)));
}

void estimate_diffusion(const StoredSeries& series, Estimates& estimates) {
  const Physics& physics = series.physics();
  const Estimate temperature = series.at_samples(series.column("temperature"));
  for (const Species& species : physics.species) {
    if (species.count == 0) continue;
    Estimate& diffusion = estimates[species_path(species, "diffusion")];
    diffusion.warnings = {not_diffusive_warning()};
    const std::string path = "correlations/" + stored_name(species.name) + "/diffusion_fit";
    if (!series.stored().contains(path)) continue;
    const std::vector<double> fit = numbers_of(series.stored().read(path));
    if (fit.size() != diffusion_fit::size) {
      throw InputError("the stored array " + path + " has the wrong size");
    }
    diffusion.mean = fit[diffusion_fit::mean];
    diffusion.error = fit[diffusion_fit::error];
    if (std::ranges::count(free_axes(physics), true) == 0) {
      diffusion.warnings = {confined_warning()};
    } else if (fit[diffusion_fit::reliable] == 1) {
      diffusion.warnings.clear();
    } else if (was_diffusing(series, species, fit[diffusion_fit::early_lag])) {
      diffusion.warnings = {too_short_warning()};
    }
    if (physics.box.flat() && Freedom(physics).conserved_axes == 2 && !physics.thermostat) {
      diffusion.warnings.push_back(plane_diffusion_warning());
    }
    diffusion.shifts = temperature.shifts;
    if (temperature.has_warning(drift_warning.name)) diffusion.warnings.push_back(drift_warning());
  }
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
  add("Velocity autocorrelation", "⟨v(0) · v(t)⟩", "velocity");
  add("Spin autocorrelation", "⟨ω(0) · ω(t)⟩", "spin");
  add("Orientation, first order", "⟨P₁(a(0) · a(t))⟩", "orientation_p1");
  add("Orientation, second order", plots.physics.box.flat() ? "⟨cos 2θ(t)⟩" : "⟨P₂(a(0) · a(t))⟩",
      "orientation_p2");
}

// A checkpoint holds the followed bodies at some twenty earlier samples.
ObserveCost correlations_cost(const Config& config) {
  const Physics& physics = config.physics;
  std::size_t followed = 0;
  for (const Species& species : physics.species) {
    followed += std::min(species.count, most_followed(physics.species.size()));
  }
  const double share = static_cast<double>(followed) / static_cast<double>(physics.body_count());
  return {.memory_per_body = 6000 * share, .disk_per_body = 2000 * share, .samples_per_flight = 6};
}

}  // namespace

ObservableKind observe_correlations() {
  return {
      .key = ObserveKey{.name = "correlations", .field = &ObserveConfig::correlations},
      .make = construct<Correlations>,
      .outputs = {{"correlations/lag_time", Combine::copy},
                  {"correlations/{species}/diffusion_fit"},
                  {"correlations/{species}/displacement_by_axis"},
                  {"correlations/{species}/mean_square_displacement"},
                  {"correlations/{species}/orientation_p1"},
                  {"correlations/{species}/orientation_p2"},
                  {"correlations/{species}/spin"},
                  {"correlations/{species}/velocity"}},
      .estimators = {estimate_diffusion},
      .quantities = {{.pattern = "species/{species}/diffusion", .headline = true, .heading = "D"}},
      .theory = predict_diffusion,
      .plot = plot_correlations,
      .cost = correlations_cost};
}

}  // namespace rotorgas
