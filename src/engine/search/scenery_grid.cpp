#include "engine/search/scenery_grid.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "collision/contact/fixed_contact.hpp"
#include "model/boundary.hpp"

namespace rotorgas {
namespace {

/// In diameters: the most by which the balls along a fixed capsule stand out from it.
constexpr double capsule_excess = 0.1;
/// The share of a cell's side that its margin has for the length of a flight.
constexpr double travel_share = 0.4;
/// Cells shrink until those that have any balls' centres have at most this many, on average.
constexpr double usual_load = 1.7;

/// That of a sphere of the bodies that move, on average.
double usual_radius_of(const Physics& physics) {
  double sum = 0;
  for (const Species& kind : physics.species) {
    if (kind.fixed) continue;
    const double scale = kind.sizes ? kind.sizes->moments[1] : 1;
    sum += static_cast<double>(kind.count) * kind.largest_radius() * scale;
  }
  return sum / static_cast<double>(physics.moving_count());
}

}  // namespace

SceneryGrid::SceneryGrid(const EventRules& rules) : per_unit(1 / rules.diameter()) {
  add_balls(rules);
  all_spheres = std::ranges::count(balls, any_end, &Ball::end) == 0;
  choose_cells(rules);
  fill_pages();
}

void SceneryGrid::add_balls(const EventRules& rules) {
  for (std::uint32_t place = 0; place < rules.scenery().bodies.size(); ++place) {
    const HeldState& fixed = rules.scenery().bodies[place];
    const BodyShape& shape = rules.shape(fixed.motion);
    if (is_still_spheres(shape, fixed)) {
      for (std::uint32_t end = 0; end < shape.end_count(); ++end)
        balls.push_back({still_centre(shape, fixed, end), shape.radius_of(end), place, end});
    } else if (!stands_still(shape, fixed)) {
      balls.push_back({fixed.motion.position, shape.reach, place, any_end});
    } else {
      const double radius = shape.radius_of(0);
      const double widest =
          2 * std::sqrt(2 * radius * capsule_excess * std::min(rules.diameter(), 2 * radius));
      const auto gaps = static_cast<int>(std::ceil(2 * shape.longest_arm / widest));
      const Vec3 step = fixed.rotation.axis * (2 * shape.longest_arm / gaps);
      for (int k = 0; k <= gaps; ++k) {
        balls.push_back({fixed.motion.position + step * (k - gaps / 2.0),
                         std::sqrt(radius * radius + dot(step, step) / 4), place, any_end});
      }
    }
  }
}

void SceneryGrid::set_cells(const Physics& physics, double side, double usual_radius) {
  const Box& box = physics.box;
  double travel = travel_share * side;
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    repeats[k] = box.periodic[k];
    if (repeats[k]) travel = std::min(travel, box.size[k]);
  }
  margin = usual_radius + travel;
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    low[k] = repeats[k] ? 0 : never;
    high[k] = repeats[k] ? box.size[k] : -never;
    for (std::size_t b = 0; !repeats[k] && b < balls.size(); ++b) {
      low[k] = std::min(low[k], balls[b].centre[k] - (balls[b].radius + margin));
      high[k] = std::max(high[k], balls[b].centre[k] + (balls[b].radius + margin));
    }
    if (!repeats[k]) {
      // Nothing touches a fixed body beyond the walls.
      const auto [lowest, highest] = wall_limits(physics, k);
      low[k] = std::max(low[k], lowest - margin);
      high[k] = std::max(std::min(high[k], highest + margin), low[k] + margin);
    }
    cells[k] = static_cast<std::int64_t>(std::clamp((high[k] - low[k]) / side + 0.5, 1.0, 0x1p20));
    width[k] = (high[k] - low[k]) / static_cast<double>(cells[k]);
    per_width[k] = 1 / width[k];
  }
}

void SceneryGrid::choose_cells(const EventRules& rules) {
  const Box& box = rules.box();
  const double usual_radius = usual_radius_of(rules.physics());
  const auto count = static_cast<double>(balls.size());
  const auto cell_count = [&] {
    return static_cast<double>(cells[0]) * static_cast<double>(cells[1] * cells[2]);
  };
  const auto load = [&] {
    std::vector<bool> taken(static_cast<std::size_t>(cell_count()));
    std::array<std::int32_t, 3> image;
    for (const Ball& ball : balls)
      for_each_cell(ball.centre, 0, [&](Cell cell) { taken[number_of(cell, image)] = true; });
    return count / static_cast<double>(std::ranges::count(taken, true));
  };
  // Balls that overlap much are all listed in every cell that they reach, however small that is.
  double radii = 0;
  for (const Ball& ball : balls) radii += ball.radius;
  const double least_side = std::max(2 * usual_radius, radii / count / 2);
  constexpr double shrink = 0.87;
  double side = std::max({box.size.x, box.size.y, box.flat() ? 0 : box.size.z});
  for (;; side *= shrink) {
    set_cells(rules.physics(), side * shrink, usual_radius);
    if (side * shrink < least_side || cell_count() > 32 * count + 4096) break;
    set_cells(rules.physics(), side, usual_radius);
    if (cell_count() * usual_load >= count && load() <= usual_load) break;
  }
  set_cells(rules.physics(), side, usual_radius);
}

void SceneryGrid::fill_pages() {
  const double listed = margin * (1 + rounding);
  const auto for_each_listing = [&](auto&& each) {
    for (std::uint32_t index = 0, first = 0; index < balls.size(); ++index) {
      const Ball& ball = balls[index];
      if (ball.end != any_end || ball.place != balls[first].place) first = index;
      const double reach = ball.radius * (1 + rounding) + listed;
      for_each_cell(ball.centre, reach, [&](Cell cell) {
        const Vec3 offset = ball.centre - centre_of(cell);
        Vec3 outside;
        for (std::size_t k = 0; k < 3; ++k)
          outside[k] = std::max(std::abs(offset[k]) - width[k] / 2, 0.0);
        if (dot(outside, outside) > reach * reach) return;
        std::array<std::int32_t, 3> image;
        const std::size_t number = number_of(cell, image);
        each(number, ball, Slot{first, {-image[0], -image[1], -image[2]}}, offset);
      });
    }
  };
  std::vector<std::uint32_t> counts(static_cast<std::size_t>(cells[0] * cells[1] * cells[2]));
  for_each_listing([&](std::size_t number, const Ball&, Slot, Vec3) { ++counts[number]; });
  first_pages.assign(1, 0);
  for (std::uint32_t& count : counts) {
    first_pages.push_back(first_pages.back() +
                          (std::exchange(count, 0) + Page::slots - 1) / Page::slots);
  }
  Page empty{};
  empty.place[0].fill(1e18F);
  pages.assign(first_pages.back(), empty);
  slots.resize(pages.size() * Page::slots);
  for_each_listing([&](std::size_t number, const Ball& ball, Slot slot, Vec3 offset) {
    const std::size_t at = std::size_t{first_pages[number]} * Page::slots + counts[number]++;
    const double radius = (ball.radius + rounding * (ball.radius + norm(offset))) * per_unit;
    Page& page = pages[at / Page::slots];
    for (std::size_t k = 0; k < 3; ++k)
      page.place[k][at % Page::slots] = static_cast<float>(offset[k] * per_unit);
    page.radius[at % Page::slots] = static_cast<float>(ball.end == any_end ? -radius : radius);
    slots[at] = slot;
  });
}

}  // namespace rotorgas
