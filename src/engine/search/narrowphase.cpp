// From the bodies that a flight may touch to its contacts. Only these exact tests decide anything.

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

#include "engine/search/narrowphase.hpp"

namespace rotorgas {

Narrowphase::Narrowphase(const WindowContext& context, ContactQueue& queue, SolverStats& stats)
    : rules_(context.rules),
      population_(context.population),
      history_(context.history),
      broadphase_(context.broadphase),
      frame_(context.broadphase.frame()),
      queue_(queue),
      stats_(stats),
      surrounded_(rules_.physics().thermostat.has_value()) {
  for (std::size_t k = 0; k < 3; ++k) {
    surrounded_ |= !rules_.box().periodic[k];
    const bool repeats = rules_.box().periodic[k] && k < rules_.box().dimensions;
    inverse_period_[k] = repeats ? 1 / rules_.box().size[k] : 0;
  }
}

void Narrowphase::test_pairs(const Query* queries, std::span<const Probe> batch,
                             const FilterHits& hits, std::size_t count, bool into_the_past) {
  end_pairs_.clear();
  rod_pairs_.clear();
  pending_.clear();
  if (rules_.frame().sheared()) {
    slid_motions_.clear();
    slid_queries_.clear();
  }
  for (std::size_t k = 0; k < count; ++k) {
    prefetch(&population_.motions[hits.owners[k]]);
    const std::uint32_t event = history_.latest[hits.owners[k]];
    if (!into_the_past || event == none) continue;
    history_.fetch(event);
  }
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint32_t number = hits.end_masks[k] % outline_bit / 16;
    const Query& query = queries[number];
    const std::uint32_t other = hits.owners[k];
    const std::uint32_t ends = hits.end_masks[k] - 16 * number;
    const FlightSegment last = history_.last_segment(other);
    // Of two bodies that are shown in one batch, the later finds the earlier.
    if (query.first && broadphase_.homes[other].slot > batch[number].entry && last.start == none &&
        std::ranges::binary_search(batch.subspan(number), broadphase_.homes[other].slot, {},
                                   &Probe::entry))
      continue;
    if (reaches_back(query, last)) {
      test_chain(query, other, ends);
    } else {
      test_segments(query, other, last, ends, query.horizon);
    }
  }
  if (!end_pairs_.empty()) test_end_pairs();
  if (!rod_pairs_.empty()) test_rod_pairs();
}

inline bool Narrowphase::reaches_back(const Query& query, const FlightSegment& segment) const {
  const std::uint32_t own = query.segment.start;
  const int born_in_search = segment.motion->birth >= query.from;
  if ((born_in_search & (segment.start != none) & (segment.start != own)) == 0) return false;
  return segment.motion->birth > query.from || own == none ||
         history_[own].key < history_[segment.start].key;
}

void Narrowphase::test_chain(const Query& query, std::uint32_t other, std::uint32_t ends) {
  for (FlightSegment segment = history_.last_segment(other);;
       segment = history_.segment_before(other, segment)) {
    if (segment.motion->birth < query.horizon) {
      test_segments(query, other, segment, ends,
                    std::min(query.horizon, history_.horizon_of(segment, frame_.end)));
    }
    if (!reaches_back(query, segment)) break;
    ++stats_.steps_back;
  }
}

[[gnu::always_inline]] inline Narrowphase::Images Narrowphase::images_in_reach(
    const Query& query, const FlightSegment& segment, double horizon) const {
  const Motion& own = *query.segment.motion;
  const double half = (horizon - query.from) / 2;
  const Vec3 apart = own.at(query.from + half) - segment.motion->at(query.from + half);
  const Vec3 closing = own.velocity - segment.motion->velocity;
  const double contact = (query.shape->reach + rules_.shape(segment.motion->species).reach) * 1.001;
  Vec3 centre;
  Vec3 sweep;
  for (std::size_t k = 0; k < 3; ++k) {
    centre[k] = apart[k] * inverse_period_[k];
    sweep[k] = closing[k] * half * inverse_period_[k];
  }
  return {centre, sweep, inverse_period_ * contact};
}

