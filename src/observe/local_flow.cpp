#include "observe/local_flow.hpp"

#include <algorithm>
#include <tuple>

namespace rotorgas {

MeanField::MeanField(const Physics& physics, std::size_t bodies, std::array<bool, 3> parts)
    : parts_(parts) {
  // The widest cells are cut first, down to two diameters, while each keeps a few dozen bodies.
  const Box& box = physics.box;
  const auto is_even = [&](std::size_t k) {
    return box.periodic[k] && (k >= box.dimensions || !physics.has_held_bodies());
  };
  const std::size_t most = std::clamp<std::size_t>(bodies / 24, 1, 512);
  for (;;) {
    std::size_t widest = 0;
    double width = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      const double own = is_even(k) ? 0 : box.size[k] / static_cast<double>(cells_[k]);
      if (own > width) std::tie(width, widest) = std::pair(own, k);
    }
    const std::size_t all = cells_[0] * cells_[1] * cells_[2];
    if (width < 2 * physics.diameter() || all + all / cells_[widest] > most) break;
    ++cells_[widest];
  }
  for (std::size_t k = 0; k < 3; ++k) {
    if (!is_even(k) && (bodies >= 8 || box.round() || physics.has_held_bodies()))
      per_length_[k] = cells_[k] / box.size[k];
  }
  levels_.resize(cells_[0] * cells_[1] * cells_[2]);
  slopes_.resize(levels_.size());
  sums_.resize(levels_.size() * 3 * sum_count);
}

void MeanField::fade(double kept) {
  for (double& sum : sums_) sum *= kept;
}

void MeanField::add(Vec3 position, Vec3 weights, Vec3 moments) {
  const auto [cell, within] = locate(position);
  const std::array offset{within.x, within.y, within.z};
  for (std::size_t part = 0; part < 3; ++part) {
    if (!parts_[part]) continue;
    double* sums = &sums_[(cell * 3 + part) * sum_count];
    const double own_weight = weights[part];
    const double own_moment = moments[part];
    sums[count] += 1;
    sums[weight] += own_weight;
    sums[moment] += own_moment;
    for (std::size_t k = 0; k < 3; ++k) {
      sums[place + k] += own_weight * offset[k];
      sums[square + k] += own_weight * offset[k] * offset[k];
      sums[product + k] += own_moment * offset[k];
    }
  }
}

void MeanField::fit() {
  for (std::size_t part = 0; part < 3; ++part) {
    double weights = 0;
    double moments = 0;
    for (std::size_t cell = 0; cell < levels_.size(); ++cell) {
      weights += sums_[(cell * 3 + part) * sum_count + weight];
      moments += sums_[(cell * 3 + part) * sum_count + moment];
    }
    for (std::size_t cell = 0; cell < levels_.size(); ++cell) {
      const double* sums = &sums_[(cell * 3 + part) * sum_count];
      double& level = levels_[cell][part];
      Vec3& slope = slopes_[cell][part] = {};
      level = weights > 0 ? moments / weights : 0;
      if (!(sums[weight] > 0)) continue;
      const double mean = level = sums[moment] / sums[weight];
      for (std::size_t k = 0; k < 3; ++k) {
        const double centre = sums[place + k] / sums[weight];
        // A few bodies, or bodies in a thin layer, must not make a steep slope.
        const double width =
            sums[square + k] / sums[weight] - centre * centre + 0.001 + 0.3 / sums[count];
        slope[k] = (sums[product + k] / sums[weight] - centre * mean) / width;
        level -= slope[k] * centre;
      }
    }
  }
}

void MeanField::serialize(Archive& archive, const std::string& name) {
  archive.fixed(name, sums_);
  if (archive.restores()) fit();
}

}  // namespace rotorgas
