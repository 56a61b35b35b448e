#include "observe/blocks/schedule.hpp"

#include <algorithm>
#include <cmath>

#include "model/fate.hpp"
#include "numerics/digest.hpp"
#include "numerics/elementary.hpp"
#include "theory/crowding.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {
namespace {

constexpr double most_blocks = 56;
constexpr double most_leading_blocks = 16;
constexpr double finest_cut = 16;  ///< of the first block

double kicked_share(const Physics& physics) {
  std::size_t kicked = 0;
  for (std::size_t s = 0; s < physics.species.size(); ++s) {
    if (physics.is_kicked(s)) kicked += physics.species[s].count;
  }
  return kicked < physics.moving_count()
             ? static_cast<double>(kicked) / static_cast<double>(physics.moving_count())
             : 1;
}

}  // namespace

double LookWeight::thinned(std::uint64_t stride) const {
  stride = std::min(stride, 2 * in_block);
  if (in_block == 0) return ticks;
  const bool chosen = number % stride == split_mix(number / stride + 1) % stride;
  return chosen ? ticks * static_cast<double>(stride) : 0;
}

BlockSchedule::BlockSchedule(const Physics& physics, double temperature, double equilibration,
                             bool often)
    : equilibration_(equilibration), key_(Digest().add(physics.seed).add(physics.stream).value()) {
  const Pace pace(settled_gas(physics, Lattice::none, temperature), temperature);
  const double kicks = physics.thermostat ? physics.thermostat->rate * kicked_share(physics) : 0;
  tick_ = elementary::power_of_two_below(0.7 / (pace.events() + kicks));
  if (physics.box.has_gravity()) {  // it may form a pile, however thin it starts
    const double fall = std::sqrt(physics.diameter() / norm(physics.box.gravity));
    tick_ = std::min(tick_, elementary::power_of_two_below(fall / 2));
  }
  if (fate_of(physics) == Fate::cools && pace.cooling * tick_ > 1e-6) {
    knee_ = elementary::power_of_two_below(3 / pace.cooling);
    tick_ = std::min(tick_, knee_ / 16);
  }
  // A look costs about as much as one event in ten bodies, and at least a few events. Each look at
  // a large gas tells much, so it can be sparing.
  const auto bodies = static_cast<double>(physics.body_count());
  const double for_each_body = std::clamp(bodies / 100, is_dissipative(physics) ? 2.0 : 3.0, 12.0);
  events_per_look_ = std::max((often ? 0.5 : for_each_body) * bodies, 48.0);
  shares_stops_ = physics.moving_count() >= 1000 && fate_of(physics) == Fate::steady &&
                  !has_vibrating_wall(physics);
}

void BlockSchedule::follow(std::vector<double> edges, double now) {
  times_ = clocks_ = std::move(edges);
  knee_ = 0;
  origin_ = now;
  length_ = now > times_.back() ? 0 : 1;
  looks_ = length_ == 0 ? 0 : 1;
}

double BlockSchedule::clock_since_origin(double time) const {
  if (knee_ == 0) return time - origin_;
  return knee_ * elementary::log((knee_ + time) / (knee_ + origin_));
}

// The ticks before a named equilibration are shortened so that a power of two of them fills it.
double BlockSchedule::own_tick() const {
  if (!leads_in()) return tick_;
  const double length = std::max(clock_since_origin(equilibration_), 1e-300);
  return length / std::max(1.0, 2 * elementary::power_of_two_below(length / tick_));
}

double BlockSchedule::time_at(double ticks) const {
  const double clock = ticks * own_tick();
  if (leads_in() && clock >= clock_since_origin(equilibration_)) return equilibration_;
  if (knee_ == 0) return origin_ + clock;
  return origin_ + (knee_ + origin_) * (elementary::exp(std::min(clock / knee_, 600.0)) - 1);
}

// Nothing shakes a gas that cools freely, and the middle of each part follows its fall best.
double BlockSchedule::next_look() const {
  if (looked_ == looks_) return HUGE_VAL;
  if (shares_stops_ && looks_ == 1) return next_edge();
  const std::uint64_t bits = split_mix(key_ + static_cast<std::uint64_t>(all_looks_));
  const double place = knee_ > 0 ? 0.5 : (static_cast<double>(bits >> 44U) + 0.5) * 0x1p-20;
  return time_at(counts_.back() +
                 length_ * (static_cast<double>(looked_) + place) / static_cast<double>(looks_));
}

