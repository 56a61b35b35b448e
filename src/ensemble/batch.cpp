#include "ensemble/batch.hpp"

#include <cmath>
#include <utility>

#include "arrays/rows.hpp"
#include "migrate/stored_files.hpp"
#include "model/stages.hpp"
#include "observe/measurement.hpp"
#include "run/runner.hpp"
#include "storage/frames.hpp"
#include "storage/held_arrays.hpp"
#include "storage/pack_file.hpp"

namespace rotorgas {
namespace {

class GivenGas final : public BodySource {
 public:
  explicit GivenGas(const std::vector<Body>& bodies) : bodies_(bodies) {}

  std::size_t body_count() const override { return bodies_.size(); }
  void visit(const Visitor& visitor) const override { visitor(bodies_); }

 private:
  const std::vector<Body>& bodies_;
};

/// What a batch needs of a run's file, apart from its blocks.
NamedArrays arrays_of(const storage::ArrayFile& run, bool with_bodies) {
  NamedArrays arrays;
  for (const std::string& path : run.paths({})) {
    if (path == "parameters/state_hash" || path.starts_with("checks/") ||
        (with_bodies && storage::is_frame_path(path)) || is_combined(path, run.shape(path))) {
      (arrays.arrays[path] = run.read(path)).description = run.description(path);
    }
  }
  return arrays;
}

void add_results(NamedArrays& rows, std::size_t row, const Estimates& estimates) {
  for (const auto& [path, estimate] : estimates) {
    Array& table = rows.arrays[std::string(results_group) + path];
    if (table.shape.empty()) {
      table.description = "For each replica, its own mean of " + path +
                          " and the standard error; NaN where it has none";
    }
    auto& values = std::get<std::vector<double>>(table.values);
    values.resize(2 * row, NAN);
    values.insert(values.end(), {estimate.mean, estimate.error});
    table.shape = {row + 1, 2};
  }
}

void add_sums(Batch& batch, const SweepPoint& point, std::size_t number, NamedArrays& run,
              Blocks blocks) {
  ReplicaSums own(point.config, run, std::move(blocks), batch_of(point, number).size() == 1);
  const auto hash =
      std::stoull(std::get<std::string>(run.at("parameters/state_hash").values), nullptr, 16);
  batch.sums.add(std::move(own));
  batch.numbers.push_back(static_cast<std::int64_t>(number));
  batch.hashes.push_back(static_cast<std::int64_t>(hash));
}

}  // namespace

void Batch::add_file(const SweepPoint& point, std::size_t number, const storage::ArrayFile& run) {
  NamedArrays arrays = arrays_of(run, false);
  Blocks blocks = migrate::read_blocks(point.config, HeldArrays(arrays, &run), run.header().format);
  add_sums(*this, point, number, arrays, std::move(blocks));
}

bool Batch::run_next(const SweepPoint& point, Config config, const std::filesystem::path& spare,
                     bool resumes, const RunOptions& options, const RunPolicy& policy) {
  config.snapshot_interval = 0;
  HeldRun held;
  const RunStatus status = resumes ? run_with_policy(config, spare, options, policy)
                                   : Runner(config, spare, nullptr, options, policy, &held).run();
  if (status == RunStatus::stopped) return false;
  const auto file = held.arrays.arrays.empty() ? policy.files.open(spare) : nullptr;
  NamedArrays run = file ? arrays_of(*file, true) : std::move(held.arrays);
  const HeldArrays stored(run, file.get());

  Runs own = runs_of_one(config, Blocks::read(stored), stored);
  own.wants_curves = false;
  const Estimates estimates = measure(config, own).estimates;
  add_sums(*this, point, tried.end, run, std::move(own.pooled));
  add_results(rows, numbers.size() - 1, estimates);
  std::erase_if(run.arrays, [](const auto& entry) { return !storage::is_frame_path(entry.first); });
  append_rows(rows, std::move(run));
  if (!config.initial.from_point.empty()) append_rows(rows, start_frame(config));
  ++tried.end;
  return true;
}

FlatBatch FlatBatch::of(Batch batch) {
  FlatArrays sums;
  if (!batch.numbers.empty()) sums = FlatArrays(std::exchange(batch.sums, {}).saved());
  return {std::move(batch), std::move(sums)};
}

Batch FlatBatch::unflattened() && {
  if (!batch.numbers.empty()) batch.sums = ReplicaSums(sums.arrays());
  return std::move(batch);
}

std::size_t FlatBatch::bytes() const {
  return storage::memory_of(batch.rows) + sums.form.size() +
         8 * (sums.reals.capacity() + sums.counts.capacity());
}

std::string own_box_path() { return storage::pack_start_group + "box/stage"; }

NamedArrays start_frame(const Config& config) {
  NamedArrays frame;
  put_group(frame, storage::pack_start_group,
            storage::capture_frame(config.physics, 0, GivenGas(config.initial.bodies)));
  if (const std::vector<double>& box = config.initial.own_box; !box.empty())
    frame.put(own_box_path(), box, {1, box.size()}, stage_start_description);
  return frame;
}

}  // namespace rotorgas
