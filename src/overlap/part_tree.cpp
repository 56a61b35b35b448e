#include "overlap/part_tree.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

namespace rotorgas {
namespace {

/// Makes `nodes[at]` the node of the parts `members`, which it halves across their widest extent.
void grow_node(std::span<const Shape::Part> parts, std::span<std::uint32_t> members, std::size_t at,
               std::vector<PartTree::Node>& nodes) {
  if (members.size() == 1) {
    nodes[at] = {parts[members[0]], 0, members[0]};
    return;
  }
  Vec3 low = parts[members[0]].centre;
  Vec3 high = low;
  std::size_t widest = 0;
  for (std::size_t k = 0; k < 3; ++k) {
    for (const std::uint32_t p : members) {
      low[k] = std::min(low[k], parts[p].centre[k]);
      high[k] = std::max(high[k], parts[p].centre[k]);
    }
    if (high[k] - low[k] > high[widest] - low[widest]) widest = k;
  }
  Shape::Part ball{(low + high) / 2};
  for (const std::uint32_t p : members) {
    const auto& [centre, radius, half_length] = parts[p];
    ball.radius = std::max(ball.radius, norm(centre - ball.centre) + radius + half_length);
  }
  std::ranges::sort(members, {}, [&](auto p) { return std::pair(parts[p].centre[widest], p); });
  const std::size_t children = nodes.size();
  nodes[at] = {ball, static_cast<std::uint32_t>(children)};
  nodes.resize(children + 2);
  grow_node(parts, members.first(members.size() / 2), children, nodes);
  grow_node(parts, members.subspan(members.size() / 2), children + 1, nodes);
}

/// Adds the pieces that come of halving a node `cuts` times.
void add_pieces(PartTree& tree, std::uint32_t at, int cuts) {
  const PartTree::Node& node = tree.nodes[at];
  if (node.children != 0 && cuts > 0) {
    add_pieces(tree, node.children, cuts - 1);
    add_pieces(tree, node.children + 1, cuts - 1);
    return;
  }
  const auto& [centre, radius, half_length] = node.bound;
  const int count = half_length > 0 ? 1 << cuts : 1;
  for (int k = 0; k < count; ++k) {
    tree.pieces.push_back({centre + Vec3{0, 0, half_length * (2 * k + 1 - count) / count}, at});
  }
  tree.piece_radius = std::max(tree.piece_radius, radius + half_length / count);
}

void cut_into_pieces(PartTree& tree, int cuts) {
  tree.pieces.clear();
  tree.piece_radius = 0;
  add_pieces(tree, 0, cuts);
}

/// The cost of searching around one body, in pieces met, if all bulky bodies were cut as it is.
double search_cost(const Physics& physics, const PartTree& tree) {
  constexpr double cost_of_looking = 8;
  const Box& box = physics.box;
  const auto share_of_box = [&](double range) {
    const double disc = std::numbers::pi * (range / box.size.x) * (range / box.size.y);
    return box.flat() ? disc : disc * (4 * range / (3 * box.size.z));
  };
  const auto pieces = static_cast<double>(tree.pieces.size());
  double met = 0;
  for (const Species& kind : physics.species) {
    met += static_cast<double>(kind.count) *
           (is_bulky(*kind.shape) ? pieces * share_of_box(2 * tree.piece_radius)
                                  : share_of_box(tree.piece_radius + kind.largest_radius()));
  }
  return pieces * (cost_of_looking + met);
}

PartTree part_tree(const Physics& physics, const Shape& shape) {
  PartTree tree;
  tree.largest_radius = shape.largest_radius;
  tree.nodes.resize(1);
  std::vector<std::uint32_t> members(shape.parts.size());
  std::iota(members.begin(), members.end(), 0U);
  grow_node(shape.parts, members, 0, tree.nodes);
  // The longest capsule has pieces no shorter than it is wide after so many cuts.
  constexpr int most_cuts = 13;
  std::pair best(HUGE_VAL, 0);
  for (int cuts = 0; cuts <= most_cuts; ++cuts) {
    const std::size_t before = tree.pieces.size();
    cut_into_pieces(tree, cuts);
    const double cost = search_cost(physics, tree);
    best = std::min(best, {cost, cuts});
    if (tree.pieces.size() == before || cost > 4 * best.first) break;
  }
  cut_into_pieces(tree, best.second);
  return tree;
}

}  // namespace

bool is_bulky(const Shape& shape) {
  return shape.parts.size() > 8 || std::ranges::any_of(shape.parts, [](const Shape::Part& part) {
           return part.half_length > 8 * part.radius;
         });
}

bool has_bulky_bodies(const Physics& physics) {
  return std::ranges::any_of(
      physics.species, [](const Species& kind) { return kind.count > 0 && is_bulky(*kind.shape); });
}

std::vector<PartTree> part_trees(const Physics& physics) {
  std::vector<PartTree> trees;
  trees.reserve(physics.species.size());
  for (const Species& kind : physics.species) trees.push_back(part_tree(physics, *kind.shape));
  return trees;
}

}  // namespace rotorgas
