#pragma once

// Which part of a run to average over, and which results have not settled in it.

#include "observe/averages.hpp"

namespace rotorgas {

/// Finds the span of a run that names none, and withholds the averages that do not settle. Gives
/// the verdict on results that are yet to be fitted, which is empty if the gas has settled.
Estimate find_span(Averages& averages);

/// Gives a result the `verdict` and its last value, unless the span has no bearing on it.
void withhold(const Averages& averages, Average& average, Estimate verdict);

/// Withholds a result that cannot settle in this gas, or any that `verdict` condemns.
void require_steady_gas(const Averages& averages, const Estimate& verdict, Average& average);

/// Warns of the averages that change within a span that the user has named.
void note_drifts(Averages& averages);

}  // namespace rotorgas
