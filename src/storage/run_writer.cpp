#include "storage/run_writer.hpp"

#include <fmt/core.h>

#include "model/stored_name.hpp"
#include "storage/disk.hpp"
#include "storage/frames.hpp"

namespace rotorgas::storage {
namespace {

void add_state(const NamedArrays& state, FileWriter& file) {
  for (const auto& [path, array] : state.arrays) {
    file.add(checkpoint_group + path, array, "State from which the program carries on the run");
  }
}

/// Gives `copy` the contents of `file` in one step.
void copy_whole(const std::filesystem::path& file, const std::filesystem::path& copy) {
  const auto temporary = temporary_for(copy);
  std::error_code error;
  std::filesystem::copy_file(file, temporary, std::filesystem::copy_options::overwrite_existing,
                             error);
  if (const int code = error.value(); code != 0) {
    std::filesystem::remove(temporary, error);
    cannot_write(copy, code);
  }
  replace_file(temporary, copy);
}

}  // namespace

RunWriter::RunWriter(std::filesystem::path output, Physics physics, std::string config_text,
                     Stencils* stencils)
    : output_(std::move(output)),
      physics_(std::move(physics)),
      config_text_(std::move(config_text)),
      stencils_(stencils),
      file_(std::make_unique<FileWriter>(temporary_for(output_), stencils)) {}

void RunWriter::carry_on(const ArrayFile& earlier) {
  owns_parts_ = earlier.header().content == "state";
  segments_ = owns_parts_ ? SegmentRange::of(earlier) : SegmentRange{0, 1};
  // Better to learn of a lost segment now than when the run has ended.
  for (std::int64_t number = segments_.first; owns_parts_ && number < segments_.end; ++number) {
    row_counts_of(FileReader(segment_file(parts_folder(output_), number)));
  }
}

void RunWriter::add(const std::string& path, const Array& rows) {
  file_->add(path, rows);
  rows_[path] += rows.shape.at(0);
}

void RunWriter::add_rows(const NamedArrays& rows) {
  for (const auto& [path, array] : rows.arrays) add(path, array);
}

void RunWriter::add_frame(std::int64_t step, NamedArrays frame) {
  store_frame(physics_, step, std::move(frame),
              [this](const std::string& path, const Array& rows) { add(path, rows); });
}

FileHeader RunWriter::header(const std::string& content) const {
  return {content, ROTORGAS_VERSION, physics_.box.size};
}

void RunWriter::add_parameters(FileWriter& file, const Moment& moment, bool finished) const {
  std::vector<std::string> names;
  names.reserve(physics_.species.size());
  for (const Species& species : physics_.species) names.push_back(stored_name(species.name));
  file.add("parameters/config", {config_text_, {}, "The config, with every default spelt out"});
  file.add("parameters/species",
           {joined_lines(names), {}, "The species as paths name them, one on each line, in order"});
  file.add("parameters/time", {std::vector{moment.time}, {}, "The time that the run has reached"});
  file.add("parameters/state_hash", {fmt::format("{:016x}", moment.state_hash),
                                     {},
                                     "A digest of all bodies at that time; equal for equal runs"});
  file.add("parameters/finished", {std::vector<std::int64_t>{finished ? 1 : 0},
                                   {},
                                   "1 if the run reached its run.time, else 0"});
}

void RunWriter::start_parts() {
  const auto folder = parts_folder(output_);
  remove_parts(output_);
  make_folder(folder);
  if (segments_.first == 0) {
    std::error_code no_links;
    std::filesystem::create_hard_link(output_, segment_file(folder, 0), no_links);
    if (no_links) copy_whole(output_, segment_file(folder, 0));
  }
  owns_parts_ = true;
}

void RunWriter::checkpoint(const NamedArrays& state, const Moment& moment) {
  if (!owns_parts_) start_parts();
  const auto folder = parts_folder(output_);
  if (!rows_.empty()) {
    store_row_counts(std::exchange(rows_, {}), *file_);
    file_->seal(header("segment"), segment_file(folder, segments_.end++));
    file_ = std::make_unique<FileWriter>(temporary_for(output_), stencils_);
  }
  FileWriter file(temporary_for(state_file(folder)), stencils_);
  add_state(state, file);
  file.add(moment.totals);
  add_parameters(file, moment, false);
  segments_.store(file);
  file.seal(header("state"), state_file(folder));
}

bool RunWriter::last_checkpoint(const NamedArrays& state, const std::function<Moment()>& moment,
                                const std::function<bool()>& stop) {
  if (segments_.first < segments_.end) {
    checkpoint(state, moment());
    for (std::int64_t number = segments_.first; number < segments_.end; ++number) {
      const FileReader segment(segment_file(parts_folder(output_), number));
      if (!join_segment(segment, *file_, rows_, stop)) return false;
    }
  }
  add_state(state, *file_);
  store_row_counts(rows_, *file_);
  return true;
}

void RunWriter::finish(const Moment& moment,
                       const std::function<NamedArrays(const ArraySource&)>& results) {
  file_->add(moment.totals);
  file_->add(results(*file_));
  add_parameters(*file_, moment, true);
  add_h5md_topology(physics_, *file_);
  annotate_h5md(physics_.box.periodic, *file_);
  // Parts of another run go first: left by a kill, they would be resumed over this result.
  if (!owns_parts_) remove_parts(output_);
  file_->seal(header("run"), output_, stencils_ == nullptr || owns_parts_);
  if (owns_parts_) remove_parts(output_);
}

NamedArrays load_checkpoint(const ArrayFile& file) {
  NamedArrays state;
  for (const std::string& path : file.paths(checkpoint_group)) {
    state.arrays[path.substr(checkpoint_group.size())] = file.read(path);
  }
  return state;
}

void write_copy(const ArrayFile& run, const Physics& physics, const std::filesystem::path& copy) {
  const auto* const parts = dynamic_cast<const RunParts*>(&run);
  if (parts == nullptr) return copy_whole(run.name(), copy);
  FileWriter file(temporary_for(copy));
  parts->copy_to(file);
  add_h5md_topology(physics, file);
  annotate_h5md(physics.box.periodic, file);
  file.seal({"run", run.header().program_version, physics.box.size}, copy);
}

}  // namespace rotorgas::storage
