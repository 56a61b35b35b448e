#include "engine/search/fixed_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "collision/contact/fixed_contact.hpp"

namespace rotorgas {
namespace {

constexpr std::uint32_t any_end = SceneryGrid::any_end;

}  // namespace

FixedSearch::FixedSearch(const EventRules& rules, const Plan& plan, const SceneryGrid& grid,
                         const SegmentPool& segments)
    : rules_(rules),
      plan_(plan),
      grid_(grid),
      segments_(segments),
      simple_(plan.by_pieces && grid.all_spheres),
      chords_(rules, plan, grid) {}

void FixedSearch::open(const BallBatch& balls) {
  chords_.owners.assign(balls.size + ChordFilter::Chords::size, none);
  askers_.clear();
}

void FixedSearch::ask(std::uint32_t index, std::uint32_t first_ball) {
  const Cover& cover = plan_.covers[segments_[index].motion.species];
  for (std::uint32_t k = 0; k < cover.balls.size(); ++k) {
    chords_.owners[first_ball + std::size_t{k} * BallBatch::stride] =
        static_cast<std::uint32_t>(askers_.size());
    FixedCandidate& asker = askers_.emplace_back();
    asker.segment = index;
    asker.version = segments_.version(index);
    asker.end = cover.is_exact ? k : any_end;
  }
}

std::array<std::int32_t, 3> FixedSearch::image_of(const FixedCandidate& candidate) const {
  const auto& own = grid_.slots[candidate.slot].image;
  return {candidate.image[0] + own[0], candidate.image[1] + own[1], candidate.image[2] + own[2]};
}

bool FixedSearch::is_known(const Dated& dated) {
  const FixedCandidate& own = dated.candidate;
  const Search search{own.segment, own.end, grid_.slots[own.slot].ball, image_of(own)};
  const std::uint32_t hash =
      (search.segment * 0x9e3779b1U + search.ball * 0x85ebca6bU + search.end * 0xc2b2ae35U);
  Known& known = known_[hash >> 23U];
  if (known.batch == batch_ && known.search == search) {
    dated_[known.place].time = std::min(dated_[known.place].time, dated.time);
    return true;
  }
  known = {search, static_cast<std::uint32_t>(dated_.size()), batch_};
  return false;
}

std::span<const FixedSearch::Dated> FixedSearch::filter(const BallBatch& balls) {
  using Chords = ChordFilter::Chords;
  chords_.filter(balls);
  dated_.clear();
  ++batch_;
  for (std::size_t k = 0; k < chords_.hit_count && !simple_; ++k)
    prefetch(&grid_.slots[chords_.hit_slots[k]]);
  const double unit_time = plan_.unit_length / plan_.unit_speed;
  for (std::size_t k = 0; k < chords_.hit_count; ++k) {
    const Chords& chord = chords_.chords[chords_.hit_chords[k] / Chords::size];
    const std::size_t at = chords_.hit_chords[k] % Chords::size;
    const FixedCandidate& asker = askers_[chord.owner[at]];
    const Dated dated{{asker.segment,
                       asker.version,
                       asker.end,
                       chords_.hit_slots[k],
                       {chord.image[0][at], chord.image[1][at], chord.image[2][at]}},
                      plan_.begin + std::bit_cast<float>(chords_.hit_times[k]) * unit_time};
    if (simple_ || !is_known(dated)) dated_.push_back(dated);
  }
  return dated_;
}

void FixedSearch::offer(std::uint32_t index, EventKey key, std::vector<Contact>& found) const {
  const Segment& segment = segments_[index];
  if (key.time < segment.from || key.time >= segment.end) return;
  key.depth = segment.depth_at(key.time);
  const std::uint32_t version = segments_.version(index) & ~1U;
  found.push_back({key, {index, index}, {version, version}});
}

void FixedSearch::search(const FixedCandidate& candidate, std::vector<Contact>& found) {
  const Segment& segment = segments_[candidate.segment];
  const SceneryGrid::Ball& ball = grid_.balls[grid_.slots[candidate.slot].ball];
  const WholeFlight body = WholeFlight::of(rules_.shape(segment.motion), segment);
  const Vec3 gravity = gravity_on(body.shape, rules_.box());
  EventKey key{0, 0, segment.motion.id, fixed_partner + ball.place, 0, image_of(candidate)};
  const Vec3 shift = image_shift(rules_.box(), key.image);
  const auto only = candidate.end != any_end ? std::optional(candidate.end) : std::nullopt;

  if (ball.end == any_end) {
    const HeldState& fixed = rules_.scenery().bodies[ball.place];
    const WholeFlight held = WholeFlight::of(rules_.shape(fixed.motion), fixed);
    if (meets_as_rods(body.shape, held.shape, rules_.box())) {
      rod_pairs_.emplace_back(body, held, shift, segment.end, rod_pairs_.size());
      return waiting_rods_.push_back({candidate.segment, key});
    }
    pieces_.take_body(body, only, gravity, segment.from, segment.end);
    for (const std::uint32_t ends : pieces_.meet(held, shift)) {
      key.ends = ends;
      key.time = held_contact(body, held, ends, shift, gravity, segment.end);
      offer(candidate.segment, key, found);
    }
    return;
  }
  const Vec3 centre = ball.centre + shift;
  const std::array few{pack_ends(only.value_or(0), ball.end), pack_ends(1, ball.end)};
  std::span<const std::uint32_t> pairs(few.data(), only || body.pieces() == 1 ? 1 : 2);
  if (!only && body.pieces() > 2) {
    pieces_.take_body(body, only, gravity, segment.from, segment.end);
    pairs = pieces_.meet(centre, ball.radius, ball.end);
  }
  for (const std::uint32_t ends : pairs) {
    key.ends = ends;
    if (meets_by_ends(body.shape, ball.radius, rules_.box())) {
      end_pairs_.push_back(still_end_pair(body, first_end(ends), centre, ball.radius, segment.end,
                                          end_pairs_.size()));
      waiting_ends_.push_back({candidate.segment, key});
      continue;
    }
    key.time =
        still_sphere_contact(body, first_end(ends), centre, ball.radius, gravity, segment.end);
    offer(candidate.segment, key, found);
  }
}

[[gnu::flatten]] void FixedSearch::search(std::span<const FixedCandidate> candidates,
                                          std::vector<Contact>& found) {
  for (const FixedCandidate& candidate : candidates) {
    prefetch(&grid_.slots[candidate.slot]);
    segments_.fetch_flight(candidate.segment);
  }
  for (const FixedCandidate& candidate : candidates)
    prefetch(&grid_.balls[grid_.slots[candidate.slot].ball]);
  for (const FixedCandidate& candidate : candidates) search(candidate, found);
  const auto flush = [&](auto& pairs, std::vector<Waiting>& waiting, auto contacts) {
    if (pairs.empty()) return;
    times_.resize(pairs.size() + most_searches);
    contacts(pairs, times_.data(), rules_.box().gravity);
    for (std::size_t k = 0; k < waiting.size(); ++k) {
      waiting[k].key.time = times_[k];
      offer(waiting[k].segment, waiting[k].key, found);
    }
    pairs.clear();
    waiting.clear();
  };
  flush(end_pairs_, waiting_ends_, end_contacts);
  flush(rod_pairs_, waiting_rods_, rod_contacts);
}

}  // namespace rotorgas