[[gnu::always_inline]] inline void Narrowphase::test_segments(const Query& query,
                                                              std::uint32_t other,
                                                              const FlightSegment& segment,
                                                              std::uint32_t ends, double horizon) {
  const Images images = images_in_reach(query, segment, horizon);
  if (rules_.frame().sheared() && std::abs(images.centre.y) + images.reach().y >= 1) [[unlikely]] {
    return test_layers(query, other, segment, ends, horizon, images.centre.y, images.reach().y);
  }
  test_reached(query, other, segment, ends, horizon, images);
}

[[gnu::always_inline]] inline void Narrowphase::test_reached(const Query& query,
                                                             std::uint32_t other,
                                                             const FlightSegment& segment,
                                                             std::uint32_t ends, double horizon,
                                                             const Images& images) {
  // Nearly always that is just the nearest.
  using elementary::nearest_integer;
  const auto [centre, sweep, near] = images;
  const Vec3 reach = images.reach();
  if (std::max(reach.x, std::max(reach.y, reach.z)) < 0.5) [[likely]] {
    const Vec3 boxes{nearest_integer(centre.x), nearest_integer(centre.y),
                     nearest_integer(centre.z)};
    return test_image(query, other, segment, ends, horizon, boxes);
  }
  if (ends >= outline_bit) return test_met_images(query, other, segment, ends, horizon);
  test_images(query, other, segment, ends, horizon, centre - sweep, centre + sweep, near);
}

void Narrowphase::test_met_images(const Query& query, std::uint32_t other,
                                  const FlightSegment& segment, std::uint32_t ends,
                                  double horizon) {
  for (const auto& [boxes, met] : site_filter_.images_of(
           frame_, {whole_flight(query.body, query.segment), query.body, query.segment.start},
           {whole_flight(other, segment), other, segment.start}, inverse_period_,
           ends / outline_bit)) {
    test_image(query, other, segment, met * outline_bit + ends % outline_bit, horizon, boxes);
  }
}

void Narrowphase::test_layers(const Query& query, std::uint32_t other, const FlightSegment& segment,
                              std::uint32_t ends, double horizon, double level, double reach) {
  const auto lowest = static_cast<int>(std::ceil(level - reach));
  const auto highest = static_cast<int>(std::floor(level + reach));
  for (int layer = lowest; layer <= highest; ++layer) {
    const Query* own = &query;
    FlightSegment partner = segment;
    if (layer > 0) {
      partner.motion = &slid_motions_.emplace_back(rules_.frame().slid(*segment.motion, layer));
    } else if (layer < 0) {
      own = &slid_queries_.emplace_back(query);
      slid_queries_.back().segment.motion =
          &slid_motions_.emplace_back(rules_.frame().slid(*query.segment.motion, -layer));
    }
    Images images = images_in_reach(*own, partner, horizon);
    images.centre.y = layer;
    images.sweep.y = images.near.y = 0;
    test_reached(*own, other, partner, ends, horizon, images);
  }
}

void Narrowphase::test_images(const Query& query, std::uint32_t other, const FlightSegment& segment,
                              std::uint32_t ends, double horizon, Vec3 first, Vec3 last,
                              Vec3 reach) {
  // A line that crosses many boxes is taken in pieces, so that the cost goes with its length and
  // not with the cube of that. An image that is tested twice does no harm.
  const Vec3 line = last - first;
  const double longest = std::max({std::abs(line.x), std::abs(line.y), std::abs(line.z)});
  const int pieces = 1 + static_cast<int>(longest / 2);
  for (int piece = 0; piece < pieces; ++piece) {
    std::array<int, 3> low{};
    std::array<int, 3> high{};
    for (std::size_t k = 0; k < 3; ++k) {
      const double from = first[k] + line[k] * piece / pieces;
      const double to = first[k] + line[k] * (piece + 1) / pieces;
      low[k] = static_cast<int>(std::ceil(std::min(from, to) - reach[k]));
      high[k] = static_cast<int>(std::floor(std::max(from, to) + reach[k]));
    }
    for (int x = low[0]; x <= high[0]; ++x) {
      for (int y = low[1]; y <= high[1]; ++y) {
        for (int z = low[2]; z <= high[2]; ++z) {
          test_image(query, other, segment, ends, horizon, {1.0 * x, 1.0 * y, 1.0 * z});
        }
      }
    }
  }
}

