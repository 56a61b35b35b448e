#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "rotorgas/arrays/named_arrays.hpp"
#include "rotorgas/model/body.hpp"
#include "rotorgas/model/physics.hpp"
#include "rotorgas/model/tuning.hpp"

namespace rotorgas {

/// Events since time 0.
struct EventCounts {
  std::int64_t impacts = 0;  ///< between two bodies
  std::int64_t wall_impacts = 0;
  std::int64_t kicks = 0;

  bool operator==(const EventCounts&) const = default;
};

struct EngineCore;

/// Exact event-driven dynamics, in parallel on the calling thread's TBB arena. The trajectory is a
/// function of the physics and the starting state alone: threads, tuning, the times at which it is
/// paused or read, and saving and restoring never change a bit.
class Engine final : public BodySource {
 public:
  /// Starts at time 0. `bodies` come species by species, without overlaps; their `id`,
  /// `species` and `scale` are set from that order. Throws InputError if they do not fit `physics`.
  Engine(const Physics& physics, std::span<const Body> bodies, const Tuning& tuning = {});
  /// Carries on from what save() stored, given the same physics.
  Engine(const Physics& physics, const NamedArrays& saved, const Tuning& tuning = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine() override;

  /// Applies every event before `time`, and shows each to `observer`. `pause` is asked every
  /// few milliseconds of work; if it says yes, returns false at some earlier time(). Given a
  /// `pause`, it does so too if a box that resizes turns before its BoxState::next_turn. Throws
  /// RunError if the gas jams or heats without bound.
  bool advance_to(double time, const ImpactObserver& observer = {},
                  const std::function<bool()>& pause = {});

  /// Gives each body the velocity and angular velocity that it has in `bodies`, which are in order
  /// of id. Nothing else of theirs is read. Throws InputError, and changes nothing, unless all are
  /// there and finite. Not to be called from an observer.
  void set_velocities(std::span<const Body> bodies);

  double time() const;
  EventCounts counts() const;
  std::size_t body_count() const override;
  void visit(const Visitor& visitor) const override;
  std::optional<BoxState> box_state() const override;
  BoxEnergy box_energy() const override;
  /// A digest of all bodies now: equal for equal runs.
  std::uint64_t state_hash() const;
  /// Adds the whole state to `saved`, under "engine/".
  void save(NamedArrays& saved) const;

  /// Gives back the memory that only advancing needs, about two thirds of the engine's, until the
  /// next advance_to(). Not to be called from an observer.
  void release_memory();

 private:
  friend EngineCore& core_of(Engine& engine);

  std::unique_ptr<EngineCore> core_;
};

}  // namespace rotorgas
