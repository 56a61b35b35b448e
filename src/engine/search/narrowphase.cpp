// From candidates to contacts. Only these exact searches decide anything.

#include "engine/search/narrowphase.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace rotorgas {
namespace {

/// So many searches wait at most, so that they stay in the nearest cache.
constexpr std::size_t most_waiting = 96;

}  // namespace

Narrowphase::Narrowphase(const EventRules& rules, const Plan& plan, const SegmentPool& segments,
                         std::uint64_t own_bit)
    : rules_(rules),
      plan_(plan),
      segments_(segments),
      own_bit_(own_bit),
      strained_(plan.grid.strain > 0),
      surrounded_(rules.physics().thermostat.has_value()),
      falling_past_axles_(rules.has_axles && rules.box().has_gravity()),
      site_filter_(rules) {
  for (std::size_t k = 0; k < 3; ++k) {
    surrounded_ |= !rules.box().periodic[k];
    const bool repeats = rules.box().periodic[k] && k < rules.box().dimensions;
    inverse_period_[k] = repeats ? 1 / rules.box().size[k] : 0;
  }
  if (rules.frame().sheared() || strained_) slid_.reserve(most_waiting);
}

[[gnu::always_inline]] inline bool Narrowphase::introduce(Candidate candidate,
                                                          Meeting& meeting) const {
  const HandleLayout layout = segments_.layout;
  const std::uint32_t first_id = segments_[layout.index(candidate.a)].motion.id;
  const std::uint32_t second_id = segments_[layout.index(candidate.b)].motion.id;
  const std::uint32_t swap =
      (candidate.a ^ candidate.b) & (0 - std::uint32_t{first_id > second_id});
  candidate = {candidate.a ^ swap, candidate.b ^ swap};
  meeting.index = {layout.index(candidate.a), layout.index(candidate.b)};
  const Segment& a = segments_[meeting.index[0]];
  const Segment& b = segments_[meeting.index[1]];
  meeting.motion = {&a.motion, &b.motion};
  meeting.from = std::max(a.from, b.from);
  meeting.until = std::min(a.end, b.end);
  const std::uint32_t mark = plan_.whole_mark;
  const bool whole =
      !plan_.by_pieces && ((candidate.a & mark) == mark || (candidate.b & mark) == mark);
  meeting.ends = whole ? none : pack_ends(layout.ball(candidate.a), layout.ball(candidate.b));
  // Of the domains that hold both, the lowest and the highest take half of the pairs each.
  const std::uint64_t both = a.holders & b.holders;
  const std::uint64_t rivals = (first_id + second_id) % 2 == 0 ? own_bit_ - 1 : 0 - 2 * own_bit_;
  // A stale handle may name a ball that the segment's body does not have.
  const auto has = [&](const Segment& segment, std::uint32_t handle) {
    if (plan_.covers.size() == 1 || whole) return true;
    const Cover& cover = plan_.covers[segment.motion.species];
    return cover.is_exact && layout.ball(handle) < cover.balls.size();
  };
  return meeting.from < meeting.until && first_id != second_id && (both & rivals) == 0 &&
         has(a, candidate.a) && has(b, candidate.b);
}

[[gnu::always_inline]] inline Vec3 Narrowphase::inverse_period_at(double time) const {
  if (!strained_) [[likely]]
    return inverse_period_;
  const Vec3 size = Vec3{1, 1, 1} + plan_.grid.strain_rate * time;
  return {inverse_period_.x / size.x, inverse_period_.y / size.y, inverse_period_.z / size.z};
}

[[gnu::always_inline]] inline std::array<std::int32_t, 3> Narrowphase::nearest_image(
    const Meeting& meeting) const {
  const Vec3 apart = meeting.motion[0]->at(meeting.from) - meeting.motion[1]->at(meeting.from);
  const Vec3 per_period = inverse_period_at(meeting.from);
  const auto along = [&](std::size_t k) {
    const double shifted = apart[k] * per_period[k] + elementary::rounding_shift;
    return static_cast<std::int32_t>(std::bit_cast<std::int64_t>(shifted));
  };
  return {along(0), along(1), along(2)};
}

[[gnu::always_inline]] inline WholeFlight Narrowphase::whole_flight(const Meeting& meeting,
                                                                    std::size_t side) const {
  const Segment& segment = segments_[meeting.index[side]];
  return {rules_.shape(segment.motion), *meeting.motion[side], segment.rotation,
          segment.extras.roll_axis};
}

[[gnu::always_inline]] inline void Narrowphase::offer(const Meeting& meeting, double time,
                                                      std::uint32_t ends) {
  if (time < meeting.from || time >= meeting.until) return;
  const auto [first, second] = meeting.index;
  const Segment& a = segments_[first];
  const Segment& b = segments_[second];
  Contact& contact = found.emplace_back();
  contact.key = {time,        std::max(a.depth_at(time), b.depth_at(time)),
                 a.motion.id, b.motion.id,
                 ends,        meeting.image};
  contact.segment = meeting.index;
  contact.version = {segments_.version(first) & ~1U, segments_.version(second) & ~1U};
}

