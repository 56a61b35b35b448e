#include "engine/search/fixed_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "collision/contact/fixed_contact.hpp"

namespace rotorgas {
namespace {

constexpr std::uint32_t any_end = SceneryGrid::any_end;
/// A candidate is compared with so many before it. One that is searched twice does no harm.
constexpr std::size_t remembered = 12;

Vec3 vector_of(const Quad& quad) { return {quad[0], quad[1], quad[2]}; }

std::array<float, 3> floats_of(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

}  // namespace

FixedSearch::FixedSearch(const EventRules& rules, const Plan& plan, const SceneryGrid& grid,
                         const SegmentPool& segments)
    : rules_(rules),
      plan_(plan),
      grid_(grid),
      segments_(segments),
      gravity_(rules.box().gravity),
      weight_(norm(gravity_)),
      bounded_(std::ranges::count(rules.box().periodic, false) > 0),
      simple_(plan.by_pieces && grid.all_spheres) {}

void FixedSearch::ask(std::uint32_t index, double since, const BallBatch& balls,
                      std::uint32_t first_ball) {
  const Segment& segment = segments_[index];
  const Cover& cover = plan_.covers[segment.motion.species];
  for (std::uint32_t k = 0; k < cover.balls.size(); ++k) {
    const std::size_t ball = first_ball + std::size_t{k} * BallBatch::stride;
    const auto word = std::bit_cast<std::uint32_t>(balls.place[ball][3]);
    const Vec3 velocity = vector_of(balls.motion[ball]) * plan_.unit_speed;
    const Path path{vector_of(balls.place[ball]) * plan_.unit_length - velocity * plan_.begin,
                    velocity, balls.place[ball][3] * plan_.unit_length,
                    std::bit_cast<float>(word << 20U >> 1U) * plan_.unit_speed};
    double from = since;
    double until = segment.end;
    if (bounded_ && !clip(path, from, until)) continue;
    add_chords(path, {index, segments_.version(index), cover.is_exact ? k : any_end, 0, {}}, from,
               until);
  }
}

bool FixedSearch::clip(const Path& path, double& from, double& until) const {
  const double length = until - from;
  const Vec3 start = world_place(path, from);
  const Vec3 travel = world_place(path, until) - start;
  const double beyond = std::max(path.radius + weight_ * length * length / 8 - grid_.margin, 0.0) +
                        0.001 * path.radius;
  double first = 0;
  double last = 1;
  for (std::size_t k = 0; k < rules_.box().dimensions; ++k) {
    if (grid_.repeats[k]) continue;
    const double low = grid_.low[k] - beyond - start[k];
    const double high = grid_.high[k] + beyond - start[k];
    if (std::max(travel[k], 0.0) < low || std::min(travel[k], 0.0) > high) return false;
    if (std::abs(travel[k]) < grid_.margin) continue;
    first = std::max(first, std::min(low / travel[k], high / travel[k]));
    last = std::min(last, std::max(low / travel[k], high / travel[k]));
  }
  if (last < 1) until = from + last * length;
  from += first * length;
  return first <= last;
}

void FixedSearch::add_chords(const Path& path, FixedCandidate candidate, double from,
                             double until) {
  const double whole = until - from;
  const double speed = norm(path.velocity + gravity_ * (from + whole / 2)) + weight_ * whole / 2;
  const double room = std::max(grid_.margin - path.radius, grid_.margin / 4);
  const auto count = static_cast<std::int64_t>(speed * whole / (2 * room)) + 1;
  const double length = whole / static_cast<double>(count);
  const double bulge = weight_ * length * length / 8;
  const double unit = grid_.per_unit;
  const double excess = std::max(path.radius + bulge + speed * length / 2 - grid_.margin, 0.0);
  const double rounding = SceneryGrid::rounding * (grid_.margin + excess + grid_.diagonal);
  const double stray =
      path.drift * plan_.filter.slack_time * (plan_.unit_length / plan_.unit_speed) + bulge +
      rounding;
  const double veer =
      (path.drift + weight_ * length / 2 + 4 * SceneryGrid::rounding * speed) * length;

  Vec3 start = world_place(path, from);
  for (std::int64_t k = 0; k < count; ++k) {
    const double begin = from + static_cast<double>(k) * length;
    const Vec3 travel = world_place(path, begin + length) - start;
    grid_.for_each_cell(start + travel * 0.5, excess, [&](const SceneryGrid::Cell& cell) {
      const std::size_t number = grid_.number_of(cell, candidate.image);
      const std::uint32_t first = grid_.first_pages[number];
      const std::uint32_t last = grid_.first_pages[number + 1];
      if (first == last) return;
      chords_.push_back(
          {floats_of((start - grid_.centre_of(cell)) * unit), floats_of(travel * unit),
           static_cast<float>((path.radius + bulge + rounding) * unit),
           static_cast<float>(std::min(veer * unit, 1e12)),
           static_cast<float>(std::min(stray * speed * length * unit * unit, 1e24)), first, last});
      sources_.push_back({candidate, begin, length});
    });
    start += travel;
  }
}

std::array<std::int32_t, 3> FixedSearch::image_of(const FixedCandidate& candidate) const {
  const auto& own = grid_.slots[candidate.slot].image;
  return {candidate.image[0] + own[0], candidate.image[1] + own[1], candidate.image[2] + own[2]};
}

bool FixedSearch::is_known(const Dated& dated) {
  const FixedCandidate& own = dated.candidate;
  const SceneryGrid::Ball& ball = grid_.balls[grid_.slots[own.slot].ball];
  for (Dated& earlier : dated_ | std::views::reverse | std::views::take(remembered)) {
    const FixedCandidate& other = earlier.candidate;
    if (other.segment != own.segment) break;
    const SceneryGrid::Ball& its = grid_.balls[grid_.slots[other.slot].ball];
    if (its.place != ball.place || its.end != ball.end || other.end != own.end ||
        image_of(other) != image_of(own)) {
      continue;
    }
    earlier.time = std::min(earlier.time, dated.time);
    return true;
  }
  return false;
}

std::span<const FixedSearch::Dated> FixedSearch::filter() {
  dated_.clear();
  if (chords_.empty()) return {};
  filter_chords(grid_, chords_, hits_);
  for (std::size_t k = 0; k < hits_.size; ++k) {
    const Source& source = sources_[hits_.chord[k]];
    const double share = std::min(std::bit_cast<float>(hits_.share[k]), 1.0F);
    Dated dated{source.candidate, source.from + (share - SceneryGrid::rounding) * source.length};
    dated.candidate.slot = hits_.slot[k];
    if (simple_ || !is_known(dated)) dated_.push_back(dated);
  }
  chords_.clear();
  sources_.clear();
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
    if (meets_by_ends(body.shape, gravity)) {
      end_pairs_.push_back(still_end_pair(body, first_end(ends), centre, ball.radius, segment.end,
                                          end_pairs_.size()));
      waiting_.push_back({candidate.segment, key});
      continue;
    }
    key.time =
        still_sphere_contact(body, first_end(ends), centre, ball.radius, gravity, segment.end);
    offer(candidate.segment, key, found);
  }
}

void FixedSearch::search(std::span<const FixedCandidate> candidates, std::vector<Contact>& found) {
  for (const FixedCandidate& candidate : candidates) search(candidate, found);
  if (end_pairs_.empty()) return;
  times_.resize(end_pairs_.size() + most_searches);
  end_contacts(end_pairs_, times_.data());
  for (std::size_t k = 0; k < waiting_.size(); ++k) {
    waiting_[k].key.time = times_[k];
    offer(waiting_[k].segment, waiting_[k].key, found);
  }
  end_pairs_.clear();
  waiting_.clear();
}

}  // namespace rotorgas
