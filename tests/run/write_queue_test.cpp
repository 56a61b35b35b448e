#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <numeric>
#include <set>

#include "numerics/random.hpp"
#include "rotorgas/model/errors.hpp"
#include "run/write_queue.hpp"

namespace rotorgas {
namespace {

using Load = WriteQueue::Load;

TEST(WriteQueue, DoesJobsInOrderAndNeverHoldsMoreThanItsBudgetOrOneJob) {
  for (const bool background : {true, false}) {
    Random random(1, 0, Purpose::test, 0);
    std::atomic<std::size_t> held = 0;
    std::vector<int> done;
    WriteQueue queue(background);
    for (int number = 0; number < 2000; ++number) {
      const std::size_t bytes = 1 + random.bits() % (WriteQueue::budget * 3 / 2);
      queue.add(Load::bodies, bytes, [&]() -> WriteQueue::Job {
        EXPECT_LE(held += bytes, std::max(bytes, WriteQueue::budget));
        return [&, number, bytes] {
          done.push_back(number);
          held -= bytes;
        };
      });
    }
    queue.wait();
    std::vector<int> expected(2000);
    std::iota(expected.begin(), expected.end(), 0);
    EXPECT_EQ(done, expected);
  }
}

TEST(WriteQueue, RowsDoNotWaitForALargeFrame) {
  std::promise<void> release;
  bool written = false;
  WriteQueue queue(true);
  queue.add(Load::bodies, 10 * WriteQueue::budget,
            [&] { return [&] { release.get_future().wait(); }; });
  queue.add(Load::rows, 1000, [&] { return [&] { written = true; }; });
  release.set_value();
  queue.wait();
  EXPECT_TRUE(written);
}

TEST(WriteQueue, PassesOnAFailureAndDoesNothingAfterIt) {
  std::promise<void> release;
  bool written = false;
  WriteQueue queue(true);
  queue.add(Load::rows, 1, [&] {
    return [&] {
      release.get_future().wait();
      throw RunError("full");
    };
  });
  const auto make_next = [&] { return [&] { written = true; }; };
  queue.add(Load::rows, 1, make_next);
  release.set_value();
  EXPECT_THROW(queue.wait(), RunError);
  EXPECT_THROW(queue.add(Load::rows, 1, make_next), RunError);
  EXPECT_TRUE(queue.failed());
  EXPECT_FALSE(written);
}

}  // namespace
}  // namespace rotorgas
