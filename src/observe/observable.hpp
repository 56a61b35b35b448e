#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "observe/archive.hpp"
#include "observe/declaration.hpp"
#include "observe/estimate.hpp"
#include "observe/run_context.hpp"
#include "observe/stored_series.hpp"
#include "rotorgas/model/body.hpp"

namespace rotorgas {

/// A sample time, as the observables see it.
struct SampleTime {
  const BodySource& gas;
  std::function<void()> release_memory;  ///< to be called before taking memory for every body
  double time = 0;
  double interval = 0;     ///< since the sample before; 0 at the first
  std::int64_t index = 0;  ///< samples before this one
  bool on_grid = true;     ///< at a multiple of the sample interval, as all but the last are
  bool averaged = true;    ///< past equilibration
  bool last = false;       ///< a longer run would differ, so no row or state may depend on this
  std::vector<Body> copy;

  /// The bodies in order of id. The first call copies them, so default observables do without.
  std::span<const Body> bodies() {
    if (!copy.empty()) return copy;
    release_memory();
    copy = gas.bodies();
    return copy;
  }
};

/// One measurement. Nothing that it hands out may depend on the order or batching of its input.
class Observable {
 public:
  virtual ~Observable() = default;

  /// Takes in some impacts. Called from several threads at a time.
  virtual void accept(std::span<const Impact> /*impacts*/) {}
  /// Takes in some of the bodies at a sample time. Called from several threads at a time.
  virtual void look(std::span<const Body> /*bodies*/) {}
  /// Ends a sample, once look() has seen every body, and adds its rows.
  virtual void sample(SampleTime& when, NamedArrays& rows) = 0;
  /// Whether rows are piling up, which drain() can hand out before the next sample.
  virtual bool wants_drain() const { return false; }
  virtual void drain(NamedArrays& /*rows*/) {}
  /// Adds the arrays that are replaced rather than appended to.
  virtual void totals(NamedArrays& /*arrays*/) const {}
  /// Saves or restores whatever it carries from one sample to the next.
  virtual void serialize(Archive& /*archive*/) {}
};

/// The `make` of an observable that has something to measure in every gas.
template <class T>
std::unique_ptr<Observable> construct(const RunContext& context) {
  return std::make_unique<T>(context);
}

}  // namespace rotorgas
