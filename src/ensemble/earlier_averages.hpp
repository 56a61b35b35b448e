#pragma once

// A user may clear runs away, and ensemble.h5 is then the only record of their averages. So a merge
// gives up a stored point only for averages of at least the same runs, or while those runs are
// on disk and finished. Any other point goes on into the new file. If it has no place there, the
// plan is refused; or, where that could not be foreseen, the earlier file is set aside.

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "ensemble/stored_averages.hpp"
#include "storage/file_store.hpp"

namespace rotorgas {

/// A folder's ensemble.h5, as it bears on the averages that are to follow it.
class EarlierAverages {
 public:
  /// It holds nothing if the file is absent or cannot be read, or if `plan` replaces it. Throws
  /// OutputBusy if another program has it open. The arguments must outlive this.
  EarlierAverages(const std::filesystem::path& folder, const EnsemblePlan& plan);

  /// Whether it has the averages of any run of this point.
  bool holds(const std::string& id) const { return indices_.contains(id); }
  /// Throws InputError if the plan's averages would leave no place for something that it holds.
  void require_places() const;

  /// The stored averages of one of the plan's points, if they are to stay in the place of `fresh`.
  std::optional<PointResults> instead_of(const SweepPoint& point, const PointResults& fresh);
  /// Whether the folder's runs of a point are on their way from the stored length to a greater one.
  bool is_extended(const SweepPoint& point) const;
  /// That of the runs of a point that it holds.
  const Config& config_of(const std::string& id) const;
  /// Whether the last merge has already found that they stay.
  bool is_without_runs(const std::string& id) const;
  /// Shows `visit` the points that have left the sweep, and that stay.
  void for_each_unswept(const std::function<void(const SweepPoint&, const PointResults&)>& visit);

  /// Whether it may have anything that a user added. Looking for that takes longer than a merge.
  bool may_have_additions() const { return stored_ && !is_untouched_; }
  /// Checks all of a file that may have been changed. If it is damaged, this holds nothing from
  /// then on.
  void verify();
  /// Null unless the file can be read.
  const StoredAverages* stored() const { return stored_ ? &*stored_ : nullptr; }
  /// Why the file must be set aside, after all points have been asked for; else empty.
  const std::string& reason_to_set_aside() const { return reason_to_set_aside_; }

 private:
  /// Whether the folder has the runs of `stored`, as runs of `point`. With `or_shorter`, they may
  /// have yet to reach its length.
  bool has_runs_of(const PointResults& stored, const SweepPoint& point,
                   bool or_shorter = true) const;
  /// `stored` with its parameters in the order of the sweep; nothing if it has other keys.
  std::optional<SweepPoint> in_sweep(const SweepPoint& stored) const;
  std::vector<std::size_t> unswept() const;
  void try_reading(const std::function<void()>& read);

  const std::filesystem::path& folder_;
  const EnsemblePlan& plan_;
  const storage::FileStore files_ = storage::FileStore::for_replicas();
  std::optional<StoredAverages> stored_;
  std::map<std::string, std::size_t> indices_;  ///< of the points that it holds, by id
  std::string reason_to_set_aside_;
  bool is_untouched_ = false;
};

/// Records that ensemble.h5, as it is now, has only what a merge wrote.
void note_untouched(const std::filesystem::path& folder);

}  // namespace rotorgas
