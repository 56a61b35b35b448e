#pragma once

#include <cstdint>
#include <vector>

#include "collision/response/event_rules.hpp"
#include "engine/schedule/plan.hpp"
#include "engine/state/segment_pool.hpp"

namespace rotorgas {

/// The filter of a gas whose bodies are searched whole, though several balls cover each.
class BodyFilter {
 public:
  /// Two capsules, each by the proxies of its first and last ball.
  struct StickPair {
    std::array<std::array<const Proxy*, 2>, 2> proxies;
    /// In the filter's units: when both fly from, for how long, the start in buckets, and the sum
    /// of their radii less what `scales` adds to it.
    Quad span;
    Quad scales;  ///< for each, half its length over the distance between those balls
  };

  BodyFilter(const EventRules& rules, const Plan& plan, const SegmentPool& segments);

  /// Keeps one hit for each pair of segments. Those of two capsules get a later bucket, or are
  /// dropped, by the distance between their true shapes. `bucket` is the current one.
  void thin_out(SieveHits& hits, const Sieve& sieve, std::int64_t bucket);

 private:
  struct Known {
    std::uint64_t pair = 0;
    std::uint32_t bucket = 0;
  };
  struct Stick {
    float scale = 0;  ///< 0 for any other shape
    float radius = 0;
  };

  void thin_out_wholes(SieveHits& hits, const Sieve& sieve, std::int64_t bucket);
  void merge(SieveHits& hits);
  void put_off_sticks(SieveHits& hits, const Sieve& sieve, std::int64_t bucket);

  const EventRules& rules_;
  const Plan& plan_;
  const SegmentPool& segments_;
  SieveHits wholes_;           ///< those that have Plan::whole_mark
  std::vector<Known> known_;   ///< a table by pair of handles, which is empty between calls
  std::vector<Stick> sticks_;  ///< by species; none unless two capsules meet through one image
  Buffer<StickPair> pairs_;
  Buffer<std::uint32_t> places_, buckets_;  ///< of those among the hits
};

/// Writes the first bucket in which each pair can touch, or `none`, and up to a whole vector more.
void bound_sticks(const FlightFilter& filter, std::span<const BodyFilter::StickPair> pairs,
                  std::uint32_t* buckets);

}  // namespace rotorgas
