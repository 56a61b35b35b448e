#pragma once

// Format 1, of releases 0.1 and 0.2, has no sums by blocks of time. It averaged its samples, and
// kept the sums of its curves in the checkpoint. Both are made into blocks as the file is opened.
// The two releases state the same format, so only what a file lacks shows that 0.1 wrote it.

#include "observe/blocks/blocks.hpp"
#include "observe/stored_series.hpp"
#include "storage/run_parts.hpp"

namespace rotorgas::migrate {

/// The blocks of a run, up to its last sample by the time `until`.
Blocks format_1_blocks(const Config& config, const ArraySource& stored, double until);
/// The temperature that sets its pace as it goes on.
double format_1_temperature(const StoredSeries& series);
/// Brings the `state` of its checkpoint up to date, and gives its blocks from the whole `run`.
Blocks upgrade_format_1(const Config& config, const ArraySource& run, NamedArrays& state);
/// The segments that the `state` file of an unfinished run lists.
storage::SegmentChain format_1_segments(const storage::ArrayFile& state);

// What the files of release 0.1 hold but do not say. These lists never change.

/// The patterns of the arrays that its observables stored.
std::vector<std::string> release_0_1_outputs();
/// Whether its checkpoints did not have this piece of an observable's state.
bool release_0_1_lacks(const std::string& name);
/// The warnings of the estimate at `path`, which it kept only at the end of the description.
std::vector<Warning> release_0_1_warnings(const std::string& description, const std::string& path);

}  // namespace rotorgas::migrate
