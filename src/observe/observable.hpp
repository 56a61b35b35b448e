#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "observe/archive.hpp"
#include "observe/estimate.hpp"
#include "observe/setting.hpp"
#include "observe/stored_series.hpp"
#include "rotorgas/model/body.hpp"

namespace rotorgas {

/// A sample time, as the observables see it.
struct Moment {
  const BodySource& gas;
  std::function<void()> make_room;  ///< to be called before taking memory for every body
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
    make_room();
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
  virtual void sample(Moment& moment, NamedArrays& rows) = 0;
  /// Whether rows are piling up, which drain() can hand out before the next sample.
  virtual bool wants_drain() const { return false; }
  virtual void drain(NamedArrays& /*rows*/) {}
  /// Adds the arrays that are replaced rather than appended to.
  virtual void totals(NamedArrays& /*arrays*/) const {}
  /// Saves or restores whatever it carries from one sample to the next.
  virtual void keep(Archive& /*archive*/) {}
};

/// What each observable's file provides. Either function may be null.
struct ObservableKind {
  /// Gives null if the run does not measure it.
  std::unique_ptr<Observable> (*make)(const Setting&) = nullptr;
  /// Adds the averages of what it stored.
  void (*estimate)(const StoredSeries&, Estimates&) = nullptr;
};

/// The `make` of an observable that every run measures.
template <class T>
std::unique_ptr<Observable> always(const Setting& setting) {
  return std::make_unique<T>(setting);
}

/// The `make` of an observable that a key of [observe] turns on.
template <class T, bool ObserveConfig::*Key>
std::unique_ptr<Observable> on_request(const Setting& setting) {
  return setting.observe.*Key ? std::make_unique<T>(setting) : nullptr;
}

// The register: the file NAME.cpp defines observe_NAME().
// clang-format off
#define ROTORGAS_OBSERVABLES(X) \
  X(temperatures)               \
  X(energy_books)               \
  X(impact_counts)              \
  X(pressure)                   \
  X(wall_pressure)              \
  X(distributions)              \
  X(overlap)                    \
  X(relaxation)                 \
  X(cooling)                    \
  X(pair_distribution)          \
  X(profiles)                   \
  X(contact_density)            \
  X(correlations)               \
  X(impact_log)
// clang-format on

#define ROTORGAS_DECLARE(name) ObservableKind observe_##name();
ROTORGAS_OBSERVABLES(ROTORGAS_DECLARE)
#undef ROTORGAS_DECLARE

}  // namespace rotorgas
