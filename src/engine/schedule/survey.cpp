#include "engine/schedule/survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "numerics/digest.hpp"

namespace rotorgas {

double side_within(const Box& box, double volume) {
  std::array sizes{box.size.x, box.size.y, box.flat() ? never : box.size.z};
  std::ranges::sort(sizes);
  double side = 0;
  for (std::size_t k = 0; k < box.dimensions; volume /= sizes[k++]) {
    side = std::pow(volume, 1 / static_cast<double>(box.dimensions - k));
    if (side <= sizes[k]) break;
  }
  return side;
}

Survey::Survey(const EventRules& rules, const Population& bodies, double now, GridFrame& grid)
    : rules_(rules), bodies_(bodies), now_(now) {
  // One body from each run of ids, so that no pattern of a lattice shows.
  const auto wanted = static_cast<std::size_t>(16 * std::sqrt(static_cast<double>(bodies.size)));
  const std::size_t run = std::max<std::size_t>(bodies.size / wanted, 1);
  for (std::size_t first = 0; first + run <= bodies.size; first += run) {
    sample_.push_back(static_cast<std::uint32_t>(first + split_mix(first) % run));
  }
  const double weight = 1 / static_cast<double>(sample_.size());

  // Past held bodies, a drift is a speed like any other.
  const bool held_back = rules.physics().has_held_bodies();
  Vec3 momentum;
  double mass = 0;
  for (const std::uint32_t id : sample_) {
    const Motion& motion = bodies.motions[id];
    if (held_back) break;
    momentum += grid.velocity_of(motion, now) / rules.shape(motion).inverse_mass;
    mass += 1 / rules.shape(motion).inverse_mass;
  }
  for (std::size_t k = 0; k < 3; ++k) {
    const bool may_drift =
        !(k == 1 && rules.frame().sheared()) && !rules.frame().strained() && !held_back;
    grid.drift[k] = rules.box().periodic[k] && may_drift ? momentum[k] / mass : 0;
  }

  const double bath = rules.physics().hottest_bath().value_or(0);
  std::vector<double> speeds;
  double turning = 0;
  for (const std::uint32_t id : sample_) {
    const Motion motion = rules.seen(bodies.motions[id], now);
    const BodyShape& shape = rules.shape(motion);
    const double rate = bodies.rotations[id].angular_rate();
    const double latent =
        0.3 * std::max({0.03 * shape.longest_arm * rate, std::sqrt(bath * shape.inverse_mass),
                        0.1 * rules.drive_speed()});
    speed += weight * speeds.emplace_back(std::max(norm(grid.velocity_of(motion, now)), latent));
    spin += rate;
    turning += shape.turns ? 1 : 0;
  }
  spin /= std::max(turning, 1.0);
  // A stray fast body must not pass for the gas.
  const double most = 16 * std::exchange(speed, 0);
  for (const double each : speeds) speed += weight * std::min(each, most);
}

std::vector<Vec3> Survey::places(const GridFrame& grid) const {
  std::vector<Vec3> shares;
  shares.reserve(sample_.size());
  for (const std::uint32_t id : sample_)
    shares.push_back(grid.share_of(rules_.seen(bodies_.motions[id], now_), now_));
  return shares;
}

// Counts the pairs that share a cell, in ever smaller cells while those prove crowded.
double Survey::measure_density(GridFrame grid) const {
  constexpr double bodies_in_cell = 32;
  const Box& box = rules_.box();
  const auto bodies = static_cast<double>(bodies_.size);
  const auto sampled = static_cast<double>(sample_.size());
  double local = bodies / box.volume();
  if (bodies < 2 * bodies_in_cell) return local;
  grid.period = box.size;
  const std::vector<Vec3> shares = places(grid);
  std::vector<double> keys(shares.size());
  for (int tries = 0; tries < 8; ++tries) {
    const double side = side_within(box, bodies_in_cell / local);
    Vec3 cells{1, 1, 1};
    for (std::size_t k = 0; k < box.dimensions; ++k)
      cells[k] = std::max(std::round(box.size[k] / side), 1.0);
    std::ranges::transform(shares, keys.begin(), [&](Vec3 share) {
      const auto cell = [&](std::size_t k) { return std::floor(share[k] * cells[k]); };
      return (cell(0) * cells.y + cell(1)) * cells.z + cell(2);
    });
    std::ranges::sort(keys);
    double pairs = 0;
    for (std::size_t k = 1, alike = 0; k < keys.size(); ++k) {
      alike = keys[k] == keys[k - 1] ? alike + 1 : 0;
      pairs += static_cast<double>(alike);
    }
    const double found = 2 * pairs / (sampled * (sampled - 1)) * bodies * cells.x * cells.y *
                         cells.z / (box.size.x * box.size.y * box.size.z);
    const bool crowded = found > 2 * local;
    if (found > 1.15 * local) local = found;
    if (!crowded) break;
  }
  return local;
}

}  // namespace rotorgas