// Field by field, since a wider copy would wait for the stores that have just made the meeting.
[[gnu::always_inline]] inline void Narrowphase::wait(const Meeting& meeting) {
  Meeting& kept = waiting_.emplace_back();
  kept.index = {meeting.index[0], meeting.index[1]};
  kept.image = {meeting.image[0], meeting.image[1], meeting.image[2]};
  kept.from = meeting.from;
  kept.until = meeting.until;
}

[[gnu::always_inline]] inline void Narrowphase::test_image(const Meeting& meeting) {
  if (strained_ && rules_.frame().image_recedes(meeting.image)) [[unlikely]]
    return test_receding_image(meeting);
  test_flights(meeting);
}

[[gnu::always_inline]] inline void Narrowphase::test_flights(const Meeting& meeting) {
  ++searches;
  const WholeFlight a = whole_flight(meeting, 0);
  const WholeFlight b = whole_flight(meeting, 1);
  const Vec3 shift = image_shift(rules_.box(), meeting.image);
  if (!a.shape.turns && !b.shape.turns) {
    SpherePair& pair = sphere_pairs_.emplace_back();
    pair.motion = {&a.motion, &b.motion};
    pair.shift = shift;
    pair.group = waiting_.size();
    return wait(meeting);
  }
  if (rules_.has_compound) return test_sites(meeting, a, b, shift);
  if (meeting.ends != none) {
    end_pairs_.emplace_back(a.shape, a.flight(), b.shape, b.flight(), meeting.ends, shift,
                            meeting.until, waiting_.size());
    return wait(meeting);
  }
  whole_pairs_.ensure_size(whole_count_ + 1, whole_count_);
  WholePair& pair = whole_pairs_[whole_count_++];
  pair.arms = {a.shape.arm_of(0), a.shape.arm_of(1), b.shape.arm_of(0), b.shape.arm_of(1)};
  pair.radii = {a.shape.radius_of(0), a.shape.radius_of(1), b.shape.radius_of(0),
                b.shape.radius_of(1)};
  pair.shift = shift;
  pair.from = meeting.from;
  pair.until = meeting.until;
  pair.group = waiting_.size();
  pair.motion = {&a.motion, &b.motion};
  pair.rotation = {&a.rotation, &b.rotation};
  wait(meeting);
}

[[gnu::noinline]] void Narrowphase::test_receding_image(Meeting meeting) {
  if (slid_.size() == most_waiting) flush();
  meeting.motion[1] =
      &slid_.emplace_back(rules_.frame().receded(*meeting.motion[1], meeting.image));
  test_flights(meeting);
}

[[gnu::flatten]] void Narrowphase::search(std::span<const Candidate> candidates) {
  const auto fetch = [&](Candidate soon) {
    segments_.fetch_flight(segments_.layout.index(soon.a));
    segments_.fetch_flight(segments_.layout.index(soon.b));
  };
  const std::size_t ahead = segments_.cold() ? 8 : 0;
  for (const Candidate soon : candidates.first(std::min(candidates.size(), ahead))) fetch(soon);
  for (std::size_t k = 0; k < candidates.size(); ++k) {
    if (ahead > 0) fetch(candidates[std::min(k + ahead, candidates.size() - 1)]);
    const Candidate candidate = candidates[k];
    Meeting meeting;
    if (!introduce(candidate, meeting)) continue;
    if (falling_past_axles_ && test_axle(meeting)) [[unlikely]]
      continue;
    if (plan_.roomy) [[likely]] {
      meeting.image = nearest_image(meeting);
      test_image(meeting);
    } else if (const Images images = images_in_reach(meeting); rules_.frame().sheared()) {
      test_layers(meeting, images);
    } else {
      test_images(meeting, images);
    }
    if (waiting_.size() >= most_waiting) flush();
  }
  flush();
}

Narrowphase::Images Narrowphase::images_in_reach(const Meeting& meeting) const {
  const auto [a, b] = meeting.motion;
  const double half = (meeting.until - meeting.from) / 2;
  const Vec3 apart = a->at(meeting.from + half) - b->at(meeting.from + half);
  const double contact = (rules_.shape(*a).reach + rules_.shape(*b).reach) * 1.001;
  const Vec3 per_period = inverse_period_at(meeting.from + half);
  Images images{each_times(apart, per_period),
                each_times((a->velocity - b->velocity) * half, per_period), per_period * contact};
  for (std::size_t k = 0; k < 3 && strained_; ++k) {
    images.near[k] += 2 * std::abs(plan_.grid.strain_rate[k]) * half *
                      (std::abs(images.centre[k]) + images.reach()[k]);
  }
  return images;
}

