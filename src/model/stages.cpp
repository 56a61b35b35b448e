#include "model/stages.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "model/boundary.hpp"
#include "model/drives/drive.hpp"
#include "model/heat.hpp"
#include "model/resizing.hpp"
#include "numerics/digest.hpp"
#include "numerics/elementary.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas {
namespace {

/// The phase, in half turns, whose sine is `sine` and whose cosine has the sign of `heading`.
double half_turns_with(double sine, double heading) {
  double low = -0.5;
  double high = 0.5;
  for (int halving = 0; halving < 60; ++halving) {
    const double tried = (low + high) / 2;
    (elementary::sin_cos_pi(tried).sine <= sine ? low : high) = tried;
  }
  return heading < 0 ? 1 - low : low;
}

/// The phase with which a wall goes on as `next`. If it can, it keeps the middle of its stroke.
/// `planned` was its plan so far.
double next_phase(const Wall& now, const Wall& planned, const Wall& next) {
  if (next.amplitude == 0) return 0;
  if (next.phase != planned.phase) return next.phase;
  if (next.amplitude == now.amplitude) return now.phase;
  const double heading = now.amplitude * elementary::sin_cos_pi(half_turns_at(now, 0)).cosine;
  return std::numbers::pi * half_turns_with(now.displacement(0) / next.amplitude, heading);
}

/// Whether replicas end a stage in boxes of their own.
bool ends_by_chance(const Stage& stage) {
  const Box& box = stage.physics.box;
  return box.pressure || (box.compression && box.compression->compressibility);
}

/// Gives profiles a count of slabs that follows from the `planned` box, which replicas share.
void agree_on_slabs(const Physics& planned, ObserveConfig& observe) {
  const auto is_set = [&](const char* key) { return observe.contains(key) && observe.at(key) > 0; };
  if (!is_set("profiles") || is_set("profile_bins")) return;
  const Box& box = planned.box;
  const double side = std::max({box.size.x, box.size.y, box.flat() ? 0 : box.size.z});
  observe["profile_bins"] =
      static_cast<std::int64_t>(std::clamp(10 * side / planned.diameter() + 0.5, 16.0, 500.0));
}

}  // namespace

StageStart StageStart::of(const Physics& physics) {
  StageStart start{.size = physics.box.size, .shear_offset = physics.box.shear_offset};
  std::ranges::transform(physics.walls, start.phases.begin(), &Wall::phase);
  return start;
}

StageStart StageStart::from(std::span<const double> numbers) {
  if (numbers.size() != number_count || !(numbers[0] >= 0 && numbers[0] < 1e9)) {
    throw InputError("the stored beginning of a stage is damaged");
  }
  StageStart start{static_cast<std::size_t>(numbers[0]),
                   numbers[1],
                   {numbers[2], numbers[3], numbers[4]},
                   {numbers[5], numbers[6], numbers[7]},
                   numbers[8]};
  std::ranges::copy(numbers.last(start.phases.size()), start.phases.begin());
  return start;
}

std::vector<double> StageStart::numbers() const {
  std::vector all{static_cast<double>(number),
                  time,
                  size.x,
                  size.y,
                  size.z,
                  corner.x,
                  corner.y,
                  corner.z,
                  shear_offset};
  all.insert(all.end(), phases.begin(), phases.end());
  return all;
}

StageStart first_start(const Config& config) {
  const std::vector<double>& own = config.initial.own_box;
  return own.empty() ? StageStart::of(config.physics) : StageStart::from(own);
}

std::map<std::size_t, Region> scaled_regions(std::map<std::size_t, Region> regions, Vec3 from,
                                             Vec3 to) {
  for (auto& entry : regions) {
    for (Vec3* corner : {&entry.second.low, &entry.second.high}) {
      for (std::size_t k = 0; k < 3; ++k) (*corner)[k] = (*corner)[k] / from[k] * to[k];
    }
  }
  return regions;
}

std::string stage_group(std::size_t number) { return "stages/" + std::to_string(number) + "/"; }

std::string_view stage_group_of(std::string_view path) {
  constexpr std::string_view all = "stages/";
  return path.substr(0, path.starts_with(all) ? path.find('/', all.size()) + 1 : 0);
}

Physics stage_physics(Physics planned, const StageStart& start) {
  planned.box.size = start.size;
  planned.box.shear_offset = start.shear_offset;
  for (std::size_t face = 0; face < start.phases.size(); ++face)
    planned.walls[face].phase = start.phases[face];
  if (start.number > 0) planned.stream = split_mix(planned.stream + split_mix(start.number)) >> 1U;
  return planned;
}

