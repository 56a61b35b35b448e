#include "engine/schedule/cost_model.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace rotorgas {
namespace {

// Nanoseconds, fitted to the benchmarks. Only their ratios matter, and those only roughly.
constexpr double per_query = 28;
constexpr double per_ball = 18;
constexpr double per_spill = 80;
constexpr double per_gridless_ball = 8;
constexpr double per_gridless_pair = 0.02;
constexpr double per_pass = 2.5;
constexpr double per_sphere_search = 12;
constexpr double per_end_search = 45;
constexpr double per_rod_search = 45;
constexpr double per_top_search = 600;
constexpr double per_top_pose = 130;
constexpr double per_tree_search = 250;
constexpr double per_chord = 10;
/// In searches of a pair, of which each body pays half.
constexpr double per_fixed_search = 2;

/// With more, a grid is faster even where its cells spill.
constexpr double most_gridless_balls = 640;
/// No segment lasts longer than this many of the usual.
constexpr double longest_share = 2.5;
/// Nor longer than so many mean flights.
constexpr double most_flights = 10;

/// The volume within `radius` of a point, less what a thin box has no room for.
double volume_within(const Box& box, double radius) {
  const double side = radius * (box.flat() ? 1.77 : 1.61);
  double volume = 1;
  for (std::size_t k = 0; k < box.dimensions; ++k) volume *= std::min(side, box.size[k]);
  return volume;
}

double longest_side(const Box& box) {
  return std::max({box.size.x, box.size.y, box.flat() ? 0 : box.size.z});
}

/// The area that a sphere of `radius` shows, or its width in a plane.
double section_of(const Box& box, double radius) {
  return box.flat() ? 2 * radius : std::numbers::pi * radius * radius;
}

}  // namespace

Covering::Covering(const Physics& physics, std::size_t most) {
  const auto bodies = static_cast<double>(physics.moving_count());
  double inexact = 0;
  for (const Species& species : physics.species) {
    const Cover& cover =
        covers.emplace_back(Cover::of(species, flying_count(species) > 0 ? most : 1));
    if (flying_count(species) == 0) continue;
    const double share = static_cast<double>(species.count) / bodies;
    most_balls = std::max(most_balls, cover.balls.size());
    is_exact &= cover.is_exact;
    inexact += cover.is_exact ? 0 : share;
    balls += share * static_cast<double>(cover.balls.size());
    const double scale = species.sizes ? species.sizes->moments[1] : 1;
    // Cells must hold all but a few.
    double outlier = scale;
    double smaller = 0;
    for (const ScaleBin each : scale_bins(species)) {
      if (smaller < 0.99 * static_cast<double>(species.count)) outlier = each.scale;
      smaller += each.count;
    }
    for (const Cover::Ball& ball : cover.balls) {
      radius += share * scale * ball.radius;
      cell_radius += share * std::min(outlier, 1.6 * scale) * ball.radius;
    }
    arm += share * scale * cover.arm;
  }
  mostly_exact = inexact < 0.1;
  radius /= balls;
  cell_radius /= balls;
}

CostModel::CostModel(const EventRules& rules, const Tuning& tuning)
    : rules_(rules),
      given_skin_(tuning.skin),
      bodies_(static_cast<double>(rules.physics().moving_count())) {
  for (const Species& kind : rules.physics().species) {
    if (kind.fixed)
      fixed_density_ += static_cast<double>(kind.count) * kind.ends() / rules.box().volume();
  }
  if (tuning.balls) {
    coverings_.emplace_back(rules.physics(), std::min(*tuning.balls, 32));
    return;
  }
  for (const std::size_t most : {1, 2, 3, 4, 5, 6, 8, 12, 16, 24, 32}) {
    // A handle has room for no more.
    if (most > 1 && bodies_ * static_cast<double>(most) > 0x1p28) break;
    Covering covering(rules.physics(), most);
    if (coverings_.empty() || covering.balls > coverings_.back().balls)
      coverings_.push_back(std::move(covering));
    if (coverings_.back().is_exact) break;
  }
}

