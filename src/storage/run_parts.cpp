#include "storage/run_parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "arrays/text_lines.hpp"
#include "model/stages.hpp"
#include "numerics/digest.hpp"
#include "storage/disk.hpp"

namespace rotorgas::storage {
namespace {

const std::string parts_group = "parts/";
const std::string numbers_path = parts_group + "numbers";
const std::string marks_path = parts_group + "marks";
const std::string origin_path = parts_group + "origin";
const std::string streams_path = checkpoint_group + "streams";
const std::string rows_path = checkpoint_group + "rows";

constexpr std::size_t most_open_segments = 24;
constexpr std::size_t largest_kept_array = 32 << 10;
constexpr std::size_t most_kept_bytes = 256 << 20;

std::unique_ptr<ArrayFile> open_whole_file(const std::filesystem::path& file,
                                           const FileStore& files) {
  std::unique_ptr<ArrayFile> opened = files.open(file);
  const std::string& content = opened->header().content;
  if (content == "ensemble") {
    throw InputError(file.string() + " holds the averages of an ensemble, not one run");
  }
  if (content == "pack") {
    throw InputError(file.string() +
                     " holds many replicas of an ensemble; `rotorgas copy FOLDER --replica K` "
                     "gives one as a run");
  }
  if (content != "run") {
    throw InputError(file.string() + " is only one part of an unfinished run; name its folder");
  }
  return opened;
}

std::unique_ptr<ArrayFile> open_file_or_parts(const std::filesystem::path& path,
                                              ChainReader read_chain, const FileStore& files) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) {
    if (is_present(state_file(path))) return std::make_unique<RunParts>(path, read_chain);
    throw InputError(path.string() + " is a folder, not the file of a run");
  }
  const auto folder = parts_folder(path);
  const bool has_file = is_present(path);
  if (has_checkpoint(path) &&
      (!has_file || read_chain(FileReader(state_file(folder))).extends_a_file())) {
    return std::make_unique<RunParts>(folder, read_chain);
  }
  if (!has_file && is_present(lock_file(path))) {
    throw InputError(path.string() + " has nothing to read yet: its run has made no checkpoint");
  }
  return open_whole_file(path, files);
}

std::int64_t mark_of_run(const ArrayFile& run) {
  Digest digest;
  digest.add(run.text("parameters/config")).add(run.text("parameters/state_hash"));
  return static_cast<std::int64_t>(digest.value());
}

bool is_part(const std::filesystem::path& file) {
  const std::string name = file.filename().string();
  const std::int64_t number = std::atoll(name.substr(name.find('-') + 1).c_str());
  return is_temporary(file) || name == state_file({}) || name == segment_file({}, number);
}

}  // namespace

std::filesystem::path parts_folder(const std::filesystem::path& output) {
  return with_suffix(output, ".parts");
}

std::filesystem::path state_file(const std::filesystem::path& folder) {
  return folder / "state.h5";
}

std::filesystem::path segment_file(const std::filesystem::path& folder, std::int64_t number) {
  return folder / fmt::format("segment-{:06}.h5", number);
}

bool has_checkpoint(const std::filesystem::path& output) {
  return is_present(state_file(parts_folder(output)));
}

void remove_parts(const std::filesystem::path& output) {
  const auto folder = parts_folder(output);
  if (!is_present(folder)) return;
  const auto aside = temporary_for(output);
  std::error_code error;
  std::filesystem::rename(folder, aside, error);
  if (error && is_present(folder)) cannot_write(folder, error.value());
  for (const auto& entry : std::filesystem::directory_iterator(aside, error)) {
    if (is_part(entry.path())) std::filesystem::remove(entry.path(), error);
  }
  // It stays if the user has put something in it.
  if (std::filesystem::is_symlink(aside, error) || !std::filesystem::remove(aside, error)) {
    std::filesystem::rename(aside, folder, error);
  }
}

std::int64_t mark_of_output(const std::filesystem::path& output) {
  try {
    return is_present(output) ? mark_of_run(FileReader(output)) : 0;
  } catch (const InputError&) {
    return unknown_mark;
  }
}

