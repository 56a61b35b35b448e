#include "engine/schedule/planner.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rotorgas {
namespace {

/// The mean count of balls in a cell, of its 32 slots.
constexpr double cell_load = 16;
/// In queries of one domain. More than this fill the vectors no better.
constexpr double largest_round = 96;

/// Sets the lean and the fall of the plan's grid, and how long those hold.
void set_frame(const EventRules& rules, double hit_rate, Plan& plan) {
  const Box& box = rules.box();
  GridFrame& grid = plan.grid;
  grid.period = box.size;
  const bool held_back = rules.physics().has_held_bodies();
  for (std::size_t k = 0; k < 3; ++k)
    grid.fall[k] = box.periodic[k] && !held_back ? 0 : box.gravity[k];
  for (std::size_t k = 0; k < 3; ++k)
    grid.strain_rate[k] = box.periodic[k] ? box.growth[k] / box.size[k] : 0;
  if (!rules.frame().sheared()) return;
  grid.lean_rate = rules.frame().slide_speed() / box.size.y;
  double strain = 0;
  if (grid.lean_rate != 0) {
    // A plan that spans less strain stretches less, but is made more often.
    const double span = hit_rate > 40 * std::abs(grid.lean_rate) ? 0.25 : 1;
    const double sense = std::copysign(1.0, grid.lean_rate);
    const double lean = sense * rules.frame().slide(plan.begin) / box.size.y;
    strain = sense * (span * std::floor((lean - 0.5) / span + 1.25) + 0.5 - lean);
    plan.until = plan.begin + strain / grid.lean_rate;
  }
  const double middle = rules.frame().slide(plan.begin) + strain / 2 * box.size.y;
  const double laps = std::round(middle / box.size.x) * box.size.x;
  grid.lean = (rules.frame().slide(0) - laps) / box.size.y;
  grid.most_lean = std::abs(middle - laps) / box.size.y +
                   (strain != 0 ? std::abs(strain) / 2 + segment_strain / 2 : 0);
  grid.stretch = grid.most_lean / 2 + std::sqrt(1 + grid.most_lean * grid.most_lean / 4);
}

SieveLevel gridless_level(const Box& box, const Plan& plan) {
  SieveLevel level{.gridless = true};
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    const double period = plan.grid.period[k] / plan.unit_length;
    level.axes[k].width = static_cast<float>(period);
    level.axes[k].rounding = static_cast<float>(0x1p-18 * period);
  }
  return level;
}

}  // namespace

Planner::Planner(const EventRules& rules, const Tuning& tuning)
    : rules_(rules),
      window_(tuning.window),
      bodies_(static_cast<double>(rules.physics().moving_count())),
      model_(rules, tuning) {
  for (const Species& species : rules.physics().species) scale_bins_.push_back(scale_bins(species));
}

double Planner::query_rate(double hit_rate) const {
  return bodies_ * hit_rate / -std::expm1(-hit_rate * chosen_.duration);
}

Plan Planner::plan(const Population& bodies, double now, double last, double free_length,
                   std::size_t domains) {
  Plan plan;
  plan.begin = now;
  set_frame(rules_, hit_rate_, plan);
  plan.until = std::min(plan.until, last);
  Survey gas(rules_, bodies, now, plan.grid);
  if (density_ == 0) density_ = gas.measure_density(plan.grid);
  gas.density = density_;
  gas.speed = std::max(gas.speed, rules_.diameter() / (4 * free_length));
  if (hit_rate_ == 0) hit_rate_ = model_.guess_hit_rate(gas);
  hit_rate_ = std::max(hit_rate_, 1e-6 / free_length);

  const Vec3 rate = plan.grid.strain_rate;
  plan.grid.strain = 2 * last * std::max({std::abs(rate.x), std::abs(rate.y), std::abs(rate.z)});
  plan.grid.swell = 1.1 * plan.grid.strain * reach_;  // until the covers are chosen
  chosen_ = model_.cheapest(gas, hit_rate_, plan.grid, free_length, domains);
  const Covering& covering = *chosen_.covering;
  plan.skin = chosen_.skin;
  plan.longest = chosen_.longest;
  plan.covers = covering.covers;
  plan.most_balls = covering.most_balls;
  plan.mean_balls = covering.balls;
  plan.by_pieces = covering.is_exact;
  for (std::uint32_t s = 0; s < plan.covers.size(); ++s) {
    const Species& species = rules_.physics().species[s];
    const double reach = std::max(species.reach(), plan.covers[s].arm + plan.covers[s].radius);
    plan.reaches.push_back(flying_count(species) > 0 ? reach * species.greatest_scale() : 0);
    plan.reach = std::max(plan.reach, plan.reaches.back());
  }
  if (rate != Vec3{}) plan.longest = std::min(plan.longest, last);
  reach_ = plan.reach;
  plan.grid.swell = 1.1 * plan.grid.strain * plan.reach;
  const bool marks = covering.mostly_exact && !covering.is_exact && bodies.size < 1U << 22U;
  const auto ball_bits =
      static_cast<std::uint32_t>(std::bit_width(plan.most_balls - (marks ? 0 : 1)));
  const auto index_bits =
      std::min<std::uint32_t>(std::bit_width(16 * bodies.size + 4096), 30 - ball_bits);
  plan.handles = {32 - index_bits - ball_bits, 32 - index_bits};
  plan.whole_mark = marks ? plan.handles.ball_bits() : 0;
  plan.unit_length = rules_.diameter();
  plan.unit_speed = gas.speed + gas.spin * covering.arm;

  set_grid(plan, gas);
  plan.partition = Partition(domains, domains > 1 ? gas.places(plan.grid) : std::vector<Vec3>(),
                             plan.grid.period, 2 * (plan.reach + plan.skin));
  domains_ = static_cast<double>(plan.partition.size());
  set_calendar(plan);
  set_filter(plan);
  return plan;
}

