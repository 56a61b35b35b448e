#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "collision/contact/contact.hpp"
#include "engine/schedule/plan.hpp"
#include "engine/search/end_filter.hpp"
#include "engine/search/piece_filter.hpp"
#include "engine/search/site_filter.hpp"
#include "engine/state/segment_pool.hpp"

namespace rotorgas {

/// One domain's exact searches. They only read its segments, and add what they find to `found`.
class Narrowphase {
 public:
  /// `own_bit` is the domain's among a segment's holders.
  Narrowphase(const EventRules& rules, const Plan& plan, const SegmentPool& segments,
              std::uint64_t own_bit);

  /// Searches those of the candidates that are this domain's to search.
  void search(std::span<const Candidate> candidates);
  /// Whether there are walls or a thermostat.
  bool surrounded() const { return surrounded_; }
  void search_surroundings(std::uint32_t index, double since);

  /// Whether this domain renews a segment, and finds its events with walls and baths.
  bool is_home_of(const Segment& segment) const {
    return (segment.holders & (0 - segment.holders)) == own_bit_;
  }

  std::vector<Contact> found;
  std::int64_t searches = 0;

 private:
  /// Two segments that may meet in the time that they share. The first has the lower id.
  struct Meeting {
    std::array<std::uint32_t, 2> index;
    std::array<const Motion*, 2> motion;  ///< with the image's movement
    std::array<std::int32_t, 3> image;
    std::uint32_t ends;  ///< of one pair of spheres, or `none` for the whole bodies
    double from;
    double until;
  };

  struct SpherePair {
    std::array<const Motion*, 2> motion;
    Vec3 shift;
    std::size_t group;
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

  /// Returns false if the two cannot meet, or are another domain's to search.
  bool introduce(Candidate candidate, Meeting& meeting) const;
  Vec3 inverse_period_at(double time) const;
  std::array<std::int32_t, 3> nearest_image(const Meeting& meeting) const;
  Images images_in_reach(const Meeting& meeting) const;
  /// Under shear: each layer of images along y is tested with one of the flights slid to match.
  void test_layers(const Meeting& meeting, const Images& images);
  void test_images(Meeting meeting, const Images& images);
  void test_image(const Meeting& meeting);
  /// For an image that moves as the box resizes.
  void test_receding_image(Meeting meeting);
  /// For flights that have any movement of their image already.
  void test_flights(const Meeting& meeting);
  /// For bodies of which one is a cluster or a capsule.
  void test_sites(const Meeting& meeting, const WholeFlight& a, const WholeFlight& b, Vec3 shift);
  /// For a body that falls past one on an axle. Returns false if the two are no such pair.
  bool test_axle(Meeting meeting);
  WholeFlight whole_flight(const Meeting& meeting, std::size_t side) const;
  void wait(const Meeting& meeting);
  /// Turns the pairs of whole rotors into those of their ends that may touch.
  void choose_ends();
  /// Runs the searches that wait for company.
  void flush();
  void offer(const Meeting& meeting, double time, std::uint32_t ends);

  const EventRules& rules_;
  const Plan& plan_;
  const SegmentPool& segments_;
  std::uint64_t own_bit_;
  bool strained_;  ///< some period changes
  bool surrounded_;
  bool falling_past_axles_;
  Vec3 inverse_period_;  ///< 0 along an axis with walls

  std::vector<SpherePair> sphere_pairs_;
  Buffer<WholePair> whole_pairs_;
  std::size_t whole_count_ = 0;
  Buffer<std::uint32_t> end_masks_;
  std::vector<EndPair> end_pairs_;
  std::vector<RodPair> rod_pairs_;
  std::vector<Meeting> waiting_;  ///< by group of those
  std::vector<double> times_;
  std::vector<Motion> slid_;  ///< copies that they point to, so it never grows
  SiteFilter site_filter_;
  PieceFilter piece_filter_;
};

}  // namespace rotorgas
