#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "collision/contact/contact.hpp"
#include "engine/schedule/contact_queue.hpp"
#include "engine/schedule/window_context.hpp"
#include "engine/search/site_filter.hpp"

namespace rotorgas {

/// A flight in search of contacts, and the part of the window that it searches.
struct Query {
  std::uint32_t body;
  bool first;  ///< it is being shown, in a batch of rising slots
  FlightSegment segment;
  const BodyShape* shape;
  double from;
  double horizon;
};

/// One thread's exact tests. They only read the flights, and put what they find in its queue.
class Narrowphase {
 public:
  Narrowphase(const WindowContext& context, ContactQueue& queue, SolverStats& stats);

  void begin_window() { site_filter_.begin_window(); }
  /// Whether there are walls or a thermostat.
  bool surrounded() const { return surrounded_; }

  /// Keeps the hits whose bodies' outermost spheres meet, and returns their count. If that test
  /// holds for the whole search, the end mask gains the mask of meet_quartets(), times
  /// `outline_bit`; and `whole_bit`, if the bodies' trees know no more.
  std::size_t sift_outlines(const Query* queries, const FilterHits& hits, std::size_t count);
  /// `batch` has the queries' probes. With `into_the_past`, many of the hits have had events.
  void test_pairs(const Query* queries, std::span<const Probe> batch, const FilterHits& hits,
                  std::size_t count, bool into_the_past);
  void test_walls_and_bath(const Query& query);

 private:
  static constexpr std::uint32_t whole_bit = 1;
  static constexpr std::uint32_t outline_bit = 1U << 16U;

  /// A flight that a query may touch, moved by a number of boxes.
  struct Partner {
    std::uint32_t body;
    FlightSegment segment;
    Vec3 boxes;
  };

  /// In boxes: the middle of the line that one flight draws about another, half of that line, and
  /// how near to it an image must be.
  struct Images {
    Vec3 centre;
    Vec3 sweep;
    Vec3 near;

    Vec3 reach() const {
      return near + Vec3{std::abs(sweep.x), std::abs(sweep.y), std::abs(sweep.z)};
    }
  };

  // narrowphase.cpp: `ends` has a bit for each pair of ends to try, as in FilterHits.
  /// Whether the segment before `segment` lasted into the query's time.
  bool reaches_back(const Query& query, const FlightSegment& segment) const;
  void test_chain(const Query& query, std::uint32_t other, std::uint32_t ends);
  void test_segments(const Query& query, std::uint32_t other, const FlightSegment& segment,
                     std::uint32_t ends, double horizon);
  /// Under shear: each layer of images within `reach` of `level` along y is tested with one of the
  /// flights slid to match.
  void test_layers(const Query& query, std::uint32_t other, const FlightSegment& segment,
                   std::uint32_t ends, double horizon, double level, double reach);
  Images images_in_reach(const Query& query, const FlightSegment& segment, double horizon) const;
  void test_reached(const Query& query, std::uint32_t other, const FlightSegment& segment,
                    std::uint32_t ends, double horizon, const Images& images);
  /// Tests the images within `reach` of the line from `first` to `last`, all counted in boxes.
  void test_images(const Query& query, std::uint32_t other, const FlightSegment& segment,
                   std::uint32_t ends, double horizon, Vec3 first, Vec3 last, Vec3 reach);
  /// Tests only the images that the outlines met.
  void test_met_images(const Query& query, std::uint32_t other, const FlightSegment& segment,
                       std::uint32_t ends, double horizon);
  void test_image(const Query& query, std::uint32_t other, const FlightSegment& segment,
                  std::uint32_t ends, double horizon, Vec3 boxes);
  void test_end_pairs();
  void offer_pair(double time, const Query& query, const Partner& partner, std::uint32_t ends);

  /// offer_pair(), for other sources than narrowphase.cpp.
  void offer_sites(double time, const Query& query, const Partner& partner, std::uint32_t ends);

  // site_contacts.cpp
  WholeFlight whole_flight(std::uint32_t body, const FlightSegment& segment) const;
  void test_sites(const Query& query, const Partner& partner, std::uint32_t mask, Vec3 shift,
                  double horizon);
  void test_rod_pairs();

  const EventRules& rules_;
  const Population& population_;
  const History& history_;
  const Broadphase& broadphase_;
  const WindowFrame& frame_;
  ContactQueue& queue_;
  SolverStats& stats_;
  bool surrounded_;
  Vec3 inverse_period_;  ///< 0 along an axis with walls

  std::vector<EndPair> end_pairs_;
  std::vector<RodPair> rod_pairs_;
  std::vector<std::pair<const Query*, Partner>> pending_;  ///< by group of end pairs
  std::vector<double> times_;
  SiteFilter site_filter_{rules_, population_.size};
  std::deque<Motion> slid_motions_;  ///< copies that `end_pairs_` and `pending_` point to
  std::deque<Query> slid_queries_;
};

}  // namespace rotorgas
