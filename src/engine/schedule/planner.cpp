#include "engine/schedule/planner.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "model/plane.hpp"

namespace rotorgas {
namespace {

constexpr std::size_t sample_size = 96;

// Processor cycles, fitted to the benchmarks. Only their ratios matter, and those only roughly.
constexpr double per_window = 4000;
constexpr double per_body = 160;
constexpr double per_swept = 0.9;  ///< each candidate at a window's start
constexpr double per_swept_end = 2;
constexpr double per_guest_candidate = 8;
constexpr double per_rotor = 150;
constexpr double per_cell = 8;
constexpr double per_candidate = 4;
constexpr double per_guest = 1200;
constexpr double per_guest_cell = 60;
constexpr double per_stale_sphere_contact = 80;
constexpr double per_stale_rotor_contact = 200;
constexpr double per_blurred_rotor =
    1200;  ///< more for each flight, once its ends cannot be followed

/// The turn in a window, in radians, beyond which ends are no better known than their whole body.
constexpr double blurring_turn = 2.8;

/// The nearest width to `width` of which a whole number fill `length`, if that is several.
double fitted(double width, double length) {
  return length > 2.5 * width ? length / std::round(length / width) * (1 - 1e-9) : width;
}

}  // namespace

Planner::Planner(const EventRules& rules, const Population& population, const Tuning& tuning)
    : rules_(rules),
      population_(population),
      tuning_(tuning),
      density_(static_cast<double>(population.size) / rules.box().volume()) {}

const WindowPlan& Planner::plan(Workers& workers, double now) {
  now_ = now;
  if (due_ || workers.threads() != threads_) {
    survey_speeds(workers);
    take_sample();
    choose(workers.threads());
  }
  return plan_;
}

void Planner::learn(const Broadphase& broadphase, const SolverStats& stats) {
  // One instant has no rate. At time 0 it would seem infinite, and no window would grow again.
  if (broadphase.frame().end == std::nextafter(broadphase.frame().begin, never)) return;
  const double lapse = broadphase.frame().end - broadphase.frame().begin;
  const auto bodies = static_cast<double>(population_.size);
  ++windows_;
  lapse_ += lapse;
  bodies_hit_ += static_cast<double>(stats.bodies_hit);
  // The share hit, not the count of impacts: one chattering pair must not shorten every window.
  const double expected = bodies * -std::expm1(-hit_rate_ * lapse);
  const double surprise = static_cast<double>(stats.bodies_hit) - expected;
  if (windows_ < patience_ && std::abs(surprise) < 0.3 * expected + 5 * std::sqrt(expected) + 5)
    return;

  const double share = std::clamp(bodies_hit_ / (bodies * windows_), 0.0, 0.98);
  // A lattice starts with a lull, so the rate may fall only by steps.
  hit_rate_ = std::max(-std::log1p(-share) * windows_ / lapse_, hit_rate_ / 1.5);
  density_ = std::max(crowding(broadphase), bodies / rules_.box().volume());
  patience_ = std::min(2 * windows_, 4 + 200000 / (bodies + 100));
  windows_ = lapse_ = bodies_hit_ = 0;
  due_ = true;
}

double Planner::crowding(const Broadphase& broadphase) const {
  const Grid& grid = broadphase.grid();
  const Region whole = Region::whole(grid);
  const std::size_t count = std::min(sample_size, population_.size);
  CellBox extent{};
  double neighbours = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Cell home =
        broadphase.home_slice(static_cast<std::uint32_t>(i * population_.size / count));
    for (std::size_t k = 0; k < 3; ++k) {
      const std::uint32_t cell = k == 2 ? Grid::slices_per_cell : 1;
      extent[k] = {(home[k] + whole.period[k] - cell) % whole.period[k],
                   std::min(2 * cell + 1, whole.period[k])};
    }
    for_each_run(grid, broadphase.starts(), extent,
                 [&](auto begin, auto end) { neighbours += end - begin; });
  }
  double volume = 1;
  for (std::size_t k = 0; k < rules_.box().dimensions; ++k) {
    volume *= std::min(grid.period(k) * extent[k].count / whole.period[k], rules_.box().size[k]);
  }
  return (neighbours / static_cast<double>(count) - 1) / volume;
}