[[gnu::noinline]] void Narrowphase::test_layers(const Meeting& meeting, const Images& images) {
  const auto lowest = static_cast<int>(std::ceil(images.centre.y - images.reach().y));
  const auto highest = static_cast<int>(std::floor(images.centre.y + images.reach().y));
  for (int layer = lowest; layer <= highest; ++layer) {
    Meeting moved = meeting;
    if (layer != 0) {
      if (slid_.size() == most_waiting) flush();
      const Motion*& upper = moved.motion[layer > 0 ? 1 : 0];
      upper = &slid_.emplace_back(rules_.frame().slid(*upper, std::abs(layer)));
    }
    Images level = layer == 0 ? images : images_in_reach(moved);
    level.centre.y = layer;
    level.sweep.y = level.near.y = 0;
    test_images(moved, level);
  }
}

[[gnu::noinline]] void Narrowphase::test_images(Meeting meeting, const Images& images) {
  if (const Vec3 reach = images.reach(); std::max({reach.x, reach.y, reach.z}) < 0.5) {
    for (std::size_t k = 0; k < 3; ++k) {
      meeting.image[k] = static_cast<std::int32_t>(elementary::nearest_integer(images.centre[k]));
    }
    return test_image(meeting);
  }
  // A line that crosses many boxes is taken in pieces, so that the cost goes with its length and
  // not with the cube of that. An image that is tested twice does no harm.
  const Vec3 first = images.centre - images.sweep;
  const Vec3 line = images.sweep * 2;
  const double longest = std::max({std::abs(line.x), std::abs(line.y), std::abs(line.z)});
  const int pieces = 1 + static_cast<int>(longest / 2);
  for (int piece = 0; piece < pieces; ++piece) {
    std::array<int, 3> low{};
    std::array<int, 3> high{};
    for (std::size_t k = 0; k < 3; ++k) {
      const double from = first[k] + line[k] * piece / pieces;
      const double to = first[k] + line[k] * (piece + 1) / pieces;
      low[k] = static_cast<int>(std::ceil(std::min(from, to) - images.near[k]));
      high[k] = static_cast<int>(std::floor(std::max(from, to) + images.near[k]));
    }
    for (int x = low[0]; x <= high[0]; ++x) {
      for (int y = low[1]; y <= high[1]; ++y) {
        for (int z = low[2]; z <= high[2]; ++z) {
          meeting.image = {x, y, z};
          test_image(meeting);
        }
      }
    }
  }
}

[[gnu::noinline]] void Narrowphase::test_sites(const Meeting& meeting, const WholeFlight& a,
                                               const WholeFlight& b, Vec3 shift) {
  if (a.shape.rod && b.shape.rod) {
    rod_pairs_.emplace_back(a, b, shift, meeting.until, waiting_.size());
    return wait(meeting);
  }
  const std::span<const std::uint32_t> pairs =
      meeting.ends != none ? std::span(&meeting.ends, 1)
                           : site_filter_.meet(a, b, shift, meeting.from, meeting.until);
  if (pairs.empty()) return;
  if (!meet_as_pieces(a.shape, b.shape)) {
    for (const std::uint32_t ends : pairs) {
      end_pairs_.push_back(EndPair::of_sites(a.shape, a.flight(), b.shape, b.flight(), ends, shift,
                                             meeting.until, waiting_.size()));
    }
    return wait(meeting);
  }
  double horizon = meeting.until;
  for (const std::uint32_t ends : pairs) {
    const double time = piece_contact(a, b, ends, shift, horizon);
    if (time == never || time < meeting.from) continue;
    offer(meeting, time, ends);
    horizon = just_after(time);  // a tie is settled by the keys
  }
}