double CostModel::guess_hit_rate(const Survey& gas) const {
  const Physics& physics = rules_.physics();
  double radius = 0;
  double volume = 0;
  for (const Species& species : physics.species) {
    const double share = static_cast<double>(flying_count(species)) / bodies_;
    radius += share * std::sqrt(species.largest_radius() * species.reach());
    volume += share * species.mean_volume();
  }
  const double packing = std::min(gas.density * volume, 0.6);
  double rate = 1.4 * gas.speed * gas.density * section_of(physics.box, 2 * radius) *
                (1 - packing / 2) / std::pow(1 - packing, 3);
  for (const Species& species : physics.species) {
    if (!species.fixed) continue;
    const double own = std::sqrt(species.largest_radius() * species.reach());
    // One that is larger than the box is as good as a wall.
    const double section =
        section_of(physics.box, std::min(radius + own, longest_side(physics.box) / 2));
    rate += gas.speed * static_cast<double>(species.count) * section / physics.box.volume();
  }
  for (std::size_t k = 0; k < 3; ++k)
    rate += physics.box.periodic[k] ? 0 : gas.speed / (2 * physics.box.size[k]);
  return rate + (physics.thermostat ? physics.thermostat->rate : 0);
}

Forecast CostModel::forecast(const Covering& covering, double skin, const Survey& gas,
                             const GridFrame& grid) const {
  const Box& box = rules_.box();
  // A segment ends by its fastest axis, which has about this share of its speed.
  const double pace = 0.84 * gas.speed + std::sqrt(1.5 * norm(grid.fall) * skin);
  double half = std::max(skin / (pace + gas.spin * covering.arm), (skin - 2 * covering.arm) / pace);
  const double longest = std::min({longest_share * 2 * half, most_flights / hit_rate_,
                                   segment_strain / std::abs(grid.lean_rate)});
  half = std::min(half, longest / 2);
  const double queries = hit_rate_ / -std::expm1(-hit_rate_ * 2 * half);
  const double density = gas.density * covering.balls;
  double passes = covering.balls * density;
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    const double radius = covering.radius * grid.widening(k);
    passes *= std::min(4 * (radius + (covering.arm > 0 ? 0.45 : 0.65) * skin), 2 * box.size[k]);
  }

  // Pairs that are searched though they do not meet: those that overlap in the filter from the
  // start, and those that come to.
  const double angle = gas.spin * half;
  const double slack = covering.arm * std::min(angle * angle * (0.25 + angle / 6), 1.0);
  const double reach = 2 * (covering.radius + slack);
  const double exact = covering.mostly_exact ? 2 * covering.radius : 0;
  double searches = (density + per_fixed_search * fixed_density_) * covering.balls *
                    (queries * (covering.mostly_exact ? 0.7 : 1) *
                         (volume_within(box, reach) - volume_within(box, exact)) +
                     0.7 * gas.speed * (section_of(box, reach) - section_of(box, exact)));
  // The filter tells less along an axis where a second image is in reach.
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    const double doubt = 2 * (reach + 1.5 * skin) / box.size[k] - 1;
    if (box.periodic[k] && doubt > 0) searches += 0.2 * doubt * queries * passes;
  }
  // Balls of one body that overlap meet the same bodies.
  if (!covering.mostly_exact) searches /= covering.balls;

  double per_search = 0;
  double per_pose = 0;
  for (std::uint32_t s = 0; s < covering.covers.size(); ++s) {
    const BodyShape& shape = rules_.species_shape(s);
    const double pieces = shape.top     ? per_top_search
                          : shape.turns ? per_end_search
                                        : per_sphere_search;
    const double whole = shape.rod                ? per_rod_search
                         : shape.end_count() <= 2 ? pieces * (shape.turns ? 1.2 : 1)
                                                  : per_tree_search + pieces / 2;
    const double share = static_cast<double>(flying_count(rules_.physics().species[s])) / bodies_;
    per_search += share * (covering.mostly_exact && covering.covers[s].is_exact ? pieces : whole);
    per_pose += shape.top && covering.covers[s].arm > 0 ? share * per_top_pose : 0;
  }
  // Cells must be wider than that reach, and cost far more once they spill.
  double load = density;
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    const double least = 4.01 * (covering.cell_radius * grid.widening(k) + grid.swell + skin);
    load *= box.periodic[k] ? box.size[k] / std::max(std::floor(box.size[k] / least), 1.0)
                            : std::min(least, box.size[k]);
  }
  const double spills = std::min(std::pow(load / 29, 8), load / 20);
  const double in_grid = per_ball + per_spill * spills;
  // A plane's grid has half as many cells to look into.
  const double balls = bodies_ * covering.balls * (box.flat() ? 1.7 : 1);
  const double in_all = per_gridless_ball + per_gridless_pair * balls;
  // A gridless sieve places a face to a 256th of the box, which must be well within a ball's reach.
  const bool gridless = may_be_gridless_ && balls < most_gridless_balls && in_all < in_grid &&
                        longest_side(box) < 64 * (covering.radius + skin);
  // A path is cut into chords about as long as fixed spheres are apart.
  const double chords =
      fixed_density_ > 0 ? 2 * half * gas.speed / side_within(box, 1 / fixed_density_) : 0;
  return {queries * (per_query + per_pose + per_chord * chords * covering.balls +
                     (gridless ? in_all : in_grid) * covering.balls + per_pass * passes) +
              searches * per_search,
          &covering,
          skin,
          2 * half,
          longest,
          passes,
          gridless};
}