bool SegmentChain::may_replace(const std::filesystem::path& output) const {
  return origin == unknown_mark || !is_present(output) || mark_of_output(output) == origin;
}

void SegmentChain::append(FileWriter& segment, const FileHeader& header,
                          const std::filesystem::path& folder) {
  const auto own = static_cast<std::int64_t>(unique_number());
  segment.add(marks_path,
              {std::vector{mark, own}, {2}, "The mark of the segment before, and its own"});
  std::int64_t number = numbers.empty() ? 1 : numbers.back() + 1;
  while (!claim_name(segment_file(folder, number))) ++number;
  segment.seal(header, segment_file(folder, number));
  numbers.push_back(number);
  mark = own;
}

bool SegmentChain::walk(
    const std::filesystem::path& folder,
    const std::function<bool(const std::shared_ptr<const FileReader>&)>& visit) const {
  const std::string steps = "particles/trajectory/position/step";
  std::int64_t reached = 0;
  std::int64_t frames = 0;
  for (const std::int64_t number : numbers) {
    const auto segment = std::make_shared<const FileReader>(segment_file(folder, number));
    bool follows = true;
    if (segment->contains(marks_path)) {
      const auto marks = segment->values<std::int64_t>(marks_path);
      follows = std::exchange(reached, marks.at(1)) == marks.at(0);
    } else {
      reached = number == 0 ? mark_of_run(*segment) : 0;
    }
    if (const RowCounts rows = row_counts_of(*segment); rows.contains(steps)) {
      follows = follows && segment->value<std::int64_t>(steps) == frames;
      frames += static_cast<std::int64_t>(rows.at(steps));
    }
    if (!follows) damaged(segment->name(), "it does not start where the one before it ended");
    if (number == numbers.back() && mark != 0 && reached != mark) {
      damaged(segment->name(), "it does not end at the checkpoint");
    }
    if (!visit(segment)) return false;
  }
  return true;
}

void SegmentChain::store(FileWriter& state) const {
  state.add(numbers_path, {numbers, {numbers.size()}, "The segments that count, in order"});
  state.add(marks_path, {std::vector{mark}, {1}, "The mark of the last of them"});
  state.add(origin_path, {std::vector{origin}, {1}, "The mark of the file that the run replaces"});
}

SegmentChain SegmentChain::of(const ArrayFile& earlier) {
  if (earlier.header().content != "state") {
    const std::int64_t mark = mark_of_run(earlier);
    return {{0}, mark, mark};
  }
  return {earlier.values<std::int64_t>(numbers_path), earlier.value<std::int64_t>(marks_path),
          earlier.value<std::int64_t>(origin_path)};
}

void store_row_counts(const RowCounts& counts, FileWriter& file) {
  std::vector<std::string> paths;
  std::vector<std::int64_t> rows;
  for (const auto& [path, count] : counts) {
    paths.push_back(path);
    rows.push_back(static_cast<std::int64_t>(count));
  }
  file.add(streams_path, {joined_lines(paths), {}, "The datasets that grow, one on each line"});
  file.add(rows_path, {rows, {rows.size()}, "How many rows each of them had at the checkpoint"});
}

RowCounts row_counts_of(const ArrayFile& file) {
  const auto paths = split_lines(file.text(streams_path));
  const auto rows = file.values<std::int64_t>(rows_path);
  if (paths.size() != rows.size()) damaged(file.name(), "its list of datasets is inconsistent");
  RowCounts counts;
  for (std::size_t k = 0; k < paths.size(); ++k) counts[paths[k]] = rows[k];
  return counts;
}

void keep_additions(const std::filesystem::path& earlier, FileWriter& file) {
  // The top of an experiment's file is its last stage's, which may now be another one.
  file.keep_additions_of({.name = earlier,
                          .changing_groups = {"results", "warnings", "withheld", "checkpoint"},
                          .all_groups_change = file.contains(stage_group(0) + "series/time")});
}

bool join_segment(const FileReader& segment, FileWriter& file, RowCounts& counts,
                  const std::function<bool()>& stop) {
  for (const auto& [path, rows] : row_counts_of(segment)) {
    if (!file.add_from(segment, path, rows, stop)) return false;
    counts[path] += rows;
  }
  return true;
}