void Planner::take_sample() {
  const Physics& physics = rules_.physics();
  const double bath = physics.hottest_bath().value_or(0);
  const std::size_t count = std::min(sample_size, population_.size);
  const double weight = 1 / static_cast<double>(count);
  const double stretch = WindowFrame::greatest_stretch(rules_.box());
  samples_.clear();
  mean_reach_ = mean_speed_ = rotor_share_ = spin_rate_ = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Flight flight = population_.flight(i * population_.size / count);
    const BodyShape& shape = rules_.shape(flight.motion.species);
    // Spin, a bath or a drive can soon set a body moving that is at rest now.
    const double turning =
        norm(cross(flight.rotation.momentum, flight.rotation.axis)) * shape.inverse_inertia;
    const double latent =
        0.3 * std::max({shape.longest_arm * turning, std::sqrt(bath * shape.inverse_mass),
                        rules_.drive_speed()});
    // A stray fast body goes leg by leg, and must not pass for a hundredth of the gas.
    const double speed = std::min(norm(own_velocity(flight.motion)), 12 * overall_speed_);
    samples_.push_back({shape.reach * stretch, std::max(speed, latent)});
    mean_reach_ += weight * samples_.back().reach;
    mean_speed_ += weight * samples_.back().speed;
    rotor_share_ += shape.turns ? weight : 0;
    spin_rate_ += weight * flight.rotation.angular_rate();
  }
}

void Planner::survey_speeds(Workers& workers) {
  std::mutex merging;
  top_speed_ = overall_speed_ = 0;
  workers.split(population_.size, [&](std::size_t begin, std::size_t end) {
    double top = 0;
    double sum = 0;
    for (std::size_t body = begin; body < end; ++body) {
      const double speed = norm(own_velocity(population_.motions[body]));
      top = std::max(top, speed);
      sum += speed;
    }
    const std::scoped_lock lock(merging);
    top_speed_ = std::max(top_speed_, top);
    overall_speed_ += sum / static_cast<double>(population_.size);
  });
}

double Planner::cost(double window, double width) const {
  const Vec3 size = rules_.box().size;
  const bool flat = rules_.box().flat();
  const auto bodies_in = [&](double across, double along) {
    if (flat) return density_ * std::min(across, size.x) * std::min(across, size.y);
    return density_ * std::min(across, size.x) * std::min(across, size.y) * std::min(along, size.z);
  };
  const double hits = hit_rate_ * window;
  const double candidates =
      bodies_in(3 * width, 2 * mean_reach_ + 0.4 * mean_speed_ * window + 1.25 * width);
  double guests = 0;
  // Where a search covers all the cells there are, no flight is a guest.
  const bool roomy = std::max({size.x, size.y, flat ? 0 : size.z}) >= 3 * width;
  for (const Sample& sample : samples_) {
    const double excess = sample.reach + 0.55 * sample.speed * window - width / 2;
    if (excess <= 0 || !roomy) continue;
    const double extent = 2 * (sample.reach + width) + 0.4 * sample.speed * window;
    const double cells = (extent / width) * (extent / width) * (flat ? 1 : extent / width);
    const double chance = std::min(1.0, 2 * excess / width + (2 * sample.reach > width ? 0.5 : 0));
    guests += chance * (per_guest + per_guest_cell * cells +
                        per_guest_candidate * bodies_in(extent, extent));
  }
  const auto bodies = static_cast<double>(population_.size);
  const double stale = per_stale_sphere_contact + per_stale_rotor_contact * rotor_share_;
  const double blur = std::min(1.0, std::pow(turn(window) / blurring_turn, 3));
  const bool ends = rotor_share_ > 0 && turn(window) < blurring_turn;
  const double cells = rules_.box().volume() / (width * width * (flat ? 1 : width) * bodies);
  return (per_window / bodies + per_body + per_rotor * rotor_share_ + per_cell * cells +
          ((ends ? per_swept_end : per_swept) + per_candidate * hits) * candidates +
          stale * hits * hits + per_blurred_rotor * rotor_share_ * blur * hits +
          guests / static_cast<double>(samples_.size()) * (1 + hits)) /
         window;
}