const Forecast& CostModel::cheapest(const Survey& gas, double hit_rate, const GridFrame& grid,
                                    double last, std::size_t domains) {
  // Without cells to limit it, the skin of capsules comes out too wide for their searches.
  may_be_gridless_ = domains == 1 && !rules_.has_compound;
  const std::array basis{gas.speed, gas.spin,     gas.density,
                         hit_rate,  grid.stretch, may_be_gridless_ ? 1.0 : 0.0};
  const auto alike = [](double a, double b) { return a <= 1.1 * b && b <= 1.1 * a; };
  const Box& box = rules_.box();
  const auto radius = [&] { return chosen_.covering->cell_radius * grid.widening(0) + grid.swell; };
  const auto cells = [&] {
    return std::max(std::floor(box.size.x / (4.01 * (radius() + chosen_.skin))), 1.0);
  };
  // A box that has shrunk may have lost a cell, and the others would spill.
  if (std::ranges::equal(basis, basis_, alike) && (grid.strain == 0 || cells() >= cells_))
    return chosen_;
  basis_ = basis;
  hit_rate_ = hit_rate;
  chosen_ = {};
  const auto consider = [&](const Covering& covering, double skin) {
    const Forecast tried = forecast(covering, given_skin_.value_or(skin), gas, grid);
    if (!(tried.cost >= chosen_.cost)) chosen_ = tried;
    return tried.cost;
  };
  // No segment need outlast the epoch.
  const double widest = std::min(2 * longest_side(box), 2 * gas.speed * last) + rules_.diameter();
  for (const Covering& covering : coverings_) {
    double least = never;
    for (double skin = rules_.diameter() * 0x1p-10; skin < widest; skin *= 1.19) {
      const double cost = consider(covering, skin);
      least = std::min(least, cost);
      if (given_skin_ || cost > 8 * least) break;
    }
  }
  // The widest skin that cells of the same number allow may be better still.
  const double side = box.size.x / ((grid.strain > 0 ? 4.05 : 4.02) * cells());
  consider(*chosen_.covering, std::max(side - radius(), chosen_.skin));
  cells_ = cells();
  return chosen_;
}

}  // namespace rotorgas
