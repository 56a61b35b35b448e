#include "storage/pack_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "storage/disk.hpp"
#include "storage/frames.hpp"
#include "storage/run_parts.hpp"

namespace rotorgas::storage {
namespace {

constexpr std::size_t stretch_bytes = 512 << 10;
constexpr std::size_t all_stretches_bytes = 16 << 20;

/// One row of a pack, under the paths of a run.
class PackedRun final : public ArrayFile {
 public:
  /// `own` has the parameters that are not among the `rows`.
  PackedRun(const FileReader& pack, std::shared_ptr<const NamedArrays> rows, std::size_t row,
            NamedArrays own)
      : name_(pack.name()),
        header_(pack.header()),
        rows_(std::move(rows)),
        row_(row),
        own_(std::move(own)) {
    std::vector<std::int64_t> checksums;
    for (const std::string& path : paths("parameters/")) {
      checksums.push_back(value_checksum(path, bytes_of(array(path))));
    }
    std::ranges::sort(checksums);
    own_.put(checksums_path, std::move(checksums));
  }

  const std::filesystem::path& name() const override { return name_; }
  const FileHeader& header() const override { return header_; }
  std::vector<std::string> paths(const std::string& group) const override {
    std::vector<std::string> found;
    for (const NamedArrays* arrays : {rows_.get(), &own_}) {
      for (const auto& entry : arrays->arrays) {
        if (is_under(entry.first, group)) found.push_back(entry.first);
      }
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }
  std::string description(const std::string& path) const override {
    return array(path).description;
  }
  bool contains(const std::string& path) const override {
    return own_.arrays.contains(path) || rows_->arrays.contains(path);
  }
  Layout layout(const std::string& path) const override {
    Layout one = layout_of(array(path));
    if (is_frame_path(path)) one.shape.at(0) = 1;
    if (path.starts_with("results/")) one.shape.erase(one.shape.begin());
    return one;
  }
  void fetch(const std::string& path, std::size_t first,
             std::span<unsigned char> values) const override {
    const Layout one = layout(path);
    const bool is_own = is_frame_path(path) || path.starts_with("results/");
    const std::size_t before = is_own ? row_ * one.rows() : 0;
    std::ranges::copy(
        bytes_of(array(path)).subspan((before + first) * one.row_bytes(), values.size()),
        values.begin());
  }

 private:
  const Array& array(const std::string& path) const {
    if (!contains(path)) damaged(name_, "it lacks /" + path);
    return own_.arrays.contains(path) ? own_.at(path) : rows_->at(path);
  }

  std::filesystem::path name_;
  FileHeader header_;
  std::shared_ptr<const NamedArrays> rows_;
  std::size_t row_;
  NamedArrays own_;
};

}  // namespace

std::filesystem::path pack_part_path(const std::filesystem::path& pack, std::uint64_t digest) {
  return parts_folder(pack) / fmt::format("part-{:016x}.h5", digest);
}

std::vector<std::filesystem::path> pack_files(const std::filesystem::path& pack) {
  std::vector<std::filesystem::path> files;
  for (const std::string& name : names_in(parts_folder(pack))) {
    const auto digest = std::strtoull(name.substr(name.find('-') + 1).c_str(), nullptr, 16);
    auto part = pack_part_path(pack, digest);
    if (part.filename() == name) files.push_back(std::move(part));
  }
  if (is_present(pack)) files.push_back(pack);
  return files;
}

PackFile::PackFile(const std::filesystem::path& name) : file_(name) {
  if (file_.header().content != "pack") damaged(name, "it is no pack of replicas");
  numbers_ = file_.values<std::int64_t>(pack_numbers_path);
  hashes_ = file_.values<std::int64_t>(pack_hashes_path);
  if (hashes_.size() != numbers_.size()) damaged(name, "some replicas lack their hashes");
}

std::optional<std::size_t> PackFile::row_of(std::size_t replica) const {
  const auto found = std::ranges::lower_bound(numbers_, static_cast<std::int64_t>(replica));
  if (found == numbers_.end() || *found != static_cast<std::int64_t>(replica)) return std::nullopt;
  return found - numbers_.begin();
}

NamedArrays PackFile::rows(const std::string& group, std::size_t first, std::size_t count) const {
  NamedArrays arrays;
  for (const std::string& path : file_.paths(group)) {
    if (path.starts_with("bodies/") && !is_frame_path(path)) continue;
    std::string& description = descriptions_[path];
    if (description.empty()) description = file_.description(path);
    (arrays.arrays[path] = file_.read_rows(path, first, count)).description = description;
  }
  return arrays;
}

NamedArrays PackFile::frames(std::size_t first, std::size_t count) const {
  NamedArrays arrays = rows("bodies/", first, count);
  if (has_frame_boxes(file_)) arrays.arrays.merge(rows("box/", first, count).arrays);
  return arrays;
}

// HDF5 takes longer over a call than over a small gas's frame, so rows are read in stretches. Each
// thread is in a stretch of its own, and all move towards the higher rows.
std::pair<std::shared_ptr<const NamedArrays>, std::size_t> PackFile::stretch_of(std::size_t row) {
  if (row_bytes_ == 0) {
    for (const std::string& path : file_.paths("bodies/")) {
      row_bytes_ += file_.layout(path).row_bytes();
    }
  }
  const std::size_t size = stretch_bytes / std::max<std::size_t>(row_bytes_, 1) + 1;
  const std::size_t first = row / size * size;
  if (!held_.contains(first)) {
    if (!held_.empty() && held_.size() * size * row_bytes_ > all_stretches_bytes) {
      held_.erase(held_.begin());
    }
    const std::size_t count = std::min(size, numbers_.size() - first);
    NamedArrays stretch = frames(first, count);
    for (const std::string& path : file_.paths("bodies/")) {
      if (!is_frame_path(path)) stretch.arrays[path] = file_.read(path);
    }
    stretch.arrays.merge(rows("results/", first, count).arrays);
    for (const char* path : {"parameters/config", "parameters/species", "parameters/time"}) {
      stretch.arrays[path] = file_.read(path);
    }
    held_[first] = std::make_shared<const NamedArrays>(std::move(stretch));
  }
  return {held_.at(first), first};
}

std::unique_ptr<ArrayFile> PackFile::run(std::size_t row, const std::string& config_text) {
  const auto [stretch, first] = stretch_of(row);
  NamedArrays own;
  own.put_value<std::int64_t>("parameters/finished", 1);
  own.arrays["parameters/state_hash"] = {
      fmt::format("{:016x}", static_cast<std::uint64_t>(hashes_.at(row)))};
  // Replicas that are compressed may end at times of their own.
  if (stretch->arrays.contains("box/stage"))
    own.put_value("parameters/time", stretch->at("bodies/time").as<double>().at(row - first));
  if (!config_text.empty()) own.arrays["parameters/config"] = {config_text};
  return std::make_unique<PackedRun>(file_, stretch, row - first, std::move(own));
}

}  // namespace rotorgas::storage
