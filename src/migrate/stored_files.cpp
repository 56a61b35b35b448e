#include "migrate/stored_files.hpp"

#include <cmath>

#include "arrays/group_arrays.hpp"
#include "arrays/text_lines.hpp"
#include "migrate/format_1.hpp"
#include "model/stages.hpp"
#include "observe/estimate.hpp"
#include "observe/run_outputs.hpp"
#include "observe/tables.hpp"
#include "rotorgas/storage/stored_run.hpp"
#include "storage/run_writer.hpp"

namespace rotorgas::migrate {
namespace {

/// A run that release 0.1 began has no kurtosis, however often it was extended since.
Blocks with_raw_mark(Blocks blocks) {
  blocks.sampled.is_raw = blocks.sampled.until > 0 && !blocks.tables.contains(kurtosis_table.name);
  return blocks;
}

/// Every run has the outputs of release 0.1, so a checkpoint need not list them.
void complete_outputs(NamedArrays& state) {
  state.arrays.try_emplace(saved_patterns_path, Array{std::string()});
  const std::string listed = joined_lines(lines_at(state, saved_patterns_path));
  state.arrays[saved_patterns_path] = {listed + joined_lines(release_0_1_outputs())};
}

}  // namespace

storage::SegmentChain segments_of(const storage::ArrayFile& file) {
  const storage::FileHeader& header = file.header();
  return header.format == 1 && header.content == "state" ? format_1_segments(file)
                                                         : storage::SegmentChain::of(file);
}

std::unique_ptr<storage::ArrayFile> open_run(const std::filesystem::path& path,
                                             const storage::FileStore& files) {
  return storage::open_run(path, segments_of, files);
}

Blocks read_blocks(const Config& config, const ArraySource& stored, std::int64_t format) {
  return with_raw_mark(format == 1 ? format_1_blocks(config, stored, HUGE_VAL)
                                   : Blocks::read(stored));
}

Checkpoint read_checkpoint(const Config& config, const storage::ArrayFile& file) {
  NamedArrays state = storage::load_checkpoint(file);
  complete_outputs(state);
  if (!config.stages.empty()) {
    const StageStart stage = StageStart::from(state.at(saved_stage_path).as<double>());
    return {std::move(state), Blocks::read(GroupArrays(file, stage_group(stage.number)))};
  }
  if (file.header().format > 1) return {std::move(state), with_raw_mark(Blocks::read(file))};
  const bool in_parts = file.header().content == "state";
  const auto parts = in_parts ? open_run(file.name().parent_path()) : nullptr;
  Blocks blocks = upgrade_format_1(config, in_parts ? *parts : file, state);
  return {std::move(state), with_raw_mark(std::move(blocks)), release_0_1_lacks};
}

void upgrade_averages(NamedArrays& arrays, std::int64_t format) {
  if (format > 1) return;
  Estimates warned;
  for (const auto& [whole_path, array] : arrays.arrays) {
    if (!whole_path.starts_with(results_group)) continue;
    const std::string path = whole_path.substr(results_group.size());
    warned[path].warnings = release_0_1_warnings(array.description, path);
  }
  // Merging adds only the table of warnings, and only where there is none, as in release 0.1.
  arrays.arrays.merge(result_arrays(warned).arrays);
}

}  // namespace rotorgas::migrate

rotorgas::StoredRun::StoredRun(const std::filesystem::path& file)
    : file_(migrate::open_run(file)) {}
