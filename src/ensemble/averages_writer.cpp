#include "ensemble/averages_writer.hpp"

#include <fmt/core.h>

#include <chrono>
#include <limits>

#include "arrays/stored_name.hpp"
#include "arrays/text_lines.hpp"
#include "ensemble/earlier_averages.hpp"
#include "numerics/digest.hpp"
#include "observe/estimate.hpp"
#include "storage/disk.hpp"
#include "storage/file_writer.hpp"

namespace rotorgas {
namespace {

using Clock = std::chrono::steady_clock;
using Integers = std::vector<std::int64_t>;

void write_point(const PointResults& point, const std::string& group, storage::FileWriter& file) {
  NamedArrays facts;
  for (const Parameter& parameter : point.parameters) {
    Array value{parameter.toml, {}, "The value of a swept key"};
    if (const auto* number = std::get_if<double>(&parameter.value))
      value.values = std::vector{*number};
    if (const auto* text = std::get_if<std::string>(&parameter.value)) value.values = *text;
    facts.arrays["parameters/" + stored_name(parameter.key)] = value;
  }
  Integers failed;
  std::vector<std::string> reasons;
  for (const auto& [replica, reason] : point.failed) {
    failed.push_back(static_cast<std::int64_t>(replica));
    reasons.push_back(reason);
  }
  facts.put("missing", Integers(point.missing.begin(), point.missing.end()), {},
            "The replicas that were not finished");
  facts.put("failed", failed, {}, "The replicas that failed");
  facts.arrays.insert(
      {{"id", {point.id, {}, "The point's folder under runs/"}},
       {"config", {resolved_text(point.config), {}, "The config, with every default spelt out"}},
       {"failures", {joined_lines(reasons), {}, "Why each one failed, a line for each"}},
       {"state_hash", {point.state_hash, {}, "A digest of the final states of the replicas"}}});
  facts.put_value("replicas", static_cast<std::int64_t>(point.replicas), "How many were averaged");
  facts.put_value("impacts", point.impacts, "Impacts between bodies, in all replicas together");
  facts.put_value("wall_impacts", point.wall_impacts, "Impacts on walls, likewise");
  facts.put_value("energy_drift", point.energy_drift, "The greatest of any replica");
  facts.put_value("deepest_overlap", point.deepest_overlap,
                  "The greatest of any replica, in diameters");
  file.add(facts, group);
  file.add(result_arrays(point.estimates), group);
  file.add(point.arrays, group);
}

void mark_as_kept(const PointResults& point, const std::string& group, storage::FileWriter& file) {
  file.add(group + without_runs_path,
           {Integers{1}, {}, "These averages are of runs that the folder no longer has"});
  if (point.targets.empty()) return;
  std::vector<std::string> names;
  std::vector<double> errors;
  for (const TargetResult& result : point.targets) {
    names.push_back(result.path);
    errors.push_back(result.wanted);
  }
  NamedArrays target;
  target.put(target_errors_path, errors, {}, "The relative errors that those runs aimed at");
  target.arrays[target_names_path] = {joined_lines(names), {}, "Of which estimates"};
  file.add(target, group);
}

/// Each swept number and each estimate as one column over all points, ready to plot.
class PointTable {
 public:
  void add(const PointResults& point) {
    const std::size_t index = points_++;
    for (const Parameter& parameter : point.parameters) {
      if (const auto* number = std::get_if<double>(&parameter.value)) {
        column("parameters/" + stored_name(parameter.key), 1,
               "The swept value at each point")[index] = *number;
      }
    }
    for (const TargetResult& result : point.targets) {
      column("target_met/" + result.path, 1, "1 where the target is met, and else 0")[index] =
          result.met() ? 1 : 0;
    }
    for (const auto& [path, estimate] : point.estimates) {
      auto& pairs =
          column("results/" + path, 2,
                 "The mean and its standard error at each point; NaN where there is none");
      pairs[2 * index] = estimate.mean;
      pairs[2 * index + 1] = estimate.error;
      if (estimate.warnings.empty()) continue;
      column("warned/" + path, 1,
             "1 at each point whose /warnings name this result; else NaN")[index] = 1;
    }
  }

  const NamedArrays& columns() {
    for (auto& entry : columns_.arrays) reach_last_point(entry.second);
    return columns_;
  }

 private:
  std::vector<double>& column(const std::string& path, std::size_t width, const char* description) {
    const auto [place, is_new] = columns_.arrays.try_emplace(path);
    if (is_new) {
      place->second = {std::vector<double>{},
                       width == 1 ? storage::Extents{0} : storage::Extents{0, width}, description};
    }
    return reach_last_point(place->second);
  }

  std::vector<double>& reach_last_point(Array& array) const {
    auto& values = std::get<std::vector<double>>(array.values);
    array.shape[0] = points_;
    values.resize(points_ * (array.shape.size() == 1 ? 1 : array.shape[1]),
                  std::numeric_limits<double>::quiet_NaN());
    return values;
  }

