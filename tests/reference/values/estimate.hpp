#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace reference {

/// Every program cuts its work into this many equal blocks, which must be long enough to be
/// independent. An error is then itself good to 11%.
inline constexpr int block_count = 40;

using Sums = std::vector<double>;
using Values = std::map<std::string, double>;

struct Estimate {
  double mean = 0;
  double error = 0;  ///< one standard error
};

using Estimates = std::map<std::string, Estimate>;

/// Calls `block` for each block's sums, and applies `formula` to their mean. The errors come from
/// leaving out one block at a time.
Estimates jackknife(const std::function<Sums()>& block,
                    const std::function<Values(const Sums&)>& formula);

}  // namespace reference
