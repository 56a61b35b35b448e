#include "storage/run_writer.hpp"

#include <fmt/core.h>

#include "storage/disk.hpp"
#include "storage/frames.hpp"

namespace rotorgas::storage {
namespace {

const std::string frame_times_path = "bodies/time";
const std::string state_description = "State from which the program carries on the run";

}  // namespace

RunWriter::RunWriter(std::filesystem::path output, Physics physics, std::string config_text,
                     FileStore files)
    : output_(std::move(output)),
      physics_(std::move(physics)),
      config_text_(std::move(config_text)),
      files_(std::move(files)),
      file_(files_.create(temporary_for(output_))),
      found_output_(file_identity(output_)),
      found_parts_(has_checkpoint(output_)) {}

void RunWriter::carry_on(const ArrayFile& earlier, SegmentChain chain) {
  owns_parts_ = earlier.header().content == "state";
  segments_ = std::move(chain);
  // Better to learn of a lost segment, or of what cannot be kept, now than when the run has ended.
  if (segments_.extends_a_file() && is_present(output_)) require_copyable_additions(output_);
  if (!owns_parts_) return count_frames(earlier);
  segments_.walk(parts_folder(output_), [this](const auto& segment) {
    count_frames(*segment);
    return true;
  });
}

void RunWriter::count_frames(const ArrayFile& segment) {
  const std::size_t count = row_counts_of(segment)[frame_times_path];
  if (count == 0) return;
  frames_ += count;
  last_frame_time_ = segment.read_rows(frame_times_path, count - 1, 1).as<double>().at(0);
}

void RunWriter::add(const std::string& path, const Array& rows) {
  file_->add(path, rows);
  rows_[path] += rows.shape.at(0);
}

void RunWriter::add_rows(const NamedArrays& rows) {
  for (const auto& [path, array] : rows.arrays) add(path, array);
}

void RunWriter::add_frame(NamedArrays frame) {
  const double time = frame.at(frame_times_path).as<double>().at(0);
  if (std::exchange(last_frame_time_, time) == time) return;
  store_frame(physics_, static_cast<std::int64_t>(frames_++), std::move(frame),
              [this](const std::string& path, const Array& rows) { add(path, rows); });
}

void RunWriter::add_last_frame_of(const ArrayFile& finished, NamedArrays like) {
  if (finished.layout(frame_times_path).rows() == frames_) return;
  for (auto& [path, row] : like.arrays) row.values = finished.read_rows(path, frames_, 1).values;
  add_frame(std::move(like));
}

FileHeader RunWriter::header(const std::string& content) const {
  return {content, ROTORGAS_VERSION, physics_.box.size};
}

void RunWriter::add_parameters(FileWriter& file, const Progress& progress, bool finished) const {
  file.add("parameters/config", {config_text_, {}, "The config, with every default spelt out"});
  file.add("parameters/species", species_list(physics_));
  file.add("parameters/time",
           {std::vector{progress.time}, {}, "The time that the run has reached"});
  file.add("parameters/state_hash", {fmt::format("{:016x}", progress.state_hash),
                                     {},
                                     "A digest of all bodies at that time; equal for equal runs"});
  file.add("parameters/finished", {std::vector<std::int64_t>{finished ? 1 : 0},
                                   {},
                                   "1 if the run reached its run.time, else 0"});
}

void RunWriter::require_own_output() const {
  if (const auto now = file_identity(output_); now && now != found_output_) overtaken(output_);
}

void RunWriter::link_earlier_file() const {
  const auto link = temporary_for(output_);
  const auto segment = segment_file(parts_folder(output_), 0);
  std::error_code error;
  std::filesystem::create_hard_link(output_, link, error);
  if (error) copy_whole(output_, link);
  const bool same = SegmentChain::of(FileReader(link)).mark == segments_.mark;
  if (same) std::filesystem::rename(link, segment, error);
  const int code = error.value();
  std::filesystem::remove(link, error);  // renaming leaves it if both names are of one file
  if (!same) overtaken(output_);
  if (code != 0) cannot_write(segment, code);
}

void RunWriter::start_parts() {
  namespace fs = std::filesystem;
  const auto folder = parts_folder(output_);
  // Parts that came later are a second writer's, and do no harm.
  if (found_parts_) remove_parts(output_);
  make_folder(folder);
  std::error_code ignored;
  if (const auto old = fs::status(output_, ignored); fs::exists(old)) {
    // The parts are as private as the file that they will replace.
    for (const auto who : {fs::perms::group_all, fs::perms::others_all}) {
      if ((old.permissions() & who) != fs::perms::none) continue;
      fs::permissions(folder, who, fs::perm_options::remove, ignored);
    }
  }
  if (segments_.extends_a_file()) {
    link_earlier_file();
  } else {
    segments_.origin = mark_of_output(output_);
  }
  owns_parts_ = true;
}

void RunWriter::checkpoint(const NamedArrays& state, const Progress& progress) {
  require_own_output();
  if (!owns_parts_) start_parts();
  const auto folder = parts_folder(output_);
  if (!rows_.empty()) {
    store_row_counts(std::exchange(rows_, {}), *file_);
    segments_.append(*file_, header("segment"), folder);
    file_ = files_.create(temporary_for(output_));
  }
  const auto file = files_.create(temporary_for(state_file(folder)));
  file->add(state, checkpoint_group, state_description);
  file->add(progress.totals);
  add_parameters(*file, progress, false);
  segments_.store(*file);
  // A forced second writer may have put a new folder in the place of ours.
  if (!segments_.numbers.empty() && !is_present(segment_file(folder, segments_.numbers.front()))) {
    overtaken(output_);
  }
  file->seal(header("state"), state_file(folder));
}

bool RunWriter::last_checkpoint(const NamedArrays& state, const std::function<Progress()>& progress,
                                const std::function<bool()>& stop) {
  if (!segments_.numbers.empty()) {
    checkpoint(state, progress());
    const auto join = [&](const std::shared_ptr<const FileReader>& segment) {
      return join_segment(*segment, *file_, rows_, stop);
    };
    if (!segments_.walk(parts_folder(output_), join)) return false;
  }
  file_->add(state, checkpoint_group, state_description);
  store_row_counts(rows_, *file_);
  return true;
}

void RunWriter::finish(const Progress& progress,
                       const std::function<NamedArrays(const ArraySource&)>& results,
                       bool durable) {
  file_->add(progress.totals);
  file_->add(results(*file_));
  add_parameters(*file_, progress, true);
  add_h5md_topology(physics_, *file_);
  annotate_h5md(physics_.box, *file_);
  require_own_output();
  if (segments_.extends_a_file()) {
    keep_additions(is_present(output_) ? output_ : segment_file(parts_folder(output_), 0), *file_);
  }
  // Parts of another run go first: left by a kill, they would be resumed over this result.
  if (!owns_parts_) remove_parts(output_);
  file_->seal(header("run"), output_, durable || owns_parts_);
  if (owns_parts_) remove_parts(output_);
}

void overtaken(const std::filesystem::path& output) {
  throw OutputBusy("another process has written or removed " + output.string() + " meanwhile");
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
  annotate_h5md(physics.box, file);
  file.seal({"run", run.header().program_version, physics.box.size, run.header().format}, copy);
}

}  // namespace rotorgas::storage
