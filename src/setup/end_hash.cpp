#include "setup/end_hash.hpp"

#include <cmath>

namespace rotorgas {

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