double BlockSchedule::next_edge() const { return time_at(counts_.back() + length_); }

LookWeight BlockSchedule::take_look() {
  const double part = length_ / static_cast<double>(looks_);
  const double from = counts_.back() + part * static_cast<double>(looked_++);
  return {.time = time_at(from + part) - time_at(from),
          .clock = part * own_tick(),
          .ticks = part,
          .number = static_cast<std::uint64_t>(all_looks_++),
          .in_block = static_cast<std::uint64_t>(looks_)};
}

LookWeight BlockSchedule::last_look(double end) const {
  if (end <= times_.back()) return {};
  const double covered =
      counts_.back() + (looks_ > 0 ? length_ * static_cast<double>(looked_) / looks_ : 0);
  return {.time = end - time_at(covered),
          .clock = clock_since_origin(end) - covered * own_tick(),
          .ticks = 1,
          .in_block = 0};
}

double BlockSchedule::open_clock(double time) const {
  return std::max(clock_since_origin(time) - clock_since_origin(times_.back()), 0.0);
}

void BlockSchedule::close_at(double end) {
  if (end <= times_.back()) return;
  clocks_.push_back(clocks_.back() + open_clock(end));
  times_.push_back(end);
}

void BlockSchedule::begin_count() {
  origin_ = times_.back();
  counts_ = {0};
  length_ = 1;
  looks_ = 1;
}

std::vector<bool> BlockSchedule::close_block(double events) {
  looked_ = 0;
  if (length_ == 0) {
    close_at(origin_);
    begin_count();
    return {};
  }
  times_.push_back(next_edge());
  clocks_.push_back(clocks_.back() + length_ * own_tick());
  counts_.push_back(counts_.back() + length_);

  std::vector<bool> joins;
  if (counts_.back() == length_ * (leads_in() ? most_leading_blocks : most_blocks)) {
    length_ *= 2;
    events *= 2;
    joins.resize(times_.size() - 1);
    const std::size_t earlier = times_.size() - counts_.size();
    for (std::size_t k = counts_.size() - 1; k-- > 1;) {
      const double count = counts_[k];
      const bool cuts_first = origin_ == 0 && count < length_ && finest_cut * count >= length_ &&
                              count == elementary::power_of_two_below(count);
      if (cuts_first || std::fmod(count, length_) == 0) continue;
      joins[earlier + k] = true;
      counts_.erase(counts_.begin() + static_cast<std::ptrdiff_t>(k));
      for (auto* edges : {&times_, &clocks_}) {
        edges->erase(edges->begin() + static_cast<std::ptrdiff_t>(earlier + k));
      }
    }
  }
  looks_ = static_cast<std::int64_t>(
      elementary::power_of_two_below(std::clamp(events / events_per_look_, 1.0, length_)));
  if (leads_in() && times_.back() >= equilibration_) begin_count();
  return joins;
}

bool BlockSchedule::is_stage() const {
  const double blocks = counts_.back() / length_;
  return !leads_in() && blocks >= 16 && std::fmod(blocks, 4) == 0;
}

void BlockSchedule::serialize(Archive& archive) {
  archive.values("schedule", tick_, knee_, origin_, length_);
  archive.values("schedule_looks", looks_, looked_, all_looks_);
  // Each edge's time and clock, and then the counts.
  std::vector<double> edges{static_cast<double>(times_.size())};
  for (const auto* part : {&times_, &clocks_, &counts_}) {
    edges.insert(edges.end(), part->begin(), part->end());
  }
  archive.rows("schedule_edges", edges, 1);
  if (!archive.restores()) return;

  const double size = edges.empty() ? 0 : edges[0];
  if (!(size >= 1 && 2 * size + 2 <= static_cast<double>(edges.size()) && tick_ > 0)) {
    throw InputError("the stored schedule of the averages is damaged");
  }
  const auto count = static_cast<std::ptrdiff_t>(size);
  times_.assign(edges.begin() + 1, edges.begin() + 1 + count);
  clocks_.assign(edges.begin() + 1 + count, edges.begin() + 1 + 2 * count);
  counts_.assign(edges.begin() + 1 + 2 * count, edges.end());
}

}  // namespace rotorgas
