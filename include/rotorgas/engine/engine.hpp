#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "rotorgas/model/body.hpp"
#include "rotorgas/model/named_arrays.hpp"
#include "rotorgas/model/physics.hpp"

namespace rotorgas {

/// Settings that change the speed and never the result. Each is automatic unless given.
struct Tuning {
  std::optional<double> window;     ///< the length of a window of time
  std::optional<int> tiles;         ///< about how many tiles space is cut into
  std::optional<double> cell;       ///< the width of a cell of the spatial hash
  std::optional<bool> end_proxies;  ///< whether a second filter follows each end of a rotor
};

/// Events since time 0.
struct EventCounts {
  std::int64_t impacts = 0;  ///< between two bodies
  std::int64_t wall_impacts = 0;
  std::int64_t kicks = 0;

  bool operator==(const EventCounts&) const = default;
};

/// Exact event-driven dynamics, in parallel on the calling thread's TBB arena. The trajectory is a
/// function of the physics and the starting state alone: threads, tuning, the times at which it is
/// paused or read, and saving and restoring never change a bit.
class Engine final : public BodySource {
 public:
  /// Starts at time 0. `bodies` come species by species, without overlaps; their `id` and
  /// `species` are set from that order. Throws InputError if they do not fit `physics`.
  Engine(const Physics& physics, std::span<const Body> bodies, const Tuning& tuning = {});
  /// Carries on from what save() stored, given the same physics.
  Engine(const Physics& physics, const NamedArrays& saved, const Tuning& tuning = {});
  Engine(Engine&&) noexcept;
  Engine& operator=(Engine&&) noexcept;
  ~Engine() override;

  /// Applies every event before `time`, and shows each to `observer`. `pause` is asked between
  /// windows; if it says yes, returns false at some earlier time(). Throws RunError if the gas
  /// jams or heats without bound.
  bool advance_to(double time, const ImpactObserver& observer = {},
                  const std::function<bool()>& pause = {});

  double time() const;
  EventCounts counts() const;
  std::size_t body_count() const override;
  void visit(const Visitor& visitor) const override;
  /// A digest of all bodies now: equal for equal runs.
  std::uint64_t state_hash() const;
  /// Adds the whole state to `saved`, under "engine/".
  void save(NamedArrays& saved) const;

  /// About the most memory that an engine for `physics` takes, in bytes.
  static std::size_t memory_estimate(const Physics& physics);

  /// The private state, for the project's own benchmarks.
  struct Core;
  Core& core() { return *core_; }

 private:
  std::unique_ptr<Core> core_;
};

}  // namespace rotorgas
