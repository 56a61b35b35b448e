#pragma once

// What `observe.transport` reports, from its sums.

#include <string>

#include "observe/declaration.hpp"

namespace rotorgas {

inline constexpr ObserveKey transport_key = flag_key("transport");
inline constexpr const char* encounters_path = "transport/encounters";

/// What a result that needs a fixed volume asks of a box that resizes; empty for any other box.
std::string fixed_volume_need(const Physics& physics);

/// What keeps the fluctuations of a gas from being those of a bulk fluid in equilibrium, as the end
/// of a sentence; empty if nothing does.
std::string transport_obstacle(const Physics& physics);

/// It comes after the fit to a decay, and replaces that where the fluctuations give a better time.
void fit_transport(Averages& averages);
void put_transport_curves(Averages& averages);
void plot_transport(PlotMaker& plots);

}  // namespace rotorgas
