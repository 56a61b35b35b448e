#pragma once

// What `observe.transport` reports, from the arrays that it stored.

#include <map>
#include <string>

#include "observe/declaration.hpp"
#include "observe/stored_series.hpp"

namespace rotorgas {

inline constexpr ObserveKey transport_key = flag_key("transport");
inline constexpr const char* encounters_path = "transport/encounters";

/// What keeps the fluctuations of a gas from being those of a bulk fluid in equilibrium, as the end
/// of a sentence; empty if nothing does.
std::string transport_obstacle(const Physics& physics);

/// Per body and unit time.
Estimate encounter_rate(const StoredSeries& series, std::size_t species);
/// The relaxation time of each species whose rotation starts far from equilibrium.
std::map<std::size_t, Estimate> decay_times(const StoredSeries& series);

/// Z_rot, for the species that have a decay.
void estimate_decay_numbers(const StoredSeries& series, Estimates& estimates);
/// All that follows from the curves of fluctuations. It stands in for a decay that has a warning.
void estimate_transport(const StoredSeries& series, Estimates& estimates);
void plot_transport(PlotMaker& plots);

}  // namespace rotorgas
