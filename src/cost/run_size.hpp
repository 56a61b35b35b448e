#pragma once

// How long a run will be, and the defaults that follow from what it costs.

#include "rotorgas/model/config.hpp"

namespace rotorgas {

/// The least length, in flight times, that gives most estimates a value.
inline constexpr double settling_flights = 150;

/// What the program and its libraries take of the memory, whatever they run.
inline constexpr double program_bytes = 25e6;

/// The temperature of the hottest bath, or else about that of the start.
double held_temperature(const Config& config);

/// The time between one body's events, as the gas starts or where its pressure takes it. This and
/// the next are those of the last stage, if there are any.
double flight_time(const Config& config);
/// `time`, or about how long the run will take to meet its target.
double expected_time(const Config& config);
/// The same with all stages, on their one clock.
double whole_time(const Config& config);

double default_snapshot_interval(const Config& config);
double default_sample_interval(const Config& config, bool in_ensemble);

/// About the most bytes that simulating a gas takes: the engine's state, a copy of it on its way to
/// a file, and the search for overlaps.
double simulation_bytes(const Physics& physics);

/// Of the impacts between bodies in a uniform gas at kT = 1, leaving out crowding.
struct ThinRates {
  double all = 0;
  double stirred = 0;  ///< on fixed bodies that turn
};

/// About how many events a run has under gravity or a drive.
double driven_events(const Config& config, ThinRates thin);

}  // namespace rotorgas
