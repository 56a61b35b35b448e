#include "numerics/random.hpp"

#include <cmath>

#include "numerics/elementary.hpp"

namespace rotorgas {
namespace {

/// Philox4x64 with ten rounds, the function that the C++26 standard defines in [rand.eng.philox].
std::array<std::uint64_t, 4> philox(std::array<std::uint64_t, 4> words,
                                    std::array<std::uint64_t, 2> key) {
  const auto high = [](__uint128_t product) { return static_cast<std::uint64_t>(product >> 64U); };
  for (int round = 0; round < 10; ++round) {
    const __uint128_t first = __uint128_t{0xCA5A826395121157U} * words[2];
    const __uint128_t second = __uint128_t{0xD2E7470EE14C6C93U} * words[0];
    words = {high(first) ^ key[0] ^ words[1], static_cast<std::uint64_t>(first),
             high(second) ^ key[1] ^ words[3], static_cast<std::uint64_t>(second)};
    key[0] += 0x9E3779B97F4A7C15U;
    key[1] += 0xBB67AE8584CAA73BU;
  }
  return words;
}

}  // namespace

std::uint64_t Random::bits() {
  if (left_ == 0) {
    block_ = philox(counter_, key_);
    ++counter_[3];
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

Vec3 Random::normal_vector(bool flat) {
  if (!flat) return normal_vector();
  const double radius = std::sqrt(2 * exponential());
  return direction(true) * radius;
}

Vec3 Random::direction(bool flat) {
  if (!flat) return direction();
  const auto [sine, cosine] = elementary::sin_cos_pi(2 * uniform());
  return {cosine, sine, 0};
}

Vec3 Random::direction() {
  const double z = 2 * uniform() - 1;
  const double radius = std::sqrt(1 - z * z);
  const auto [sine, cosine] = elementary::sin_cos_pi(2 * uniform());
  return {radius * cosine, radius * sine, z};
}

}  // namespace rotorgas
