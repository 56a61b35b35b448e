#include "engine/schedule/contact_queue.hpp"

#include <gtest/gtest.h>

#include <set>

#include "engine/gases.hpp"

namespace rotorgas::testing {
namespace {

/// Pushes come between pops, at any time of the window. Few `instants` make ties and full buckets,
/// and the least nudge makes times that differ within one tick.
TEST(ContactQueue, PopsInTheOrderOfASortedSet) {
  ContactQueue queue;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed, 0, Purpose::test, 0);
    const auto instants = one_of<std::size_t>(random, {1, 7, 300, 1U << 30U});
    queue.reset(2, 3, one_of<std::size_t>(random, {0, 50, 5000}));
    const auto stands = [](const Contact& contact) { return contact.key.second % 5 != 0; };
    std::set<EventKey> expected;
    std::uint32_t pushed = 0;
    const auto push = [&] {
      const double time =
          2 + static_cast<double>(below(random, instants)) / static_cast<double>(instants) +
          one_of(random, {0.0, 1e-14});
      queue.push([&](Contact& contact) {
        contact.key = {time, one_of(random, {0U, 1U}), one_of(random, {0U, 1U, 2U}), ++pushed, 0,
                       {}};
        if (stands(contact)) expected.insert(contact.key);
      });
    };
    while (pushed < 300) push();
    while (const Contact* contact = queue.pop(stands)) {
      if (!stands(*contact)) continue;
      ASSERT_FALSE(expected.empty());
      ASSERT_TRUE(contact->key == *expected.begin()) << seed;
      expected.erase(expected.begin());
      if (below(random, 2) == 0) push();
    }
    EXPECT_TRUE(expected.empty()) << seed;
  }
}

}  // namespace
}  // namespace rotorgas::testing