bool has_given_motion(const Config& config) {
  const InitialConfig& start = config.initial;
  const auto moves = [&](const Body& body) {
    return !config.physics.species[body.species].fixed &&
           (body.velocity != Vec3{} || body.angular_velocity != Vec3{});
  };
  return !start.redraw_velocities && (start.from || std::ranges::any_of(start.bodies, moves));
}

Config stage_config(const Config& whole, const StageStart& start, double temperature) {
  const Stage& stage = whole.stages.at(start.number);
  const InitialConfig& first = whole.initial;
  const bool is_last = start.number + 1 == whole.stages.size();
  Config own{.physics = stage.physics,
             .initial = {first.temperature, first.rotational_temperature},
             .time = is_last ? whole.time : stage.time,
             .equilibration = stage.equilibration ? stage.equilibration : whole.equilibration,
             .tuning = whole.tuning,
             .snapshot_interval = whole.snapshot_interval,
             .sample_interval = whole.sample_interval,
             .observe = whole.observe,
             .unasked = whole.unasked};
  // An ensemble gives each replica its stream in the config's own gas.
  own.physics.seed = whole.physics.seed;
  own.physics.stream = whole.physics.stream;
  own.physics = stage_physics(std::move(own.physics), start);
  if (start.number == 0) own.initial.lattice = first.lattice;
  const bool is_drawn = start.number == 0 && first.thermal() && !stage.temperature;
  if (is_drawn && !has_given_motion(whole)) {
    own.initial.redraw_velocities = true;
  } else {
    if (is_drawn) own.initial.placed = first.placed;
    own.initial.from.emplace();
  }
  own.initial.planar = first.planar;
  own.initial.own_boxes =
      first.own_boxes ||
      std::ranges::any_of(std::span(whole.stages).first(start.number), ends_by_chance);
  if (own.initial.own_boxes) agree_on_slabs(stage.physics, own.observe);
  own.initial.regions = scaled_regions(first.regions, whole.physics.box.size, start.size);
  if (is_last) {
    own.target = whole.target;
    own.max_time = whole.max_time;
  }
  if (const auto& compression = own.physics.box.compression) {
    const double strain = strain_to(own.physics, compression->packing_fraction.value_or(1));
    const double held = thermostat_temperature(own.physics).value_or(temperature);
    own.time = std::abs(strain) / strain_rate(own.physics, held);
  }
  return own;
}

std::vector<Config> planned_stages(const Config& whole) {
  std::vector<Config> all;
  const std::vector<double>& temperatures = whole.initial.temperature;
  double temperature = temperatures.empty() ? 1 : std::ranges::max(temperatures);
  if (!whole.initial.thermal() && !whole.initial.bodies.empty())
    temperature = temperature_of(whole.physics, whole.initial.bodies);
  for (const Stage& stage : whole.stages) {
    temperature = stage.temperature.value_or(temperature > 0 ? temperature : 1);
    StageStart start = StageStart::of(stage.physics);
    start.number = all.size();
    Config& own = all.emplace_back(stage_config(whole, start, temperature));
    if (start.number > 0 || stage.temperature || !whole.initial.thermal()) {
      own.initial = {std::vector(temperatures.size(), temperature),
                     std::vector(temperatures.size(), temperature)};
    }
    temperature = own.physics.hottest_bath().value_or(temperature);
    const auto& compression = own.physics.box.compression;
    if (!compression || compression->packing_fraction) continue;
    // A jam comes near the packing of random spheres, or soon if the gas is denser.
    const double jam = own.physics.box.flat() ? 0.86 : 0.66;
    own.time *= std::max(strain_to(own.physics, jam) / strain_to(own.physics, 1), 0.1);
  }
  return all;
}

StageStart hand_over(const Physics& ending, const Physics& planned, const StageStart& begun,
                     double lapse, Vec3 size, const Physics& next, std::vector<Body>& bodies) {
  const Physics now = advanced(ending, lapse);
  StageStart start{begun.number + 1, begun.time + lapse, size, begun.corner, now.box.shear_offset};
  Vec3 shift;
  for (const Boundary& wall : boundaries(now)) {
    Wall moving = next.walls[wall.index];
    moving.phase = start.phases[wall.index] = next_phase(wall, planned.walls[wall.index], moving);
    const double moved = wall.displacement(0) - moving.displacement(0);
    if (wall.curved) {
      start.size += wall.across * (2 * moved);
      shift -= wall.across * moved;
      continue;
    }
    start.size[wall.axis] -= wall.inward * moved;
    if (wall.inward > 0) shift[wall.axis] = moved;
  }
  start.corner += shift;
  Box box = next.box;
  box.size = start.size;
  for (Body& body : bodies) {
    body.image = leaning_image(ending.box, body.image, lapse);
    body.velocity -= ending.box.flow(body.position);
    body.position -= shift;
    body.velocity += box.flow(body.position);
  }
  return start;
}

}  // namespace rotorgas
