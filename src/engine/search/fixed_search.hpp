#pragma once

// One domain's searches for contacts with fixed bodies. They are as lazy as those between bodies: a
// segment's proxies are filtered once, and a candidate is searched only when its time has come.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/search/ball_maker.hpp"
#include "engine/search/chord_filter.hpp"
#include "engine/search/piece_filter.hpp"
#include "engine/state/segment_pool.hpp"

namespace rotorgas {

/// A segment, and a ball of the scenery that it may meet.
struct FixedCandidate {
  std::uint32_t segment;
  std::uint32_t version;
  std::uint32_t end;                  ///< of the segment's body, or SceneryGrid::any_end
  std::uint32_t slot;                 ///< in the grid
  std::array<std::int32_t, 3> image;  ///< of the grid
};

class FixedSearch {
 public:
  struct Dated {
    FixedCandidate candidate;
    double time;  ///< before which they cannot meet
  };

  FixedSearch(const EventRules& rules, const Plan& plan, const SceneryGrid& grid,
              const SegmentPool& segments);

  /// Begins a batch of proxies.
  void open(const BallBatch& balls);
  /// Has a segment look, with those that begin at `first_ball`.
  void ask(std::uint32_t index, std::uint32_t first_ball);
  /// The candidates of all that have asked.
  std::span<const Dated> filter(const BallBatch& balls);
  /// Adds their contacts to `found`.
  void search(std::span<const FixedCandidate> candidates, std::vector<Contact>& found);

 private:
  /// What tells one search from another.
  struct Search {
    std::uint32_t segment, end, ball;
    std::array<std::int32_t, 3> image;

    bool operator==(const Search&) const = default;
  };
  struct Known {
    Search search;
    std::uint32_t place;  ///< in `dated_`
    std::uint64_t batch;
  };
  struct Waiting {
    std::uint32_t segment;
    EventKey key;
  };

  /// Whether the same search is among the candidates, whose time it then brings forward. One that
  /// is overlooked is only searched twice.
  bool is_known(const Dated& dated);
  std::array<std::int32_t, 3> image_of(const FixedCandidate& candidate) const;
  void search(const FixedCandidate& candidate, std::vector<Contact>& found);
  void offer(std::uint32_t index, EventKey key, std::vector<Contact>& found) const;

  const EventRules& rules_;
  const Plan& plan_;
  const SceneryGrid& grid_;
  const SegmentPool& segments_;
  bool simple_;  ///< every ball on either side is a sphere of a body

  ChordFilter chords_;
  std::vector<FixedCandidate> askers_;  ///< by the owners of its balls
  std::vector<Dated> dated_;
  std::array<Known, 512> known_{};  ///< a hash table
  std::uint64_t batch_ = 0;
  PieceFilter pieces_;
  std::vector<EndPair> end_pairs_;
  std::vector<RodPair> rod_pairs_;
  std::vector<Waiting> waiting_ends_, waiting_rods_;  ///< for each of those
  std::vector<double> times_;
};

}  // namespace rotorgas