[[gnu::always_inline]] inline void Narrowphase::test_image(const Query& query, std::uint32_t other,
                                                           const FlightSegment& segment,
                                                           std::uint32_t ends, double horizon,
                                                           Vec3 boxes) {
  ++stats_.exact_tests;
  const BodyShape& shape = rules_.shape(segment.motion->species);
  const Vec3 size = rules_.box().size;
  const Vec3 shift{boxes.x * size.x, boxes.y * size.y, boxes.z * size.z};
  if (!query.shape->turns && !shape.turns) {
    const double time =
        sphere_contact(*query.shape, query.segment.flight(), shape, segment.flight(), shift);
    if (time < horizon) offer_pair(time, query, {other, segment, boxes}, 0);
    return;
  }
  if (rules_.has_compound) return test_sites(query, {other, segment, boxes}, ends, shift, horizon);
  ends &= (query.shape->turns ? 0b1111U : 0b0101U) & (shape.turns ? 0b1111U : 0b0011U);
  for (; ends != 0; ends &= ends - 1) {
    end_pairs_.emplace_back(*query.shape, query.segment.flight(), shape, segment.flight(),
                            std::countr_zero(ends), shift, horizon, pending_.size());
  }
  pending_.push_back({&query, {other, segment, boxes}});
}

void Narrowphase::test_end_pairs() {
  const std::size_t room = end_pairs_.size() + most_searches;
  if (times_.size() < room) times_.resize(2 * room);
  end_contacts(end_pairs_, times_.data());
  for (std::size_t k = 0; k < end_pairs_.size(); ++k) {
    if (times_[k] == never) continue;
    const auto& [query, partner] = pending_[end_pairs_[k].group];
    offer_pair(times_[k], *query, partner, end_pairs_[k].ends);
  }
}

void Narrowphase::test_walls_and_bath(const Query& query) {
  const Motion& motion = *query.segment.motion;
  const auto offer = [&](double time, std::uint32_t partner, std::uint32_t end) {
    if (time < query.from || time >= query.horizon) return;
    queue_.push([&](Contact& contact) {
      contact.key = {time, history_.depth_after(query.segment, time), motion.id, partner, end, {}};
      contact.body = {query.body, none};
      contact.start = {query.segment.start, none};
    });
  };
  const EpochFrame& frame = rules_.frame();
  unsigned near = frame.faces_near(motion, query.from, query.horizon, query.shape->reach * 1.001);
  for (; near != 0; near &= near - 1) {
    const std::uint32_t k = std::countr_zero(near);
    const Face& wall = frame.faces()[k];
    const Touch touch =
        query.shape->top
            ? top_wall_contact(whole_flight(query.body, query.segment), wall, query.horizon)
            : wall_contact(*query.shape, query.segment.flight(), wall, query.horizon);
    offer(touch.time, wall_partner + k, touch.end);
  }
  if (rules_.physics().thermostat) {
    offer(history_.extras_of(query.body, query.segment).next_kick, kick_partner, 0);
  }
}

[[gnu::always_inline]] inline void Narrowphase::offer_pair(double time, const Query& query,
                                                           const Partner& partner,
                                                           std::uint32_t ends) {
  if (time < query.from) [[unlikely]]
    return;
  queue_.push([&](Contact & contact) __attribute__((always_inline)) {
    // Contact times come out the same with the two bodies exchanged, but a key has them by id.
    const std::uint32_t own_id = query.segment.motion->id;
    const std::uint32_t other_id = partner.segment.motion->id;
    const std::uint32_t side = other_id < own_id ? 1 : 0;
    const auto image = [sign = 1 - 2 * static_cast<std::int32_t>(side)](double boxes) {
      return sign * static_cast<std::int32_t>(boxes);
    };
    contact.key = {time,
                   std::max(history_.depth_after(query.segment, time),
                            history_.depth_after(partner.segment, time)),
                   std::min(own_id, other_id),
                   std::max(own_id, other_id),
                   side == 0 ? ends : swapped_ends(ends),
                   {image(partner.boxes.x), image(partner.boxes.y), image(partner.boxes.z)}};
    contact.body[side] = query.body;
    contact.body[1 - side] = partner.body;
    contact.start[side] = query.segment.start;
    contact.start[1 - side] = partner.segment.start;
  });
}

void Narrowphase::offer_sites(double time, const Query& query, const Partner& partner,
                              std::uint32_t ends) {
  offer_pair(time, query, partner, ends);
}

}  // namespace rotorgas