std::shared_ptr<const FileReader> RunParts::Segment::open() const {
  return kept_open ? kept_open : std::make_shared<FileReader>(file);
}

RunParts::RunParts(std::filesystem::path folder, ChainReader read_chain)
    : folder_(std::move(folder)), state_(state_file(folder_)), chain_(read_chain(state_)) {
  std::size_t kept_bytes = 0;
  chain_.walk(folder_, [&](const std::shared_ptr<const FileReader>& reader) {
    Segment segment{.file = reader->name()};
    segment.rows = row_counts_of(*reader);
    if (segments_.size() < most_open_segments) segment.kept_open = reader;
    for (const auto& [path, rows] : segment.rows) {
      const Layout stored = reader->layout(path);
      if (stored.shape.empty() || stored.rows() < rows) damaged(segment.file, "it lacks rows");
      const auto [stream, is_new] = streams_.try_emplace(path, stored);
      if (stream->second.row_bytes() != stored.row_bytes()) {
        damaged(segment.file, "it belongs to another run");
      }
      stream->second.shape[0] = is_new ? rows : stream->second.shape[0] + rows;
      const std::size_t bytes = rows * stored.row_bytes();
      if (!segment.kept_open && bytes <= largest_kept_array && kept_bytes < most_kept_bytes) {
        segment.kept_arrays.arrays[path] = reader->read_rows(path, 0, rows);
        kept_bytes += bytes;
      }
    }
    segments_.push_back(std::move(segment));
    return true;
  });
}

bool RunParts::contains(const std::string& path) const {
  return streams_.contains(path) || state_.contains(path);
}

Layout RunParts::layout(const std::string& path) const {
  return streams_.contains(path) ? streams_.at(path) : state_.layout(path);
}

std::vector<std::string> RunParts::paths(const std::string& group) const {
  std::vector<std::string> found = state_.paths(group);
  for (const auto& [path, layout] : streams_) {
    if (is_under(path, group)) found.push_back(path);
  }
  std::ranges::sort(found);
  return found;
}

std::string RunParts::description(const std::string& path) const {
  for (const Segment& segment : segments_) {
    if (segment.rows.contains(path)) return segment.open()->description(path);
  }
  return state_.description(path);
}

void RunParts::fetch(const std::string& path, std::size_t first,
                     std::span<unsigned char> values) const {
  if (!streams_.contains(path)) return state_.fetch(path, first, values);
  const std::size_t row_bytes = streams_.at(path).row_bytes();
  for (const Segment& segment : segments_) {
    if (values.empty()) return;
    const std::size_t rows = segment.rows.contains(path) ? segment.rows.at(path) : 0;
    if (first >= rows) {
      first -= rows;
      continue;
    }
    const auto part = values.first(std::min(values.size(), (rows - first) * row_bytes));
    if (segment.kept_arrays.arrays.contains(path)) {
      const ByteSpan kept = bytes_of(segment.kept_arrays.at(path));
      std::memcpy(part.data(), &kept[first * row_bytes], part.size());
    } else {
      segment.open()->fetch(path, first, part);
    }
    values = values.subspan(part.size());
    first = 0;
  }
}

void RunParts::copy_to(FileWriter& file) const {
  RowCounts counts;
  for (const Segment& segment : segments_) join_segment(*segment.open(), file, counts);
  store_row_counts(counts, file);
  if (chain_.extends_a_file()) keep_additions(segment_file(folder_, 0), file);
  for (const std::string& path : state_.paths({})) {
    if (path.starts_with(parts_group) || path == checksums_path || path == contents_path) continue;
    file.add_from(state_, path, state_.layout(path).rows());
  }
}

std::unique_ptr<ArrayFile> open_run(const std::filesystem::path& path, ChainReader read_chain,
                                    const FileStore& files) {
  const auto target = final_target(path);
  const bool had_parts = is_present(parts_folder(target));
  try {
    return open_file_or_parts(target, read_chain, files);
  } catch (const InputError&) {
    // The job may have ended just now, and taken its parts away.
    if (!had_parts) throw;
    return open_file_or_parts(target, read_chain, files);
  }
}

}  // namespace rotorgas::storage