void Planner::set_grid(Plan& plan, const Survey& gas) const {
  const Box& box = rules_.box();
  GridFrame& grid = plan.grid;
  // Room beyond the walls keeps bodies at one from seeming near those at the other.
  for (const Face& face : rules_.frame().faces()) {
    for (std::size_t k = 0; k < 3; ++k) {
      if (face.curve ? box.curves(k) : k == face.axis)
        grid.origin[k] = std::max(grid.origin[k], std::abs(face.amplitude) + 2 * plan.skin);
    }
  }
  grid.period = box.size + grid.origin * 2;
  if (chosen_.gridless) {
    plan.levels = {gridless_level(box, plan)};
    return;
  }

  struct Sized {
    double reach;
    double count;
    double radius;
  };
  std::vector<Sized> sizes;
  for (std::size_t s = 0; s < plan.covers.size(); ++s) {
    for (const auto [scale, count] : scale_bins_[s]) {
      for (const Cover::Ball& ball : plan.covers[s].balls) {
        sizes.push_back({ball.radius * scale + plan.skin, count, ball.radius * scale});
      }
    }
  }
  std::ranges::sort(sizes, {}, &Sized::reach);
  // The first level is for nine balls in ten, and for all that are not much larger.
  auto usual = sizes.begin();
  for (double count = usual->count; count < 0.9 * bodies_ * plan.mean_balls; count += usual->count)
    ++usual;
  double limit = 1.6 * usual->reach;
  for (auto next = sizes.begin(); next != sizes.end();) {
    double count = 0;
    double radius = 0;
    for (; next != sizes.end() && next->reach <= limit; ++next) {
      count += next->count;
      radius = std::max(radius, next->radius);
    }
    plan.level_radii.push_back(radius);
    if (next != sizes.end()) limit = 3 * next->reach;

    const double wanted = side_within(box, cell_load * bodies_ / (count * gas.density));
    SieveLevel& level = plan.levels.emplace_back();
    for (std::size_t k = 0; k < box.dimensions; ++k) {
      const double period = grid.period[k];
      const double reach = radius * grid.widening(k) + grid.swell + plan.skin;
      const double rounding = 0x1p-19 * (reach + period);
      const double least = 4 * (reach + rounding) * (1 + 0x1p-10);
      if (period < least) continue;
      level.axes[k].rounding = static_cast<float>(rounding / plan.unit_length);
      level.axes[k].reach = static_cast<float>((reach + rounding) / plan.unit_length);
      const double cells = std::clamp(std::round(period / wanted), 1.0, std::floor(period / least));
      level.axes[k].cells = static_cast<std::int32_t>(cells);
      level.axes[k].width = static_cast<float>(period / cells / plan.unit_length);
    }
  }
}

void Planner::set_calendar(Plan& plan) const {
  const double rate = correction_ * query_rate(hit_rate_);
  // Larger rounds fill the vectors better, and more of their events prove early.
  const double round =
      std::min({1.8 * std::sqrt(bodies_ / domains_), 1 + bodies_ / domains_ / 7, largest_round});
  plan.width = std::min(round * domains_ / rate, window_.value_or(never));
  plan.width = std::max({plan.width, plan.longest / std::min(4 * bodies_ / domains_ + 256, 0x1p21),
                         plan.until * 0x1p-40});
  plan.per_width = 1 / plan.width;
  const double step =
      window_.value_or(domains_ > 1 ? std::min(0.08 * bodies_ / rate, 4 * plan.width) : 0);
  plan.rounds = static_cast<int>(std::clamp(std::round(step / plan.width), 1.0, 32.0));
  plan.behind = 3 * plan.rounds + 1;
  plan.ring = static_cast<std::size_t>(plan.longest * plan.per_width * 1.001) + 4;
}

