// The lists of predictions lose nothing and keep their order, however full they get.

#include "engine/schedule/calendar.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "engine/gases.hpp"
#include "engine/schedule/agenda.hpp"

namespace rotorgas::testing {
namespace {

TEST(Calendar, GivesBackWhatEachBucketWasGiven) {
  Random random(1, 0, Purpose::test, 0);
  Calendar<int, 8> calendar(5);
  std::vector<std::vector<int>> expected(5);
  for (int item = 0; item < 100000; ++item) {
    const std::size_t bucket = below(random, expected.size());
    calendar.add(bucket, item);
    expected[bucket].push_back(item);
    if (below(random, bucket == 0 ? 5000 : 8 * bucket) != 0) continue;
    std::vector<int> found;
    calendar.drain(bucket, [&](std::span<const int> some) {
      found.insert(found.end(), some.begin(), some.end());
    });
    ASSERT_EQ(found, expected[bucket]);
    expected[bucket].clear();
  }
}

TEST(Agenda, GivesTheEarliestInTheOrderOfTheirKeys) {
  Random random(2, 0, Purpose::test, 0);
  Agenda agenda;
  std::vector<EventKey> waiting;
  for (int round = 0; round < 2000; ++round) {
    const double spread = one_of(random, {0.0, 1e-320, 1e-15, 1.0});
    const double start = one_of(random, {0.0, 1.0});
    for (std::size_t k = below(random, round % 50 == 0 ? 1000 : 100); k > 0; --k) {
      const auto word = [&] { return static_cast<std::uint32_t>(below(random, 3)); };
      const Contact contact{{start + spread * random.uniform(), word(), word(), word(), 0, {}}};
      agenda.add({&contact, 1});
      waiting.push_back(contact.key);
    }
    std::ranges::sort(waiting, std::less());
    ASSERT_EQ(agenda.earliest().time, waiting.empty() ? never : waiting[0].time);
    const std::span<const Contact> taken = agenda.take();
    ASSERT_EQ(taken.size(), std::min(waiting.size(), Agenda::most_taken));
    ASSERT_TRUE(
        std::ranges::equal(taken, std::span(waiting).first(taken.size()), {}, &Contact::key));
    waiting.erase(waiting.begin(), waiting.begin() + std::ssize(taken));
  }
}

}  // namespace
}  // namespace rotorgas::testing
