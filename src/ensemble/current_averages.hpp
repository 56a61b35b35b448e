#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "ensemble/cache.hpp"
#include "ensemble/stages.hpp"

namespace rotorgas {

/// The averages of one point's runs, as those were when this was made. They come from the cache if
/// it has them, which it does only of a whole stage.
class CurrentAverages {
 public:
  /// `plan` and `point` must outlive this.
  CurrentAverages(const std::filesystem::path& folder, const EnsemblePlan& plan,
                  const SweepPoint& point, const storage::FileStore& files);

  const PointRuns& runs() const { return *runs_; }
  /// A digest of all that they follow from.
  std::uint64_t key() const { return key_; }
  bool are_cached() const { return entry_.read_brief().has_value(); }
  /// Without `arrays`, those may be left out.
  PointResults get(bool arrays) const;
  /// The same, and puts them into the cache. The stages before that of so many `replicas` are known
  /// to call for it.
  PointResults update(bool arrays, std::size_t replicas = 0) const;

 private:
  std::optional<PointResults> cached(bool arrays) const;

  const EnsemblePlan& plan_;
  std::unique_ptr<PointRuns> runs_;
  std::uint64_t key_;
  CacheEntry entry_;
};

/// Those of all points of a plan, and what they say of ensemble.h5.
class FolderAverages {
 public:
  /// Both must outlive this.
  FolderAverages(const std::filesystem::path& folder, const EnsemblePlan& plan);

  /// A digest of the points' keys, and of ensemble.h5 as it is now.
  std::uint64_t key() const;
  /// Whether ensemble.h5 holds all these averages, whole.
  bool are_merged() const { return kept_points().has_value(); }
  /// If so, how many points it has beside them, whose runs are gone.
  std::optional<std::int64_t> kept_points() const;
  void note_merge(std::int64_t kept_points) const;

  const storage::FileStore files = storage::FileStore::for_replicas();
  std::vector<CurrentAverages> points;

 private:
  const std::filesystem::path& folder_;
  const EnsemblePlan& plan_;
};

}  // namespace rotorgas
