#include "spatial/end_hash.hpp"

#include <cmath>

#include "spatial/segments.hpp"

namespace rotorgas {

void Ends::add(const Species& species, const Body& body, std::uint32_t owner) {
  for_each_of(species, body, [&](Vec3 centre, double radius, const Rod& own) {
    if (own.half != Vec3{}) {
      while (rods.size() < size()) rods.push_back(rod(rods.size()));
      rods.push_back(own);
    }
    centres.push_back(centre);
    radii.push_back(radius);
    owners.push_back(owner);
  });
}

double Ends::overlap(const Rod& first, const Rod& second, Vec3 apart) {
  if (first.half != Vec3{} || second.half != Vec3{}) {
    const NearestPoints nearest = nearest_points(first.half, second.half, apart);
    apart += nearest.second - nearest.first;
  }
  return first.radius + second.radius - norm(apart);
}

EndHash::EndHash(const Box& box, const Ends& ends, double skin) : radii_(ends.radii), skin_(skin) {
  if (ends.size() == 0) return;
  const auto [smallest, largest] = std::ranges::minmax(ends.radii);
  classes_.resize(std::ilogb(largest / smallest) + 1);
  for (std::uint32_t end = 0; end < ends.size(); ++end) {
    SizeClass& size = classes_[classes_.size() == 1 ? 0 : std::ilogb(radii_[end] / smallest)];
    size.radius = std::max(size.radius, radii_[end]);
    size.members.push_back(end);
    size.centres.push_back(ends.centres[end]);
  }
  for (SizeClass& size : classes_) {
    if (!size.members.empty())
      size.hash.emplace(box, size.centres, range(size.radius, size.radius));
  }
}

}  // namespace rotorgas
