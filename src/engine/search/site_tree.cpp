#include <algorithm>
#include <cmath>

#include "engine/search/site_filter.hpp"

namespace rotorgas {
namespace {

struct TreeLeaf {
  Vec3 place;
  double radius;
  std::int32_t piece;
};

/// Spheres whose union holds a body.
std::vector<TreeLeaf> leaves_of(const Species& species, double unit) {
  std::vector<TreeLeaf> leaves;
  if (species.shape->parts[0].half_length == 0) {
    for (const Site& site : species.sites()) {
      leaves.push_back(
          {site.position / unit, site.radius / unit, static_cast<std::int32_t>(leaves.size())});
    }
    return leaves;
  }
  const double length = species.shape->hull.length / unit;
  const double radius = species.shape->hull.radius / unit;
  int count = 4;
  while (count < 256 && length > 2.5 * radius * (count - 1)) count *= 2;
  const double spacing = length / (count - 1);
  leaves.reserve(count);
  for (int k = 0; k < count; ++k) {
    leaves.push_back({{0, 0, spacing * k - length / 2}, std::hypot(radius, spacing / 2), 0});
  }
  return leaves;
}

std::array<Vec3, 2> corners_of(std::span<const TreeLeaf> leaves) {
  std::array corners{leaves[0].place, leaves[0].place};
  for (const TreeLeaf& leaf : leaves) {
    for (std::size_t k = 0; k < 3; ++k) {
      corners[0][k] = std::min(corners[0][k], leaf.place[k]);
      corners[1][k] = std::max(corners[1][k], leaf.place[k]);
    }
  }
  return corners;
}

void sort_along_longest_side(std::span<TreeLeaf> leaves) {
  if (leaves.empty()) return;
  const auto [low, high] = corners_of(leaves);
  const Vec3 size = high - low;
  const std::size_t k = size.z >= std::max(size.x, size.y) ? 2 : size.y >= size.x ? 1 : 0;
  std::ranges::sort(leaves, {}, [k](const TreeLeaf& leaf) { return leaf.place[k]; });
}

/// Adds the group that holds `leaves`, and all below it. Returns its index.
std::uint32_t add_group(std::vector<SiteGroup>& tree, std::span<TreeLeaf> leaves) {
  const std::size_t index = tree.size();
  tree.emplace_back();
  // As few parts as keep the tree shallow, so that groups are full. But the root decides most
  // pairs, and is tighter with all four.
  std::size_t most = 1;
  while (4 * most < leaves.size()) most *= 4;
  const std::size_t parts =
      index == 0 ? std::min<std::size_t>(leaves.size(), 4) : (leaves.size() + most - 1) / most;
  const auto cut = [&](std::size_t part) { return leaves.size() * part / parts; };
  sort_along_longest_side(leaves);
  sort_along_longest_side(leaves.first(cut(parts / 2)));
  sort_along_longest_side(leaves.subspan(cut(parts / 2)));

  SiteGroup group{.count = static_cast<std::uint32_t>(parts)};
  for (std::size_t lane = 0; lane < parts; ++lane) {
    const std::span part = leaves.subspan(cut(lane), cut(lane + 1) - cut(lane));
    const auto [low, high] = corners_of(part);
    const Vec3 centre = (low + high) / 2;
    double radius = 0;
    for (const TreeLeaf& leaf : part)
      radius = std::max(radius, norm(leaf.place - centre) + leaf.radius);
    for (std::size_t k = 0; k < 3; ++k) group.place[k][lane] = static_cast<float>(centre[k]);
    group.radius[lane] = static_cast<float>(radius);
    group.inside[lane] = part.size() == 1 ? ~part[0].piece : 0;
    group.below[lane] =
        leaves.size() == 1 ? static_cast<std::uint32_t>(index) : add_group(tree, part);
  }
  tree[index] = group;
  return static_cast<std::uint32_t>(index);
}

}  // namespace

std::vector<SiteGroup> site_tree(const Species& species, double unit) {
  std::vector<TreeLeaf> leaves = leaves_of(species, unit);
  std::vector<SiteGroup> tree;
  add_group(tree, leaves);
  return tree;
}

}  // namespace rotorgas
