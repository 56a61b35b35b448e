#include "observe/statistics/block_sums.hpp"

#include <algorithm>
#include <numeric>

namespace rotorgas {

std::int64_t BlockSums::block_length() const {
  std::int64_t length = 1;
  while (length * static_cast<std::int64_t>(most_blocks) < samples_) length *= 2;
  return length;
}

void BlockSums::add(std::span<const double> sample) {
  sums_.resize(std::max(sums_.size(), sample.size() * most_blocks));
  const std::int64_t old_length = block_length();
  ++samples_;
  const std::int64_t length = block_length();
  for (std::size_t first = 0; length != old_length && first < sums_.size(); first += most_blocks) {
    double* blocks = &sums_[first];
    for (std::size_t k = 0; k < most_blocks; ++k) {
      blocks[k] = 2 * k < most_blocks ? blocks[2 * k] + blocks[2 * k + 1] : 0;
    }
  }
  const auto block = static_cast<std::size_t>((samples_ - 1) / length);
  for (std::size_t column = 0; column < sample.size(); ++column) {
    sums_[column * most_blocks + block] += sample[column];
  }
}

double BlockSums::total(std::size_t column) const {
  const double* blocks = &sums_.at(column * most_blocks);
  return std::accumulate(blocks, blocks + most_blocks, 0.0);
}

Estimate BlockSums::evaluate(const std::function<double(const Sums&)>& function) const {
  const std::int64_t length = block_length();
  const auto blocks = static_cast<std::size_t>((samples_ + length - 1) / length);
  std::vector<double> without;
  for (std::size_t left_out = 0; left_out < blocks; ++left_out) {
    without.push_back(function([&](std::size_t column) {
      return total(column) - sums_[column * most_blocks + left_out];
    }));
  }
  const double whole = function([&](std::size_t column) { return total(column); });
  if (blocks < 2) return independent_mean({&whole, 1});
  return {whole, independent_mean(without).error * static_cast<double>(blocks - 1)};
}

Estimate BlockSums::ratio(std::size_t numerator, std::size_t denominator) const {
  return evaluate([&](const Sums& sums) {
    const double divisor = sums(denominator);
    return divisor != 0 ? sums(numerator) / divisor : 0;
  });
}

void BlockSums::serialize(Archive& archive, const std::string& name) {
  archive.rows(name + "_sums", sums_, most_blocks);
  archive.value(name + "_samples", samples_);
}

void put_curve(NamedArrays& arrays, const std::string& path, const std::vector<Estimate>& curve,
               const std::string& description, const std::vector<std::size_t>& shape) {
  std::vector<double> means;
  std::vector<double> errors;
  for (const Estimate& point : curve) {
    means.push_back(point.mean);
    errors.push_back(point.error);
  }
  arrays.put(path, means, shape, description);
  arrays.put(error_path(path), errors, shape,
             "The standard error of " + path.substr(path.rfind('/') + 1));
}

}  // namespace rotorgas
