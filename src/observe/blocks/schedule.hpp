#pragma once

// When blocks of time end, and when the gas is looked at. Neither depends on the run's length or on
// its output.
//
// Blocks are a power of two of ticks long, and merge in pairs whenever there are 56. The first is
// kept cut into halves, quarters and so on, which show a short transient. A named equilibration
// gets a few blocks of its own, and the count starts again at its end.
//
// Each block is cut into equal parts, with one look at a random time in each. So no look can keep
// step with a drive. A block gets as many as the events of the one before it will pay for.
// Where nothing vibrates, a large gas saves stops by taking a block's only look at its end.
//
// The clock of a gas that cools freely slows as Haff's law has it, so that each block holds about
// as many impacts. In a viscoelastic gas they grow, but only as the sixth root of the time.

#include <cstdint>
#include <vector>

#include "observe/archive.hpp"
#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// The weight of a look in an average; all 0 at a stop that is no look.
struct LookWeight {
  double time = 0;
  double clock = 0;  ///< the same by the gas's own clock, which weighs what has no scale
  double ticks = 0;  ///< about that, as a whole number, for counts

  std::uint64_t number = 0;  ///< of looks before this one
  std::uint64_t in_block = 1;

  bool looks() const { return ticks > 0; }
  /// `ticks`, for an observable that can afford only one look in `stride`, a power of two.
  double thinned(std::uint64_t stride) const;
  /// The same for `clock`, which may be negative at the end of a run and is then left out.
  double thinned_clock(std::uint64_t stride) const {
    return looks() && clock > 0 ? clock * (thinned(stride) / ticks) : 0;
  }
};

class BlockSchedule {
 public:
  BlockSchedule() = default;
  /// For a gas that starts at `temperature`, and is averaged from `equilibration` on. Profiles
  /// rest on the few bodies in each slab, so they need it to look `often`.
  BlockSchedule(const Physics& physics, double temperature, double equilibration,
                bool often = false);

  /// Takes over blocks between these `edges`. The one after them ends at `now`.
  void follow(std::vector<double> edges, double now);

  /// The shortest block: about half a mean free time.
  double tick() const { return tick_; }
  /// The edges of the closed blocks, in time and by the gas's own clock.
  const std::vector<double>& times() const { return times_; }
  const std::vector<double>& clocks() const { return clocks_; }

  double next_look() const;
  double next_edge() const;
  LookWeight take_look();
  /// Closes the open block, in which there were so many `events`. Gives, for each block, whether it
  /// joins the one before it; or nothing if none does.
  std::vector<bool> close_block(double events);
  /// The look at the end of the run, which makes up the time of the open block.
  LookWeight last_look(double end) const;
  /// The length of the open block up to `time`, by the gas's own clock.
  double open_clock(double time) const;
  /// Closes that block for good.
  void close_at(double end);
  /// Whether the last edge is one of the seven in each doubling at which a target is tested.
  bool is_stage() const;

  void serialize(Archive& archive);

 private:
  bool leads_in() const { return origin_ < equilibration_; }
  /// Of the count that began at `origin_`.
  double own_tick() const;
  double time_at(double ticks) const;
  double clock_since_origin(double time) const;
  void begin_count();

  double tick_ = 1;
  double knee_ = 0;  ///< Haff's t0; 0 for a clock that keeps time
  double equilibration_ = 0;
  double events_per_look_ = 0;
  bool shares_stops_ = false;  ///< a block's only look is at its end
  std::uint64_t key_ = 0;      ///< of the looks' random times

  std::vector<double> times_{0};
  std::vector<double> clocks_{0};
  double origin_ = 0;
  std::vector<double> counts_{0};  ///< the last edges, in ticks since `origin_`
  double length_ = 1;              ///< of the open block in ticks; 0 if it ends at `origin_`
  std::int64_t looks_ = 1;         ///< in it
  std::int64_t looked_ = 0;
  std::int64_t all_looks_ = 0;
};

}  // namespace rotorgas
