#include "estimate.hpp"

#include <cmath>

namespace reference {

Estimates jackknife(const std::function<Sums()>& block,
                    const std::function<Values(const Sums&)>& formula) {
  std::vector<Sums> blocks(block_count);
  for (Sums& sums : blocks) sums = block();
  Sums mean(blocks[0].size());
  for (const Sums& sums : blocks) {
    for (std::size_t k = 0; k < mean.size(); ++k) mean[k] += sums[k] / block_count;
  }
  Estimates estimates;
  for (const auto& [name, value] : formula(mean)) estimates[name].mean = value;
  for (const Sums& left_out : blocks) {
    Sums rest = mean;
    for (std::size_t k = 0; k < rest.size(); ++k) {
      rest[k] += (mean[k] - left_out[k]) / (block_count - 1);
    }
    for (const auto& [name, value] : formula(rest)) {
      estimates[name].error += std::pow(value - estimates[name].mean, 2);
    }
  }
  for (auto& [name, estimate] : estimates) {
    estimate.error = std::sqrt(estimate.error * (block_count - 1) / block_count);
  }
  return estimates;
}

}  // namespace reference