  std::size_t points_ = 0;
  NamedArrays columns_;
};

/// What a user added to a point follows it to its new number, or waits under its id for its return.
storage::EarlierFile earlier_file(const StoredAverages& stored,
                                  const std::vector<SweepPoint>& points) {
  storage::EarlierFile earlier{stored.file.name(), {"points", "table"}};
  const auto group = [](std::size_t index) {
    return std::filesystem::path(group_of_point(index)).parent_path().string();
  };
  const auto waiting = [](const SweepPoint& point) { return storage::kept_group + '/' + point.id; };
  for (std::size_t index = 0; index < points.size(); ++index) {
    earlier.moves[waiting(points[index])] = group(index);
  }
  for (std::size_t index = 0; index < stored.plan.points.size(); ++index) {
    const std::string place = waiting(stored.plan.points[index]);
    earlier.moves[group(index)] = earlier.moves.contains(place) ? earlier.moves.at(place) : place;
  }
  return earlier;
}

/// ensemble.h5 while it is written, point by point, in one call or over several.
class AveragesFile {
 public:
  /// `key` is that of the averages which it is to hold.
  AveragesFile(const std::filesystem::path& folder, std::uint64_t key)
      : file(storage::temporary_for(averages_file(folder))),
        folder_(folder),
        unfinished_(cache_folder(folder) / "unfinished.h5"),
        key_(key) {
    const std::optional<NamedArrays> state = entry().read_brief();
    std::error_code absent;
    if (!state) std::filesystem::remove(unfinished_, absent);
    if (!state) return;
    file.resume(unfinished_, *state);
    resumed_at_ = state->value<std::int64_t>("points");
  }

  bool has_written_next() const { return written.size() < resumed_at_; }

  void add(PointResults point, SweepPoint planned, bool without_runs) {
    if (!has_written_next()) {
      if (!began_) began_ = Clock::now();
      const std::string group = group_of_point(written.size());
      write_point(point, group, file);
      if (without_runs) mark_as_kept(point, group, file);
      (written.size() + 1) % points_in_a_round == 0 ? file.reopen() : file.flush();
    }
    kept += without_runs ? 1 : 0;
    table.add(point);
    planned.config = point.config;
    written.push_back(std::move(planned));
    point.arrays = {};
    points.push_back(std::move(point));
  }

  /// So that a merge ends however often it is stopped, it writes for at least as long as it has
  /// taken, since `start`, to get there.
  bool may_stop(Clock::time_point start) const {
    return began_ && written.size() % points_in_a_round == 0 &&
           Clock::now() - *began_ >= *began_ - start;
  }

  void suspend() {
    storage::make_folder(cache_folder(folder_));
    NamedArrays state = file.suspend(unfinished_);
    state.put_value("points", static_cast<std::int64_t>(written.size()));
    entry().write(state);
  }

  storage::FileWriter file;
  PointTable table;
  std::vector<SweepPoint> written;
  std::vector<PointResults> points;  ///< the same, without their arrays
  std::size_t kept = 0;

 private:
  static constexpr std::size_t points_in_a_round = 32;

  CacheEntry entry() const {
    return {folder_, "unfinished",
            Digest().add(key_).add(storage::file_stamp(unfinished_)).value()};
  }

  const std::filesystem::path& folder_;
  std::filesystem::path unfinished_;
  std::uint64_t key_;
  std::size_t resumed_at_ = 0;
  std::optional<Clock::time_point> began_;
};

}  // namespace

void count_point(const EnsemblePlan& plan, const PointResults& point, EnsembleProgress& counts) {
  counts.runs += planned_replicas(point) + (next_length(plan, point) ? plan.replicas : 0);
  counts.finished += point.replicas;
  counts.failed += point.failed.size();
  for (std::string& line : unmet_targets(point)) counts.unmet_targets.push_back(std::move(line));
}

Merge write_averages(const std::filesystem::path& folder, const EnsemblePlan& plan,
                     const FolderAverages& current, const std::function<bool()>& stop) {
  const auto start = Clock::now();
  const auto output = averages_file(folder);
  EarlierAverages earlier(folder, plan);
  earlier.verify();
  if (earlier.may_have_additions()) storage::require_copyable_additions(output);
  AveragesFile made(folder,
                    Digest().add(current.key()).add(plan.replaces_averages ? 1 : 0).value());
  EnsembleProgress counts{.wrote_averages = true};
  for (const CurrentAverages& averages : current.points) {
    if (stop && made.may_stop(start) && stop()) {
      made.suspend();
      return {{.was_cut_short = true}};
    }
    const SweepPoint& point = averages.runs().point();
    PointResults fresh = averages.update(!made.has_written_next());
    count_point(plan, fresh, counts);
    std::optional<PointResults> stored = earlier.instead_of(point, fresh);
    const bool is_kept = stored.has_value();
    made.add(std::move(is_kept ? *stored : fresh), point, is_kept);
  }
  const bool is_whole = made.kept == 0 && counts.finished == counts.runs;
  earlier.for_each_unswept(
      [&](const SweepPoint& point, const PointResults& stored) { made.add(stored, point, true); });
  made.file.add(made.table.columns(), "table/");
  made.file.add(
      "parameters/plan",
      {plan_text({.replicas = plan.replicas, .points = made.written, .target = plan.target}),
       {},
       "The points, as JSON"});

  if (!earlier.reason_to_set_aside().empty()) {
    counts.warnings.push_back(earlier.reason_to_set_aside() + "; it is set aside as " +
                              storage::copy_aside(output).filename().string());
  }
  if (made.kept > 0) {
    counts.warnings.push_back(fmt::format(
        "{} keeps its earlier averages of {} of its {} points, since their runs are gone or "
        "not yet extended",
        output.string(), made.kept, made.written.size()));
  }
  if (earlier.may_have_additions()) {
    made.file.keep_additions_of(earlier_file(*earlier.stored(), made.written));
  }
  made.file.seal({"ensemble", ROTORGAS_VERSION}, output);
  if (!earlier.may_have_additions()) note_untouched(folder);
  if (is_whole) current.note_merge(static_cast<std::int64_t>(made.kept));
  return {std::move(counts), std::move(made.points)};
}

}  // namespace rotorgas
