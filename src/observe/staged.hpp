#pragma once

// The measuring of a run that has stages. Each is measured as a run of its own. Its estimates and
// curves go under its group, and those of the last are at the top as well.

#include <string_view>

#include "model/stages.hpp"
#include "observe/measurement.hpp"
#include "rotorgas/observe/stage_part.hpp"

namespace rotorgas {

/// It has a count of runs, the stage's length, its last packing fraction, and its StageStart.
extern const TableKind stage_table;
/// Adds that table to the `totals` of a stage.
void put_stage_table(const StageStart& start, double length, double packing, NamedArrays& totals);

/// Whether an estimate only carries a stage's start, time, equilibration or packing fraction.
bool is_stage_fact(std::string_view path);

/// measure(), for a config with stages. A `span` on the one clock leaves out the stages after it,
/// and names the part of any other that it covers.
Measurement measure_stages(const Config& config, const Runs& runs, const TimeSpan& span);

}  // namespace rotorgas
