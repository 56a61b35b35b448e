#include "engine/search/cover.hpp"

#include <algorithm>
#include <cmath>

#include "engine/search/site_filter.hpp"

namespace rotorgas {
namespace {

/// Equal balls in a row. The outer two touch a capsule's tips, and neighbours cross on its side.
std::vector<Cover::Ball> balls_along(double length, double radius, std::size_t count) {
  const auto gaps = static_cast<double>(count - 1);
  double too_little = 0;
  double inset = length / 2;
  for (int halving = 0; halving < 20; ++halving) {
    const double tried = (too_little + inset) / 2;
    const bool covers = 2 * tried + 2 * gaps * std::sqrt(tried * (2 * radius + tried)) >= length;
    (covers ? inset : too_little) = tried;
  }
  std::vector<Cover::Ball> balls(count);
  for (std::size_t k = 0; k < count; ++k) {
    balls[k] = {{0, 0, (length - 2 * inset) * (static_cast<double>(k) / gaps - 0.5)},
                radius + inset};
  }
  return balls;
}

/// The spheres of the deepest layer of a body's tree that has at most `most`.
std::vector<Cover::Ball> balls_of_tree(const Species& species, std::size_t most) {
  const double unit = species.reach();
  const std::vector<SiteGroup> tree = site_tree(species, unit);
  std::vector<Cover::Ball> balls{{{}, unit}};
  for (std::vector<std::uint32_t> groups{0};;) {
    std::vector<Cover::Ball> finer;
    std::vector<std::uint32_t> below;
    for (const std::uint32_t index : groups) {
      const SiteGroup& group = tree[index];
      for (std::uint32_t k = 0; k < group.count; ++k) {
        // The tree is in floats.
        finer.push_back({Vec3{group.place[0][k], group.place[1][k], group.place[2][k]} * unit,
                         (group.radius[k] + 0x1p-20) * unit});
        below.push_back(group.below[k]);
      }
    }
    if (finer.size() > most) return balls;
    balls = std::move(finer);
    groups = std::move(below);
  }
}

}  // namespace

Cover Cover::of(const Species& species, std::size_t most) {
  Cover cover;
  const bool rod = BodyShape(species).rod;
  if (!rod && species.sites().size() <= most) {
    cover.is_exact = true;
    for (const Site& site : species.sites()) cover.balls.push_back({site.position, site.radius});
  } else if (rod && most > 1) {
    const auto& hull = species.shape->hull;
    const double useful = std::ceil(hull.length / hull.radius) + 1;
    const auto count = static_cast<std::size_t>(std::clamp(useful, 2.0, static_cast<double>(most)));
    cover.balls = balls_along(hull.length, hull.radius, count);
  } else if (most >= 4) {
    cover.balls = balls_of_tree(species, most);
  } else {
    cover.balls = {{{}, species.reach()}};
  }
  for (const Ball& ball : cover.balls) {
    cover.arm = std::max(cover.arm, norm(ball.place));
    cover.radius = std::max(cover.radius, ball.radius);
  }
  return cover;
}

std::vector<ScaleBin> scale_bins(const Species& species) {
  if (flying_count(species) == 0) return {};
  if (!species.sizes) return {{1, static_cast<double>(species.count)}};
  std::vector<ScaleBin> bins;
  for (const double scale : species.sizes->scales) {
    const auto place = static_cast<std::size_t>(10 * std::log(scale / species.least_scale()));
    bins.resize(std::max(bins.size(), place + 1));
    bins[place] = {std::max(bins[place].scale, scale), bins[place].count + 1};
  }
  std::erase_if(bins, [](ScaleBin each) { return each.count == 0; });
  return bins;
}

}  // namespace rotorgas
