#include "ensemble/earlier_averages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ensemble/cache.hpp"
#include "ensemble/replica.hpp"
#include "ensemble/stages.hpp"
#include "rotorgas/model/remedies.hpp"
#include "run/resume.hpp"
#include "storage/disk.hpp"
#include "storage/hdf5/additions.hpp"

namespace rotorgas {
namespace {

bool continues(const Config& later, const Config& earlier) {
  return later.time >= earlier.time && is_same_run(earlier, later);
}

std::string sole_record_text(const PointResults& point) {
  return fmt::format("is all that is left of {} runs of length {}{}", point.replicas,
                     point.config.time, at_point(point));
}

/// By its bytes, since some file systems date a change only to the second.
CacheEntry untouched_entry(const std::filesystem::path& folder) {
  return {folder, "untouched", storage::file_checksum(averages_file(folder))};
}

}  // namespace

void note_untouched(const std::filesystem::path& folder) { untouched_entry(folder).write({}); }

EarlierAverages::EarlierAverages(const std::filesystem::path& folder, const EnsemblePlan& plan)
    : folder_(folder), plan_(plan) {
  if (!storage::is_present(averages_file(folder))) return;
  try_reading([&] {
    stored_.emplace(averages_file(folder));
    is_untouched_ = untouched_entry(folder).read_brief().has_value();
    if (plan.replaces_averages) return;
    for (std::size_t index = 0; index < stored_->plan.points.size(); ++index) {
      if (stored_->outline(index).replicas > 0) indices_[stored_->plan.points[index].id] = index;
    }
    // This release has other estimators and other bits, so it cannot give those numbers again.
    if (const std::string& release = stored_->file.header().program_version;
        release != ROTORGAS_VERSION) {
      reason_to_set_aside_ = averages_file(folder).string() + " is of release " + release;
    }
  });
}

void EarlierAverages::try_reading(const std::function<void()>& read) {
  try {
    read();
  } catch (const storage::OutputBusy&) {
    throw;
  } catch (const InputError& error) {
    stored_.reset();
    indices_.clear();
    reason_to_set_aside_ = error.what();
  }
}

void EarlierAverages::verify() {
  if (!may_have_additions()) return;
  try_reading([&file = stored_->file] {
    file.verify_if_small();
    for (const std::string& path : file.paths({})) {
      if (file.shape(path).empty()) file.read(path);
    }
  });
}

bool EarlierAverages::is_without_runs(const std::string& id) const {
  return holds(id) && stored_->is_without_runs(indices_.at(id));
}

const Config& EarlierAverages::config_of(const std::string& id) const {
  return stored()->plan.points[indices_.at(id)].config;
}

bool EarlierAverages::is_extended(const SweepPoint& point) const {
  return holds(point.id) && point.config.time > config_of(point.id).time &&
         has_runs_of(stored()->outline(indices_.at(point.id)), point);
}

bool EarlierAverages::has_runs_of(const PointResults& stored, const SweepPoint& point,
                                  bool or_shorter) const {
  if (!continues(point.config, stored.config)) return false;
  const PointRuns runs(folder_, point, files_);
  const bool is_longer = point.config.time > stored.config.time;
  return std::ranges::all_of(averaged_numbers(stored), [&](std::size_t number) {
    return runs.has(number, or_shorter && is_longer);
  });
}

std::optional<SweepPoint> EarlierAverages::in_sweep(const SweepPoint& stored) const {
  SweepPoint point = stored;
  point.parameters.clear();
  for (const Parameter& swept : plan_.points[0].parameters) {
    const auto own = std::ranges::find(stored.parameters, swept.key, &Parameter::key);
    if (own == stored.parameters.end()) return std::nullopt;
    point.parameters.push_back(*own);
  }
  if (point.parameters.size() < stored.parameters.size()) return std::nullopt;
  return point;
}

std::vector<std::size_t> EarlierAverages::unswept() const {
  auto left = indices_;
  for (const SweepPoint& point : plan_.points) left.erase(point.id);
  std::vector<std::size_t> indices;
  indices.reserve(left.size());
  for (const auto& entry : left) indices.push_back(entry.second);
  std::ranges::sort(indices);
  return indices;
}

void EarlierAverages::require_places() const {
  if (!stored_) return;
  const auto refuse = [&](const PointResults& stored, const std::string& reason) {
    throw Advised<InputError>({fmt::format("{} {}, and {}; ", stored_->file.name().string(),
                                           sole_record_text(stored), reason),
                               Remedy::output, " names another folder, and ", Remedy::replace,
                               " replaces it"});
  };
  for (const std::size_t index : unswept()) {
    const SweepPoint& point = stored_->plan.points[index];
    if (!in_sweep(point) && !has_runs_of(stored_->outline(index), point)) {
      refuse(stored_->outline(index), "a sweep of other keys has no place for them");
    }
  }
  for (const SweepPoint& point : plan_.points) {
    if (!holds(point.id)) continue;
    const PointResults stored = stored_->outline(indices_.at(point.id));
    if (point.config.time > stored.config.time &&
        target_of(plan_, point.config).max_replicas <= averaged_numbers(stored).back() &&
        !has_runs_of(stored, point)) {
      refuse(stored, "fewer but longer runs would take their place");
    }
  }
  if (may_have_additions()) storage::require_copyable_additions(stored_->file.name());
}

std::optional<PointResults> EarlierAverages::instead_of(const SweepPoint& point,
                                                        const PointResults& fresh) {
  if (!holds(point.id)) return std::nullopt;
  const std::size_t index = indices_.at(point.id);
  const PointResults stored = stored_->outline(index);
  const bool continued = continues(fresh.config, stored.config);
  if ((continued && std::ranges::includes(averaged_numbers(fresh), averaged_numbers(stored))) ||
      has_runs_of(stored, point, fresh.replicas == planned_replicas(fresh))) {
    return std::nullopt;
  }
  // Whole averages that are better in some way would otherwise never be seen.
  const bool better = fresh.replicas == planned_replicas(fresh) &&
                      (fresh.config.time > stored.config.time || fresh.replicas > stored.replicas);
  if (better || !continued) {
    reason_to_set_aside_ = stored_->file.name().string() + ' ' + sole_record_text(stored);
    return std::nullopt;
  }
  PointResults kept = stored_->read(index);
  kept.parameters = point.parameters;
  return kept;
}

void EarlierAverages::for_each_unswept(
    const std::function<void(const SweepPoint&, const PointResults&)>& visit) {
  for (const std::size_t index : unswept()) {
    const SweepPoint& point = stored_->plan.points[index];
    const PointResults stored = stored_->outline(index);
    if (has_runs_of(stored, point)) continue;
    if (const auto placed = in_sweep(point)) {
      PointResults kept = stored_->read(index);
      kept.parameters = placed->parameters;
      visit(*placed, kept);
    } else {
      reason_to_set_aside_ = stored_->file.name().string() + ' ' + sole_record_text(stored);
    }
  }
}

}  // namespace rotorgas
