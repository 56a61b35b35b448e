#include "storage/run_parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "storage/disk.hpp"

namespace rotorgas::storage {
namespace {

const std::string segments_path = "parts/segments";
const std::string streams_path = checkpoint_group + "streams";
const std::string rows_path = checkpoint_group + "rows";

constexpr std::size_t most_open_segments = 24;
constexpr std::size_t largest_kept_array = 32 << 10;
constexpr std::size_t most_kept_bytes = 256 << 20;

std::unique_ptr<ArrayFile> open_whole_file(const std::filesystem::path& file, Stencils* stencils) {
  std::unique_ptr<ArrayFile> opened;
  if (stencils != nullptr) {
    opened = stencils->open(file);
  } else {
    auto reader = std::make_unique<FileReader>(file);
    reader->verify_if_small();
    opened = std::move(reader);
  }
  const std::string& content = opened->header().content;
  if (content == "ensemble") {
    throw InputError(file.string() + " holds the averages of an ensemble, not one run");
  }
  if (content != "run") {
    throw InputError(file.string() + " is only one part of an unfinished run; name its folder");
  }
  return opened;
}

std::unique_ptr<ArrayFile> open_file_or_parts(const std::filesystem::path& path,
                                              Stencils* stencils) {
  std::error_code unknown;
  if (std::filesystem::is_directory(path, unknown)) {
    if (is_present(state_file(path))) return std::make_unique<RunParts>(path);
    throw InputError(path.string() + " is a folder, not the file of a run");
  }
  const auto folder = parts_folder(path);
  const bool has_file = is_present(path);
  if (is_present(state_file(folder)) &&
      (!has_file || SegmentRange::of(FileReader(state_file(folder))).first == 0)) {
    return std::make_unique<RunParts>(folder);
  }
  if (!has_file && is_present(lock_file(path))) {
    throw InputError(path.string() + " has nothing to read yet: its run has made no checkpoint");
  }
  return open_whole_file(path, stencils);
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

void remove_parts(const std::filesystem::path& output) {
  const auto folder = parts_folder(output);
  if (!is_present(folder)) return;
  std::error_code error;
  std::filesystem::remove(state_file(folder), error);  // first, as it vouches for the rest
  if (error) cannot_write(folder, error.value());
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with("segment-") || name.starts_with("state.h5")) {
      std::filesystem::remove(entry.path(), error);
    }
  }
  std::filesystem::remove(folder, error);  // stays if the user has put something in it
}

void SegmentRange::store(FileWriter& state) const {
  state.add(segments_path,
            {std::vector{first, end}, {2}, "The first segment, and one past the last"});
}

SegmentRange SegmentRange::of(const ArrayFile& state) {
  const auto range = state.values<std::int64_t>(segments_path);
  return {range.at(0), range.at(1)};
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

RunParts::RunParts(std::filesystem::path folder)
    : folder_(std::move(folder)), state_(state_file(folder_)) {
  const SegmentRange range = SegmentRange::of(state_);
  std::size_t kept_bytes = 0;
  for (std::int64_t number = range.first; number < range.end; ++number) {
    Segment segment{.file = segment_file(folder_, number)};
    const auto reader = segment.open();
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
  }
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
  for (const std::string& path : state_.paths({})) {
    if (path == segments_path || path == checksums_path) continue;
    file.add_from(state_, path, state_.layout(path).rows());
  }
}

std::unique_ptr<ArrayFile> open_run(const std::filesystem::path& path, Stencils* stencils) {
  const auto target = final_target(path);
  const bool had_parts = is_present(parts_folder(target));
  try {
    return open_file_or_parts(target, stencils);
  } catch (const InputError&) {
    // The job may have ended just now, and taken its parts away.
    if (!had_parts) throw;
    return open_file_or_parts(target, stencils);
  }
}

}  // namespace rotorgas::storage
