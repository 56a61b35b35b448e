#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "observe/archive.hpp"
#include "observe/averages.hpp"
#include "observe/declaration.hpp"
#include "observe/run_context.hpp"
#include "rotorgas/model/body.hpp"

namespace rotorgas {

/// A time at which the run stops for the observables. It may be several of these things at once.
struct Stop {
  const BodySource& gas;  ///< with its fixed bodies
  const Physics& physics;
  std::function<void()> release_memory;  ///< to be called before taking memory for every body
  double time = 0;
  bool is_first = false;   ///< time 0, before any sample
  bool is_sample = false;  ///< rows of series are due
  bool ends_block = false;
  LookWeight weight;       ///< of a look that averages take in
  double block_clock = 0;  ///< the length of the block that ends, by the gas's own clock
  double interval = 0;     ///< since the sample before; 0 at the first
  std::int64_t index = 0;  ///< samples before this time
  bool last = false;       ///< a longer run would differ, so no row or state may depend on this
  std::vector<Body> copy;
  /// By TemperatureColumn, at a look, for the observables that come after `temperatures`.
  std::vector<double> temperatures;

  /// The bodies that are not held, in order of id. The first call copies them, so default
  /// observables do without.
  std::span<const Body> bodies();
};

/// One measurement. Nothing that it hands out may depend on the order or batching of its input.
class Observable {
 public:
  virtual ~Observable() = default;

  /// Takes in some impacts. Called from several threads at a time.
  virtual void accept(std::span<const Impact> /*impacts*/) {}
  /// The time of a stop that it needs for itself.
  virtual double next_stop() const { return HUGE_VAL; }
  /// Whether the next two are to be called at this stop.
  virtual bool attends(const Stop& when) const { return when.is_sample || when.weight.looks(); }
  /// Takes in some of the bodies, but no fixed one. Called from several threads at a time.
  virtual void look(std::span<const Body> /*bodies*/) {}
  /// Ends a stop, once look() has seen every body. At a sample it adds its rows.
  virtual void stop(Stop& when, NamedArrays& rows) = 0;
  /// Whether rows are piling up, which drain() can hand out before the next stop.
  virtual bool wants_drain() const { return false; }
  virtual void drain(NamedArrays& /*rows*/) {}
  /// Adds the arrays that are replaced rather than appended to.
  virtual void totals(NamedArrays& /*arrays*/) const {}
  /// Saves or restores whatever it carries from one stop to the next, but for its BlockSums.
  virtual void serialize(Archive& /*archive*/) {}
};

/// An observable that sums over events, and hands in its sums at samples and at the ends of blocks.
class EventObservable : public Observable {
 public:
  bool attends(const Stop& when) const override { return when.is_sample || when.ends_block; }
};

/// The `make` of an observable that has something to measure in every gas.
template <class T>
std::unique_ptr<Observable> construct(const RunContext& context) {
  return std::make_unique<T>(context);
}

}  // namespace rotorgas
