#include "storage/layout.hpp"

#include <gtest/gtest.h>

#include <cstring>
#include <random>

namespace rotorgas::storage {
namespace {

/// Fletcher's checksum a word at a time, with each carry added back in.
std::uint32_t checksum_by_words(const Bytes& bytes) {
  const auto add = [](std::uint32_t a, std::uint32_t b) {
    return (a + b) % 65536 + (a + b) / 65536;
  };
  std::uint32_t low = 0;
  std::uint32_t high = 0;
  for (std::size_t k = 0; k < bytes.size(); k += 2) {
    low = add(low, 256U * bytes[k] + (k + 1 < bytes.size() ? bytes[k + 1] : 0U));
    high = add(high, low);
  }
  return high << 16U | low;
}

TEST(Chunks, ChecksumIsFletchersAtAnyLength) {
  std::mt19937 random(1);
  for (const std::size_t size : {1, 2, 31, 32, 33, 95, 131072, 131073, 1000001}) {
    Bytes noise(size);
    for (auto& byte : noise) byte = static_cast<unsigned char>(random());
    for (const Bytes& values : {noise, Bytes(size, 0), Bytes(size, 255)}) {
      std::uint32_t stored = 0;
      std::memcpy(&stored, &encode_chunk({}, values, false).at(size), sizeof stored);
      EXPECT_EQ(stored, checksum_by_words(values)) << size << " bytes";
    }
  }
}

}  // namespace
}  // namespace rotorgas::storage