[[gnu::noinline]] bool Narrowphase::test_axle(Meeting meeting) {
  const std::array sides{whole_flight(meeting, 0), whole_flight(meeting, 1)};
  if (sides[0].shape.held == sides[1].shape.held) return false;
  const bool swapped = sides[0].shape.held;
  const WholeFlight& body = sides[swapped ? 1 : 0];
  const WholeFlight& held = sides[swapped ? 0 : 1];
  const Vec3 gravity = rules_.box().gravity;
  const double half = (meeting.until - meeting.from) / 2;
  const Motion tangent = rules_.frame().tangent(held.motion, meeting.from + half);
  meeting.motion[swapped ? 0 : 1] = &tangent;
  const Images images = images_in_reach(meeting);
  const Vec3 reach = images.reach() + inverse_period_ * (0.5 * norm(gravity) * half * half);
  if (meeting.ends == none) piece_filter_.take_body(body, {}, gravity, meeting.from, meeting.until);
  const auto test = [&] {
    ++searches;
    const Vec3 shift = image_shift(rules_.box(), meeting.image) * (swapped ? -1 : 1);
    const std::uint32_t one = swapped ? swapped_ends(meeting.ends) : meeting.ends;
    for (const std::uint32_t ends :
         meeting.ends != none ? std::span(&one, 1) : piece_filter_.meet(held, shift)) {
      offer(meeting, held_contact(body, held, ends, shift, gravity, meeting.until),
            swapped ? swapped_ends(ends) : ends);
    }
  };
  const auto lowest = [&](std::size_t k) {
    return static_cast<int>(std::ceil(images.centre[k] - reach[k]));
  };
  const auto holds = [&](std::size_t k) { return meeting.image[k] <= images.centre[k] + reach[k]; };
  auto& [x, y, z] = meeting.image;
  for (x = lowest(0); holds(0); ++x) {
    for (y = lowest(1); holds(1); ++y) {
      for (z = lowest(2); holds(2); ++z) test();
    }
  }
  return true;
}

void Narrowphase::choose_ends() {
  end_masks_.ensure_size(whole_count_ + 16);
  meet_ends({whole_pairs_.data(), whole_count_}, plan_.unit_length, plan_.unit_speed,
            end_masks_.data());
  for (std::size_t k = 0; k < whole_count_; ++k) {
    const WholePair& pair = whole_pairs_[k];
    const BodyShape& a = rules_.shape(*pair.motion[0]);
    const BodyShape& b = rules_.shape(*pair.motion[1]);
    std::uint32_t ends =
        end_masks_[k] & (a.turns ? 0b1111U : 0b0101U) & (b.turns ? 0b1111U : 0b0011U);
    for (; ends != 0; ends &= ends - 1) {
      end_pairs_.emplace_back(a, Flight{*pair.motion[0], *pair.rotation[0]}, b,
                              Flight{*pair.motion[1], *pair.rotation[1]}, std::countr_zero(ends),
                              pair.shift, pair.until, pair.group);
    }
  }
  whole_count_ = 0;
}

[[gnu::noinline, gnu::flatten]] void Narrowphase::flush() {
  if (whole_count_ > 0) choose_ends();
  const std::size_t room =
      std::max({sphere_pairs_.size(), end_pairs_.size(), rod_pairs_.size()}) + most_searches;
  if (times_.size() < room) times_.resize(2 * room);
  for (std::size_t k = 0; k < sphere_pairs_.size(); ++k) {
    const auto& [motion, shift, group] = sphere_pairs_[k];
    static constexpr Rotation unread{};
    times_[k] = sphere_contact(rules_.shape(*motion[0]), {*motion[0], unread},
                               rules_.shape(*motion[1]), {*motion[1], unread}, shift);
  }
  for (std::size_t k = 0; k < sphere_pairs_.size(); ++k)
    offer(waiting_[sphere_pairs_[k].group], times_[k], 0);
  if (!end_pairs_.empty()) end_contacts(end_pairs_, times_.data());
  for (std::size_t k = 0; k < end_pairs_.size(); ++k) {
    offer(waiting_[end_pairs_[k].group], times_[k], end_pairs_[k].ends);
  }
  if (!rod_pairs_.empty()) rod_contacts(rod_pairs_, times_.data());
  for (std::size_t k = 0; k < rod_pairs_.size(); ++k)
    offer(waiting_[rod_pairs_[k].group], times_[k], 0);
  sphere_pairs_.clear();
  end_pairs_.clear();
  rod_pairs_.clear();
  waiting_.clear();
  slid_.clear();
}

void Narrowphase::search_surroundings(std::uint32_t index, double since) {
  const Segment& segment = segments_[index];
  const BodyShape& shape = rules_.shape(segment.motion);
  const auto offer_alone = [&](double time, std::uint32_t partner, std::uint32_t end) {
    if (time < since || time >= segment.end) return;
    const std::uint32_t version = segments_.version(index) & ~1U;
    found.push_back({{time, segment.depth_at(time), segment.motion.id, partner, end, {}},
                     {index, index},
                     {version, version}});
  };
  const EpochFrame& frame = rules_.frame();
  unsigned near = shape.held
                      ? (1U << frame.faces().size()) - 1
                      : frame.faces_near(segment.motion, since, segment.end, shape.reach * 1.001);
  for (; near != 0; near &= near - 1) {
    const std::uint32_t k = std::countr_zero(near);
    const Touch touch =
        any_wall_contact(WholeFlight::of(shape, segment), frame.faces(shape)[k], segment.end);
    offer_alone(touch.time, wall_partner + k, touch.end);
  }
  if (rules_.physics().thermostat) offer_alone(segment.extras.next_kick, kick_partner, 0);
}

}  // namespace rotorgas
