// The mean-square displacement, the diffusion coefficient, and the autocorrelations of velocity,
// spin and orientation, for each species. In a large gas they follow an even selection of bodies.

#include <algorithm>
#include <array>
#include <map>

#include "model/stored_name.hpp"
#include "observe/block_sums.hpp"
#include "observe/blocking.hpp"
#include "observe/multiple_tau.hpp"
#include "observe/observable.hpp"
#include "spatial/shares.hpp"

namespace rotorgas {
namespace {

class Correlations final : public Observable {
 public:
  explicit Correlations(const Setting& setting) : setting_(setting) {
    const std::size_t kinds = setting.kinds.size();
    const std::size_t most = std::clamp<std::size_t>(16384 / kinds, 1, 4096);
    for (std::size_t s = 0; s < kinds; ++s) {
      const std::size_t count = setting.physics.species[s].count;
      const std::size_t stride = std::max<std::size_t>(1, (count + most - 1) / most);
      const std::size_t followed = (count + stride - 1) / stride;
      groups_.push_back({setting.physics.first_body(s), stride, frame_size_, followed});
      frame_size_ += followed * values_per_body;
    }
    current_.resize(frame_size_);
  }

  void look(std::span<const Body> bodies) override {
    const Vec3 size = setting_.physics.box.size;
    for (const Body& body : bodies) {
      const Group& group = groups_[body.species];
      const std::size_t place = body.id - group.first_body;
      if (place % group.stride != 0) continue;
      double* values = &current_[group.offset + place / group.stride * values_per_body];
      for (std::size_t k = 0; k < 3; ++k) {
        values[k] = body.position[k] + static_cast<double>(body.image[k]) * size[k];
        values[3 + k] = body.velocity[k] - setting_.drift[k];
        values[6 + k] = body.angular_velocity[k];
        values[9 + k] = body.axis[k];
      }
    }
  }

  void sample(Moment& moment, NamedArrays& /*rows*/) override {
    if (!moment.averaged || !moment.on_grid) return;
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

  void keep(Archive& archive) override {
    sums_.keep(archive, "correlations");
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
    return static_cast<double>(multiple_tau::lag(lag)) * setting_.sample_interval;
  }

  void correlate(std::int64_t now, std::size_t lag, std::vector<double>& all) const {
    const std::vector<double>& earlier = frames_.at(now - multiple_tau::lag(lag));
    const Vec3 carried = setting_.drift * lag_time(lag);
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
        sums[p2] += 1.5 * cosine * cosine - 0.5;
      }
      sums[displacement] = sums[along_x] + sums[along_x + 1] + sums[along_x + 2];
      std::ranges::copy(sums, &all[column(lag, s, 0)]);
    }
  }

  void put_species(NamedArrays& arrays, std::size_t s, std::size_t lags) const {
    const std::string folder = "correlations/" + setting_.kinds[s].name + "/";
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
    if (setting_.kinds[s].spin_freedom > 0) put("spin", spin, 1, "The mean of w(0) . w(t)");
    if (setting_.physics.species[s].shape == Shape::rotor) {
      put("orientation_p1", p1, 1, "The mean of c = axis(0) . axis(t)");
      put("orientation_p2", p2, 1, "The mean of (3 c^2 - 1)/2, with c = axis(0) . axis(t)");
    }
    if (lags >= 2) put_diffusion(arrays, folder, s, lags);
  }

  /// The mean-square displacement along one axis: the mean of the periodic ones, if there are any.
  double spread(const BlockSums::Sums& sums, std::size_t lag, std::size_t s) const {
    const auto& periodic = setting_.physics.box.periodic;
    const bool closed = std::ranges::count(periodic, true) == 0;
    double squares = 0;
    double terms = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      if (!closed && !periodic[k]) continue;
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
    const double square_speed = totals(column(0, s, velocity)) / totals(column(0, s, pairs)) / 3;
    const double length = 2 * setting_.physics.species[s].reach();
    std::size_t early = 0;
    std::size_t late = 1;
    bool diffusive = false;
    for (std::size_t lag = 1; lag < lags && !diffusive; ++lag) {
      const std::size_t twice = lag < 4 ? 2 * lag : lag + 4;
      if (4 * multiple_tau::lag(twice) > sums_.samples()) break;
      early = lag;
      late = twice;
      const double squares = spread(totals, lag, s);
      const double ballistic = square_speed * lag_time(lag) * lag_time(lag);
      diffusive = ballistic >= 15 * squares && 3 * squares >= length * length;
    }
    const Estimate slope = sums_.evaluate([&](const BlockSums::Sums& sums) {
      return (spread(sums, late, s) - spread(sums, early, s)) /
             (2 * (lag_time(late) - lag_time(early)));
    });
    const bool reliable = diffusive && 16 * multiple_tau::lag(late) <= sums_.samples();
    arrays.put(
        folder + "diffusion_fit",
        std::vector{slope.mean, slope.error, lag_time(early), lag_time(late), reliable ? 1.0 : 0.0},
        {}, "D, its error, the two lags that gave it, and 1 if the run is long enough");
  }

  const Setting& setting_;
  std::vector<Group> groups_;
  std::size_t frame_size_ = 0;
  std::vector<double> current_;
  std::map<std::int64_t, std::vector<double>> frames_;  ///< by their count of samples
  BlockSums sums_;
};

void estimate_diffusion(const StoredSeries& series, Estimates& estimates) {
  const Physics& physics = series.physics();
  for (const Species& species : physics.species) {
    if (!series.config().observe.correlations || species.count == 0) continue;
    Estimate& diffusion = estimates[species_path(species, "diffusion")];
    diffusion.warning = "the run is too short, beside the time that diffusion takes to set in";
    const std::string path = "correlations/" + stored_name(species.name) + "/diffusion_fit";
    if (!series.stored().contains(path)) continue;
    const std::vector<double> fit = numbers_of(series.stored().read(path));
    if (fit.size() != 5) throw InputError("the stored array " + path + " has the wrong size");
    diffusion.mean = fit[0];
    diffusion.error = fit[1];
    if (std::ranges::count(physics.box.periodic, true) == 0) {
      diffusion.warning = "walls on every side hold the displacement back";
    } else if (fit[4] == 1) {
      const bool drifting =
          series.at_samples(series.column("temperature")).warning == drift_warning;
      diffusion.warning = drifting ? drift_warning : "";
    }
  }
}

}  // namespace

ObservableKind observe_correlations() {
  return {on_request<Correlations, &ObserveConfig::correlations>, estimate_diffusion};
}

}  // namespace rotorgas