void Planner::choose(std::size_t threads) {
  const Box& box = rules_.box();
  const auto bodies = static_cast<double>(population_.size);
  const double speed =
      std::max({mean_speed_, top_speed_ / 1024, std::numeric_limits<double>::min()});
  const double spacing = side_of(box, box.volume() / bodies);
  if (threads_ == 0) {
    const double filled = std::min(rules_.physics().packing_fraction(), 0.6);
    hit_rate_ = (box.flat() ? 4 : 14) * filled * speed / rules_.diameter() /
                std::pow(1 - filled, box.dimensions);
    hit_rate_ = std::min(hit_rate_, 50 * speed / mean_reach_);
  }

  // Long windows hold more history, which is most of the memory, and waste more work at seams.
  const double most_hits = threads > 1 || bodies > 2e4 ? 0.9 : 1.6;
  double longest = 2 * spacing / speed;
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    if (box.periodic[k]) longest = std::min(longest, box.size[k] / (3 * speed));
  }
  if (box.shear_rate != 0) longest = std::min(longest, 0.3 / std::abs(box.shear_rate));
  // A window given by hand may be long, but not so long that every body meets every other.
  std::optional<double> given = tuning_.window;
  if (given) given = std::min(*given, 2 * longest);
  longest = std::min({longest, most_hits / hit_rate_, 1e300});
  const double narrowest = spacing * side_of(box, bodies / static_cast<double>(most_cells()));

  // Each size of body suggests cells: just wide enough for it, plus some slack to move in.
  std::vector<double> reaches;
  for (const Sample& sample : samples_) {
    if (std::ranges::count(reaches, sample.reach) == 0) reaches.push_back(sample.reach);
  }
  double least = never;
  plan_.window = given.value_or(longest);
  width_ = tuning_.cell.value_or(std::max(2 * mean_reach_, spacing));
  for (int shorter = 0; shorter < (given ? 1 : 12); ++shorter) {
    const double window = given.value_or(longest * std::pow(0.72, shorter));
    const double best_so_far = least;
    for (const double reach : reaches) {
      for (const double slack : {0.8, 1.1, 1.4, 1.7, 2.1, 2.8, 4.0, 8.0}) {
        const double wanted = std::max(2.01 * reach + slack * speed * window, narrowest);
        const double width = tuning_.cell.value_or(fitted(wanted, box.size.x));
        const double cycles = cost(window, width);
        if (!(cycles < least)) continue;
        least = cycles;
        plan_.window = window;
        width_ = width;
      }
    }
    // With so few cells that all pairs are tried, a much shorter window may yet be better.
    if (least == best_so_far && (shorter >= 4 || 4 * width_ <= side_of(box, box.volume()))) break;
  }

  Grid grid(box, std::min(width_, norm(box.size)), most_cells());
  if (grid.cells() != cells_ || threads != threads_) {
    plan_.cuts = choose_cuts(grid, population_.size, threads, tuning_.tiles);
  }
  cells_ = grid.cells();
  // Tiles of one colour run side by side, and one that is a cell wider holds up the others.
  for (std::size_t k = 0; k < 3 && threads > 1; ++k) {
    const std::uint32_t pairs = plan_.cuts[k] / 2;
    if (pairs > 1 && cells_[k] % pairs * 8 < cells_[k]) grid.round_cells(k, pairs);
  }
  plan_.grid = grid;
  plan_.end_proxies = rules_.has_rotors && !rules_.has_compound &&
                      tuning_.end_proxies.value_or(turn(plan_.window) < blurring_turn);
  double shortest = never;
  for (std::size_t k = 0; k < 3; ++k) shortest = std::min(shortest, grid.period(k));
  plan_.narrow = std::ranges::any_of(samples_, [&](const Sample& sample) {
    return sample.reach + 0.5 * sample.speed * plan_.window > 0.2 * shortest;
  });
  threads_ = threads;
  due_ = false;
}

}  // namespace rotorgas
