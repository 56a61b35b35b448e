// The exact tests of a gas that has clusters or capsules.

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/search/narrowphase.hpp"

namespace rotorgas {

WholeFlight Narrowphase::whole_flight(std::uint32_t body, const FlightSegment& segment) const {
  return {rules_.shape(segment.motion->species), *segment.motion, *segment.rotation,
          history_.extras_of(body, segment).roll_axis};
}

std::size_t Narrowphase::sift_outlines(const Query* queries, const FilterHits& hits,
                                       std::size_t count) {
  // Sliding images are no fixed number of boxes away.
  if (rules_.frame().sheared()) return count;
  const auto outline = [&](std::uint32_t body, const FlightSegment& segment) -> const auto& {
    if (const auto* known = site_filter_.known_outline(body, segment.start)) return *known;
    return site_filter_.outline(frame_, {whole_flight(body, segment), body, segment.start});
  };
  constexpr std::size_t most = 64;
  std::array<const SiteFilter::Outline*, most> outlines;
  std::array<const Quartet*, most> quartets;
  std::array<std::uint16_t, most> met;
  std::size_t kept = 0;
  for (std::size_t first = 0, size = 0; first < count; first += size) {
    const std::uint32_t number = hits.end_masks[first] / 16;
    const Query& query = queries[number];
    const SiteFilter::Outline own = outline(query.body, query.segment);
    for (size = 0;
         size < std::min(most, count - first) && hits.end_masks[first + size] / 16 == number;
         ++size) {
      const std::uint32_t other = hits.owners[first + size];
      outlines[size] = &outline(other, history_.last_segment(other));
      quartets[size] = &outlines[size]->quartet;
    }
    meet_quartets(own.quartet, {quartets.data(), size},
                  {frame_.step[0], frame_.step[1], frame_.step[2]}, frame_.moment(query.from),
                  frame_.moment(query.horizon), met.data());
    for (std::size_t k = 0; k < size; ++k) {
      // The test says nothing if the outline was replaced, or earlier flights of the body count.
      const SiteFilter::Outline& tested = *outlines[k];
      const std::uint32_t other = hits.owners[first + k];
      const int is_late = tested.birth >= query.from;
      const int is_replaced = tested.body != other;
      hits.owners[kept] = other;
      const int untested = is_replaced | (is_late & (tested.start != none));
      const bool is_known = (own.is_near & tested.is_near) > untested;
      const std::uint32_t known = met[k] * outline_bit + (own.is_whole & tested.is_whole);
      hits.end_masks[kept] = 16 * number + (is_known ? known : 0);
      kept += (met[k] | untested) != 0 ? 1 : 0;
    }
  }
  return kept;
}

void Narrowphase::test_sites(const Query& query, const Partner& partner, std::uint32_t mask,
                             Vec3 shift, double horizon) {
  const WholeFlight a = whole_flight(query.body, query.segment);
  const WholeFlight b = whole_flight(partner.body, partner.segment);
  const std::span<const std::uint32_t> pairs =
      (mask & whole_bit) != 0 && mask >= outline_bit
          ? site_filter_.pieces_of(a, b, mask / outline_bit)
          : site_filter_.meet(frame_, {a, query.body, query.segment.start},
                              {b, partner.body, partner.segment.start}, shift, query.from, horizon,
                              mask / outline_bit);
  if (pairs.empty()) return;
  if (a.shape.rod && b.shape.rod) {
    rod_pairs_.push_back(RodPair::of(a, b, shift, horizon, pending_.size()));
    pending_.emplace_back(&query, partner);
    return;
  }
  if (!meet_as_pieces(a.shape, b.shape)) {
    for (const std::uint32_t ends : pairs) {
      end_pairs_.push_back(EndPair::of_sites(a.shape, a.flight(), b.shape, b.flight(), ends, shift,
                                             horizon, pending_.size()));
    }
    pending_.emplace_back(&query, partner);
    return;
  }
  for (const std::uint32_t ends : pairs) {
    const double time = piece_contact(a, b, ends, shift, horizon);
    if (time == never || time < query.from) continue;
    offer_sites(time, query, partner, ends);
    horizon = std::nextafter(time, never);  // a tie is settled by the keys
  }
}

void Narrowphase::test_rod_pairs() {
  times_.resize(std::max(times_.size(), rod_pairs_.size() + most_searches));
  rod_contacts(rod_pairs_, times_.data());
  for (std::size_t k = 0; k < rod_pairs_.size(); ++k) {
    const auto& [query, partner] = pending_[rod_pairs_[k].group];
    if (times_[k] != never) offer_sites(times_[k], *query, partner, 0);
  }
}

}  // namespace rotorgas
