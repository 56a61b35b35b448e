#pragma once

// Stored files of any format, as the present one has them. The format that a file states decides
// what is done, and the file itself is left as it is.

#include "observe/archive.hpp"
#include "observe/blocks/blocks.hpp"
#include "rotorgas/model/config.hpp"
#include "storage/run_parts.hpp"

namespace rotorgas::migrate {

/// What a state file lists, or the chain that starts with a whole run's file.
storage::SegmentChain segments_of(const storage::ArrayFile& file);
/// As storage::open_run().
std::unique_ptr<storage::ArrayFile> open_run(const std::filesystem::path& path,
                                             const storage::FileStore& files = {});

/// The blocks of a run, whose arrays have this `format`.
Blocks read_blocks(const Config& config, const ArraySource& stored, std::int64_t format);

/// What the engine and the observables carry on from.
struct Checkpoint {
  NamedArrays state;
  Blocks blocks;
  Archive::MayLack may_lack = nullptr;
};

/// That of a run's file, or of the state file among its parts.
Checkpoint read_checkpoint(const Config& config, const storage::ArrayFile& file);

/// Brings the `arrays` of one point of an ensemble.h5 up to date.
void upgrade_averages(NamedArrays& arrays, std::int64_t format);

}  // namespace rotorgas::migrate
