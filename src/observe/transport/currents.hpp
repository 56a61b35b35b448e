#pragma once

// The integrals of the stress and of the heat current, on a grid of times of their own:
//
//   stress: integral of sum m v v dt + sum over impacts of J (x_a - x_b)
//   heat:   integral of sum E v dt   + sum over impacts of dE_a (x_a - x_b)
//
// A sum over bodies changes only at events, so an event adds its change to the step that it falls
// in, once as it is and once times the rest of that step. Those totals are integers, which the
// order of the events cannot affect. The gas is never stopped to be looked at.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "observe/run_context.hpp"

namespace rotorgas {

/// For a periodic gas of elastic bodies that nothing drives. Energies are in units of kT, times in
/// steps, and velocities in units of speed().
class Currents {
 public:
  /// The places in a state: the two integrals since time 0, then each species' energy of rotation.
  /// The stress leaves out the trace that it starts with.
  enum Place : std::size_t { stress = 0, heat = 6, spin = 9 };
  /// Takes the state after so many steps.
  using Taker = std::function<void(std::int64_t steps, std::span<const double> state)>;

  explicit Currents(const RunContext& context);
  ~Currents();

  /// Takes in the bodies at time 0, from several threads at a time; begin() ends that.
  void look(std::span<const Body> bodies);
  void begin();
  /// Takes in impacts, from several threads at a time.
  void accept(std::span<const Impact> impacts);

  /// Hands on the state at each time of the grid up to `time`, before which all events are here.
  void settle(double time, const Taker& take);
  /// The start of the latest step that has events. At a pause it can be settled up to.
  double latest() const;
  std::size_t waiting_steps() const;
  void serialize(Archive& archive);

  bool begun() const { return temperature_ > 0; }
  double temperature() const { return temperature_; }
  /// About a quarter of a mean free time, and a power of two so that replicas share it.
  double step() const { return step_; }
  /// The root of kT over the mean mass.
  double speed() const;

 private:
  struct Waiting;
  /// What one count of a step's totals stands for.
  struct Units {
    double energy, stress, current, heat;
  };

  Units units() const;

  const RunContext& context_;
  std::unique_ptr<Waiting> waiting_;
  double temperature_ = 0;
  double step_ = 0;
  double lever_ = 1;  ///< by how much an impact's part of an integral may exceed a flight's
  std::int64_t settled_ = 0;
  std::vector<double> flowing_ = std::vector<double>(spin);  ///< the sums of m v v and E v
  std::vector<double> state_;
};

}  // namespace rotorgas
