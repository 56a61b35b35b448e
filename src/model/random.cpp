#include "model/random.hpp"

#include <Random123/philox.h>

#include <algorithm>

#include "model/elementary.hpp"

namespace rotorgas {

std::uint64_t Random::bits() {
  if (left_ == 0) {
    const auto block = r123::Philox4x64()({{counter_[0], counter_[1], counter_[2], counter_[3]++}},
                                          {{key_[0], key_[1]}});
    std::copy(block.begin(), block.end(), block_.begin());
    left_ = block_.size();
  }
  return block_[--left_];
}

double Random::uniform() { return (static_cast<double>(bits() >> 12U) + 0.5) * 0x1p-52; }

double Random::exponential() { return -elementary::log(uniform()); }

double Random::normal() {
  const double radius = std::sqrt(2 * exponential());
  return radius * elementary::sin_cos_pi(2 * uniform()).cosine;
}

Vec3 Random::normal_vector() {
  const double radius = std::sqrt(2 * exponential());
  const auto [sine, cosine] = elementary::sin_cos_pi(2 * uniform());
  return {radius * cosine, radius * sine, normal()};
}

Vec3 Random::direction() {
  const double z = 2 * uniform() - 1;
  const double radius = std::sqrt(1 - z * z);
  const auto [sine, cosine] = elementary::sin_cos_pi(2 * uniform());
  return {radius * cosine, radius * sine, z};
}

}  // namespace rotorgas
