#include "ensemble/point_folder.hpp"

#include <algorithm>

#include "ensemble/replica.hpp"
#include "numerics/digest.hpp"
#include "storage/disk.hpp"
#include "storage/ensemble_paths.hpp"
#include "storage/pack_file.hpp"
#include "storage/run_parts.hpp"

namespace rotorgas {
namespace {

namespace fs = std::filesystem;

void make_set(std::vector<std::size_t>& numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

bool has_all(const std::vector<std::size_t>& numbers, ReplicaRange range) {
  return std::ranges::lower_bound(numbers, range.end) -
             std::ranges::lower_bound(numbers, range.first) ==
         static_cast<std::ptrdiff_t>(range.size());
}

/// Removes what is in `folder` of the replicas that `chosen` names.
void remove_run_files(const fs::path& folder, const std::function<bool(std::size_t)>& chosen) {
  std::error_code ignored;
  for (const std::string& name : storage::names_in(folder)) {
    const std::size_t number = storage::number_in(name);
    const fs::path entry = folder / name;
    const fs::path file = folder / storage::replica_name(number);
    if (!entry.native().starts_with(file.native()) || !chosen(number)) continue;
    if (entry == storage::parts_folder(file)) storage::remove_parts(file);
    if (entry == file || entry == failure_note(file) || entry == storage::lock_file(file)) {
      fs::remove(entry, ignored);
    }
    if (storage::is_temporary(entry)) fs::remove_all(entry, ignored);
  }
}

}  // namespace

PointFolder::PointFolder(const fs::path& folder, const std::string& id)
    : path_(storage::point_path(folder, id)) {
  std::vector<std::size_t> checkpointed;
  std::vector<std::size_t> failed;
  for (std::string& name : storage::names_in(path_)) {
    const std::size_t number = storage::number_in(name);
    const bool is_pack = name.starts_with("pack-");
    const std::string own = is_pack ? storage::pack_name(number) : storage::replica_name(number);
    if (!name.starts_with(own)) continue;
    const std::string_view ending = std::string_view(name).substr(own.size());
    has_loose_ends_ |= ending == ".parts" || ending == ".lock" || ending.ends_with(".tmp");
    if (!ending.empty() && ending != ".parts" && ending != ".failed") continue;
    (is_pack ? packs_ : files_).push_back(number);
    if (!is_pack)
      (ending.empty() ? ended_ : ending == ".parts" ? checkpointed : failed).push_back(number);
    names_.push_back(std::move(name));
  }
  make_set(checkpointed);
  std::erase_if(ended_, [&](std::size_t k) { return std::ranges::binary_search(checkpointed, k); });
  ended_.insert(ended_.end(), failed.begin(), failed.end());
  for (auto* numbers : {&files_, &ended_, &packs_}) make_set(*numbers);
}

bool PointFolder::has_files(ReplicaRange replicas) const { return has_all(files_, replicas); }

bool PointFolder::has_ended_files(ReplicaRange replicas) const { return has_all(ended_, replicas); }

bool PointFolder::has_pack(std::size_t first) const {
  return std::ranges::binary_search(packs_, first);
}

std::uint64_t PointFolder::stamp() const {
  Digest digest;
  for (const std::string& name : names_) {
    digest.add(name).add(storage::file_stamp(path_ + '/' + name));
  }
  return digest.value();
}

void clear_parts(const fs::path& pack, const std::function<bool(std::size_t)>& stored) {
  remove_run_files(storage::parts_folder(pack), stored);
  std::error_code not_empty;
  fs::remove(storage::parts_folder(pack), not_empty);
}

void remove_runs(const fs::path& folder, const std::string& id) {
  const fs::path runs = storage::point_path(folder, id);
  const auto all = [](std::size_t) { return true; };
  std::error_code ignored;
  remove_run_files(runs, all);
  for (const std::string& name : storage::names_in(runs)) {
    const fs::path entry = runs / name;
    const fs::path pack = storage::pack_path(folder, id, storage::number_in(name));
    if (entry == storage::lock_file(pack) || storage::is_temporary(entry)) {
      fs::remove(entry, ignored);
    }
    if (entry != pack && entry != storage::parts_folder(pack)) continue;
    for (const fs::path& file : storage::pack_files(pack)) fs::remove(file, ignored);
    clear_parts(pack, all);
  }
  fs::remove(runs, ignored);
}

}  // namespace rotorgas
