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

  /// Has a segment look, from `since` on, with the proxies that begin at `first_ball`.
  void ask(std::uint32_t index, double since, const BallBatch& balls, std::uint32_t first_ball);
  /// The candidates of all that have asked since the last call.
  std::span<const Dated> filter();
  /// Adds their contacts to `found`.
  void search(std::span<const FixedCandidate> candidates, std::vector<Contact>& found);

 private:
  /// A proxy, in the frame of the flights.
  struct Path {
    Vec3 place;  ///< at time 0
    Vec3 velocity;
    double radius;
    double drift;  ///< the most that its velocity errs by
  };
  /// What a chord stands for.
  struct Source {
    FixedCandidate candidate;
    double from;
    double length;
  };
  struct Waiting {
    std::uint32_t segment;
    EventKey key;
  };

  Vec3 world_place(const Path& path, double time) const {
    return path.place + (path.velocity + gravity_ * (0.5 * time)) * time;
  }
  /// Narrows a stretch of time to where a path is near the grid. Returns false if it never is.
  bool clip(const Path& path, double& from, double& until) const;
  void add_chords(const Path& path, FixedCandidate candidate, double from, double until);
  /// Whether the same search is among the last candidates, whose time it then brings forward.
  bool is_known(const Dated& dated);
  std::array<std::int32_t, 3> image_of(const FixedCandidate& candidate) const;
  void search(const FixedCandidate& candidate, std::vector<Contact>& found);
  void offer(std::uint32_t index, EventKey key, std::vector<Contact>& found) const;

  const EventRules& rules_;
  const Plan& plan_;
  const SceneryGrid& grid_;
  const SegmentPool& segments_;
  Vec3 gravity_;
  double weight_;  ///< its size
  bool bounded_;   ///< some axis has walls
  bool simple_;    ///< every ball on either side is a sphere of a body

  std::vector<Chord> chords_;
  std::vector<Source> sources_;
  ChordHits hits_;
  std::vector<Dated> dated_;
  PieceFilter pieces_;
  std::vector<EndPair> end_pairs_;
  std::vector<Waiting> waiting_;  ///< for each of those
  std::vector<double> times_;
};

}  // namespace rotorgas
