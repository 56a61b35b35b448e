#include "overlap/body_search.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "spatial/segments.hpp"

namespace rotorgas {

/// One search. Centres are measured from the position of `pose`.
struct BodySearch::Query {
  const BodyPose& pose;
  double skin;
  double scale;                   ///< of the body at `pose`, with that of all bodies
  std::vector<NearParts>* found;  ///< null if the first pair ends the search
  bool ended = false;
  std::size_t distances = 0;
  // The other body that is being looked at.
  std::uint32_t body = 0;
  Vec3 shift{};
  Vec3 apart{};
};

BodySearch::BodySearch(const Box& box, std::span<const PartTree> trees,
                       std::span<const BodyPose> poses, double scale, double time)
    : box_size_(box.size), trees_(trees), poses_(poses), scale_(scale) {
  double least_scale = 1;
  for (const BodyPose& pose : poses) least_scale = std::min(least_scale, pose.scale);
  const double smallest =
      std::ranges::min(trees, {}, &PartTree::piece_radius).piece_radius * least_scale;
  const auto class_of = [&](const BodyPose& pose) {
    return static_cast<std::size_t>(
        std::ilogb(trees[pose.species].piece_radius * pose.scale / smallest));
  };
  std::vector<std::size_t> counts;
  for (const BodyPose& pose : poses) {
    const std::size_t size = class_of(pose);
    counts.resize(std::max(counts.size(), size + 1));
    counts[size] += trees[pose.species].pieces.size();
  }
  classes_.resize(counts.size());
  for (std::size_t size = 0; size < counts.size(); ++size) {
    classes_[size].centres.reserve(counts[size]);
    classes_[size].owners.reserve(counts[size]);
  }
  for (std::uint32_t body = 0; body < poses.size(); ++body) {
    const BodyPose& pose = poses[body];
    const PartTree& tree = trees[pose.species];
    SizeClass& size = classes_[class_of(pose)];
    const double own_scale = scale * pose.scale;
    size.radius = std::max(size.radius, tree.piece_radius * own_scale);
    for (const auto& [centre, node] : tree.pieces) {
      size.centres.push_back(pose.position + pose.axes.to_world(centre * own_scale));
      size.owners.push_back({body, node});
    }
  }
  for (SizeClass& size : classes_) {
    if (!size.centres.empty()) size.hash.emplace(box, size.centres, 2 * size.radius, time);
  }
}

bool BodySearch::any_near(const BodyPose& pose, double skin, const Filter& counts) const {
  Query query{pose, skin, scale_ * pose.scale, nullptr};
  search(query, counts);
  return query.ended;
}

std::size_t BodySearch::find_near(const BodyPose& pose, double skin, const Filter& counts,
                                  std::vector<NearParts>& found) const {
  found.clear();
  Query query{pose, skin, scale_ * pose.scale, &found};
  search(query, counts);
  // A capsule may be met through several of its pieces, with shifts that differ by round-off.
  const auto key = [&](const NearParts& near) {
    const auto eighths = [&](std::size_t k) {
      return near.shift[k] == 0 ? 0 : elementary::nearest_integer(8 * near.shift[k] / box_size_[k]);
    };
    return std::tuple(near.body, near.own_part, near.part, eighths(0), eighths(1), eighths(2));
  };
  std::ranges::stable_sort(found, [&](const NearParts& a, const NearParts& b) {
    return a.body != b.body ? a.body < b.body : key(a) < key(b);
  });
  const auto same = [&](const NearParts& a, const NearParts& b) { return key(a) == key(b); };
  found.erase(std::unique(found.begin(), found.end(), same), found.end());
  return query.distances;
}

void BodySearch::search(Query& query, const Filter& counts) const {
  const BodyPose& pose = query.pose;
  const PartTree& tree = trees_[pose.species];
  const double reach = (tree.piece_radius + query.skin * tree.largest_radius) * query.scale;
  for (const PartTree::Piece& piece : tree.pieces) {
    const Vec3 place = pose.position + pose.axes.to_world(piece.centre * query.scale);
    const Vec3 own_centre = pose.axes.to_world(tree.nodes[piece.node].bound.centre * query.scale);
    for (const SizeClass& size : classes_) {
      if (query.ended) return;
      if (!size.hash) continue;
      size.hash->for_each_near(place, reach + size.radius, [&](std::uint32_t k, Vec3 separation) {
        const auto [body, node] = size.owners[k];
        if (query.ended || !counts(body)) return;
        const BodyPose& other = poses_[body];
        query.body = body;
        query.shift = separation - (size.centres[k] - place);
        query.apart = other.position - pose.position + query.shift;
        const Vec3 centre = trees_[other.species].nodes[node].bound.centre * (scale_ * other.scale);
        descend(query, piece.node, own_centre, node, query.apart + other.axes.to_world(centre));
      });
    }
  }
}

void BodySearch::descend(Query& query, std::uint32_t own, Vec3 own_centre, std::uint32_t other,
                         Vec3 other_centre) const {
  const BodyPose& first = query.pose;
  const BodyPose& second = poses_[query.body];
  const std::vector<PartTree::Node>& own_nodes = trees_[first.species].nodes;
  const std::vector<PartTree::Node>& other_nodes = trees_[second.species].nodes;
  const PartTree::Node& a = own_nodes[own];
  const PartTree::Node& b = other_nodes[other];
  const double other_scale = scale_ * second.scale;
  ++query.distances;
  Vec3 between = other_centre - own_centre;
  if (a.bound.half_length > 0 || b.bound.half_length > 0) {
    const NearestPoints at =
        nearest_points(first.axes.z * (a.bound.half_length * query.scale),
                       second.axes.z * (b.bound.half_length * other_scale), between);
    between += at.second - at.first;
  }
  const double own_radius = a.bound.radius * first.scale;
  const double other_radius = b.bound.radius * second.scale;
  const double contact = (own_radius + other_radius) * scale_;
  const double smaller = scale_ * std::min({own_radius, other_radius,
                                            trees_[first.species].largest_radius * first.scale});
  const double range = contact + query.skin * smaller;
  if (dot(between, between) >= range * range) return;

  if (a.children == 0 && b.children == 0) {
    query.ended = query.found == nullptr;
    if (query.ended) return;
    query.found->push_back(
        {a.part, query.body, b.part, query.shift, norm(between) - contact, smaller});
  } else if (b.children == 0 || (a.children != 0 && own_radius > other_radius)) {
    for (std::uint32_t child = a.children; child < a.children + 2 && !query.ended; ++child) {
      const Vec3 centre = first.axes.to_world(own_nodes[child].bound.centre * query.scale);
      descend(query, child, centre, other, other_centre);
    }
  } else {
    for (std::uint32_t child = b.children; child < b.children + 2 && !query.ended; ++child) {
      const Vec3 centre = second.axes.to_world(other_nodes[child].bound.centre * other_scale);
      descend(query, own, own_centre, child, query.apart + centre);
    }
  }
}

}  // namespace rotorgas
