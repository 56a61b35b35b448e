#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "numerics/random.hpp"

namespace rotorgas {
namespace {

std::vector<std::uint64_t> first_five_words(Random random) {
  std::vector<std::uint64_t> words(5);
  for (std::uint64_t& word : words) word = random.bits();
  return words;
}

// The answers are those of numpy.random.Philox for the same key and counters, each block backward.
TEST(Philox, GivesTheKnownAnswers) {
  EXPECT_EQ(
      first_five_words(Random(0, 0, Purpose::test, 0)),
      (std::vector<std::uint64_t>{0xffd3737e33c50b39U, 0xaa3f593895c71724U, 0x3e36562fd144e8b1U,
                                  0xacff3904099b5e09U, 0x8ae83741b3ffc136U}));
  EXPECT_EQ(
      first_five_words(
          Random(UINT64_MAX, 0x0123456789abcdef, Purpose::test, 0x100000005, 1ULL << 63U)),
      (std::vector<std::uint64_t>{0x8fe4c1e5f6d5f077U, 0x124dd67729749646U, 0x84a699d15c54afbaU,
                                  0x67fbf502a24d9811U, 0xcd002e718cf9fc37U}));
}

}  // namespace
}  // namespace rotorgas