void Planner::set_filter(Plan& plan) const {
  const Box& box = rules_.box();
  FlightFilter& filter = plan.filter;
  plan.roomy = !rules_.frame().sheared();
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    if (!box.periodic[k]) continue;
    plan.roomy &= 2.01 * (plan.reach + 2 * plan.skin) < box.size[k] * (0.5 - plan.grid.strain);
    filter.period[k] = static_cast<float>(box.size[k] / plan.unit_length);
    filter.per_period[k] = static_cast<float>(plan.unit_length / box.size[k]);
  }
  const double unit_time = plan.unit_length / plan.unit_speed;
  filter.strained = plan.grid.strain > 0;
  for (std::size_t k = 0; k < box.dimensions && filter.strained; ++k) {
    if (!box.periodic[k]) continue;
    const double size = rules_.frame().size_at(plan.begin)[k];
    filter.edges[k] = {static_cast<float>(size / plan.unit_length),
                       static_cast<float>(plan.unit_length / size),
                       static_cast<float>(box.growth[k] / plan.unit_speed)};
    filter.period[k] *= static_cast<float>(1 - plan.grid.strain);
    filter.per_period[k] = 0;
  }
  filter.sheared = rules_.frame().sheared();
  filter.slide = static_cast<float>(rules_.frame().slide(plan.begin) / plan.unit_length);
  filter.slide_speed = static_cast<float>(rules_.frame().slide_speed() / plan.unit_speed);
  filter.slack_time = static_cast<float>(chosen_.duration / 8 / unit_time);
  filter.buckets_per_time = static_cast<float>(unit_time * plan.per_width * (1 - 0x1p-20));
  filter.owner_bits = plan.handles.owner_bits();
}

bool Planner::learn(const Effort& effort, double lapse, double busiest) {
  watch_.effort += effort;
  watch_.lapse += lapse;
  watch_.busiest += busiest * static_cast<double>(effort.queries);
  // Laying out the domains anew costs about a query for each body.
  const auto work = static_cast<double>(watch_.effort.queries + watch_.effort.rounds);
  if (work < patience_ * (bodies_ + 400) || watch_.lapse <= 0) return false;

  const bool ripe = watch_.lapse > 2 * chosen_.duration || work > 8 * (bodies_ + 400);
  const auto differs = [&](double found, double expected) {
    const double allowed = ripe ? 1.35 : 2.5;
    const double noise = 4 * std::sqrt(std::max(found, expected));
    return found > allowed * expected + noise || expected > allowed * found + noise;
  };
  const auto flights = static_cast<double>(watch_.effort.flights);
  const double queries = flights + static_cast<double>(watch_.effort.renewals);
  const auto searched = static_cast<double>(watch_.effort.queries);
  // A lattice starts with a lull, so the rate may fall only by steps.
  const double hit_rate = std::max(flights / (bodies_ * watch_.lapse), hit_rate_ / 4);
  const bool hits_differ = differs(flights, hit_rate_ * bodies_ * watch_.lapse) &&
                           std::max(hit_rate, hit_rate_) * chosen_.duration > 0.1;
  const bool queries_differ =
      ripe && differs(queries, correction_ * query_rate(hit_rate_) * watch_.lapse);
  const bool crowded =
      static_cast<double>(watch_.effort.passed) > (2 * chosen_.passes + 8) * searched;
  const bool uneven =
      ripe && watch_.busiest * domains_ > 1.12 * searched + 4 * std::sqrt(searched * domains_);
  if (hits_differ || queries_differ || crowded || uneven) {
    if (ripe && !hits_differ)
      correction_ = std::clamp(queries / (query_rate(hit_rate) * watch_.lapse), 0.25, 16.0);
    hit_rate_ = hit_rate;
    density_ = 0;
    patience_ = std::min(2 * patience_, 64.0);
    watch_ = {};
    return true;
  }
  if (work > std::max(16.0, 2 * patience_) * (bodies_ + 400)) {
    patience_ = std::max(patience_ / 2, 1.0);
    watch_ = {};
  }
  return false;
}

}  // namespace rotorgas
