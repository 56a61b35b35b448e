#include "ensemble/pack.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "arrays/text_lines.hpp"
#include "cost/run_size.hpp"
#include "ensemble/replica.hpp"
#include "observe/estimate.hpp"
#include "run/resume.hpp"
#include "storage/disk.hpp"
#include "storage/ensemble_paths.hpp"
#include "storage/frames.hpp"

namespace rotorgas {
namespace {

const std::string table_path = "sums/batches";
const std::string reals_path = "sums/reals";
const std::string counts_path = "sums/counts";
const std::string failed_path = "failed/replica";
const std::string reasons_path = "failed/reason";

/// The columns of the table of batches.
struct Entry {
  enum : std::size_t { first, end, row, rows, form, real, reals, count, counts, size };
};

std::string form_path(std::int64_t number) { return fmt::format("sums/forms/{}", number); }

template <class T>
std::vector<T> stretch_of(const storage::ArrayFile& file, const std::string& path,
                          std::int64_t first, std::int64_t count) {
  return std::get<std::vector<T>>(file.read_rows(path, first, count).values);
}

bool has_batches_of(const SweepPoint& point, const std::vector<std::int64_t>& table) {
  for (std::size_t k = 0; k + Entry::size <= table.size(); k += Entry::size) {
    const auto first = static_cast<std::size_t>(table[k + Entry::first]);
    const ReplicaRange batch = batch_of(point, first);
    if (batch.first != first || batch.end < static_cast<std::size_t>(table[k + Entry::end])) {
      return false;
    }
  }
  return true;
}

std::optional<Pack::Stray::Kind> stray_kind(const storage::ArrayFile& file,
                                            const SweepPoint& point) {
  using Kind = Pack::Stray::Kind;
  const Config wanted = common_config(point.config);
  if (const std::string text = file.text("parameters/config"); text != resolved_text(wanted)) {
    const Config stored = parse_stored_config(text);
    if (!is_same_run(stored, wanted) || stored.time > wanted.time) return Kind::other_config;
    if (stored.time < wanted.time) return Kind::shorter;
  }
  if (has_batches_of(point, file.values<std::int64_t>(table_path))) return std::nullopt;
  return Kind::other_config;
}

}  // namespace

Pack::Pack(const std::filesystem::path& folder, const SweepPoint& point, std::size_t replica)
    : point_(point),
      path_(storage::pack_path(folder, point.id, pack_of(point, replica).first)),
      files_(storage::pack_files(path_)) {
  // A part that another process takes away has gone into the pack, which comes last.
  bool is_stale = false;
  for (const std::filesystem::path& file : files_) {
    try {
      look_into(file);
    } catch (const storage::DamagedFile& error) {
      strays_.push_back({file, Stray::Kind::damaged, error.what()});
    } catch (const InputError&) {
      if (storage::is_present(file)) throw;
      is_stale = true;
    }
  }
  if (is_stale && files_.back() != path_ && storage::is_present(path_)) {
    look_into(files_.emplace_back(path_));
  }
}

void Pack::look_into(const std::filesystem::path& file) {
  auto opened = std::make_unique<storage::PackFile>(file);
  const storage::FileReader& stored = opened->file();
  if (const auto kind = stray_kind(stored, point_)) {
    if (kind == Stray::Kind::shorter) {
      shorter_.insert(opened->numbers().begin(), opened->numbers().end());
    }
    strays_.push_back({file, *kind, file.string() + " has another config than the ensemble"});
    return;
  }
  stored.verify_if_small();
  const auto table = stored.values<std::int64_t>(table_path);
  for (auto entry = table.begin(); table.end() - entry >= std::ptrdiff_t{Entry::size};
       entry += Entry::size) {
    const auto number = [&](std::size_t column) { return static_cast<std::size_t>(entry[column]); };
    const Outline outline{{number(Entry::first), number(Entry::end)}, number(Entry::rows)};
    if (number(Entry::row) + outline.finished > opened->numbers().size()) {
      storage::damaged(file, "its batches do not fit its replicas");
    }
    const auto known = find(outline.tried.first);
    // Of equals, the part is the later work, unless the pack has just been made from it.
    if (known && !outline.is_ahead_of(*known)) continue;
    outlines_[outline.tried.first] = outline;
    places_[outline.tried.first] = {file, {entry, entry + Entry::size}};
  }
  finished_.insert(opened->numbers().begin(), opened->numbers().end());
  if (file == path_) whole_ = std::move(opened);
}

std::optional<Pack::Outline> Pack::find(std::size_t first) const {
  const auto found = outlines_.find(first);
  return found == outlines_.end() ? std::nullopt : std::optional(found->second);
}

storage::PackFile& Pack::file_of(std::size_t first) const {
  const std::filesystem::path& file = places_.at(first).file;
  if (file == path_) return *whole_;
  if (!last_part_ || last_part_->file().name() != file) {
    last_part_ = std::make_unique<storage::PackFile>(file);
  }
  return *last_part_;
}

FlatBatch Pack::read(std::size_t first, bool with_rows) const {
  const std::vector<std::int64_t>& entry = places_.at(first).entry;
  const std::int64_t row = entry[Entry::row];
  const std::int64_t rows = entry[Entry::rows];
  FlatBatch flat{{.tried = outlines_.at(first).tried}};
  auto& [batch, sums] = flat;
  const std::scoped_lock lock(mutex_);
  const storage::PackFile& pack = file_of(first);
  const storage::FileReader& file = pack.file();
  if (static_cast<std::size_t>(rows) < batch.tried.size()) {
    const std::vector<std::string> reasons = split_lines(file.text(reasons_path));
    const auto failed = file.values<std::int64_t>(failed_path);
    for (std::size_t k = 0; k < std::min(failed.size(), reasons.size()); ++k) {
      const auto number = static_cast<std::size_t>(failed[k]);
      if (number >= first && number < batch.tried.end) batch.failed[number] = reasons[k];
    }
  }
  if (rows == 0) return flat;
  batch.numbers.assign(pack.numbers().begin() + row, pack.numbers().begin() + row + rows);
  batch.hashes.assign(pack.hashes().begin() + row, pack.hashes().begin() + row + rows);
  sums.form = file.text(form_path(entry[Entry::form]));
  sums.reals = stretch_of<double>(file, reals_path, entry[Entry::real], entry[Entry::reals]);
  sums.counts =
      stretch_of<std::int64_t>(file, counts_path, entry[Entry::count], entry[Entry::counts]);
  if (!with_rows) return flat;
  batch.rows = pack.frames(row, rows);
  batch.rows.arrays.merge(pack.rows(std::string(results_group), row, rows).arrays);
  if (!point_.config.initial.from_point.empty()) {
    batch.rows.arrays.merge(pack.rows(storage::pack_start_group, row, rows).arrays);
  }
  return flat;
}

bool Pack::has(std::size_t replica, bool or_shorter) const {
  return finished_.contains(replica) || (or_shorter && shorter_.contains(replica));
}

std::unique_ptr<storage::ArrayFile> Pack::open(std::size_t replica) const {
  const std::scoped_lock lock(mutex_);
  storage::PackFile& pack = file_of(batch_of(point_, replica).first);
  return pack.run(pack.row_of(replica).value(), resolved_text(replica_config(point_, replica)));
}

Config Pack::config_of(std::size_t replica) const {
  Config config = replica_config(point_, replica);
  if (!config.initial.from) return config;
  const std::scoped_lock lock(mutex_);
  const storage::PackFile& pack = file_of(batch_of(point_, replica).first);
  config.initial.bodies =
      storage::load_frame(pack.file(), split_lines(pack.file().text("parameters/species")),
                          config.initial.from_point.empty() ? 0 : pack.row_of(replica).value(),
                          storage::pack_start_group);
  if (config.initial.own_boxes) {
    config.initial.own_box =
        pack.file().read_rows(own_box_path(), pack.row_of(replica).value(), 1).as<double>();
  }
  std::erase_if(config.initial.bodies, [&](const Body& body) {
    return std::ranges::count(config.initial.placed, body.species) > 0;
  });
  return config;
}

PackWriter::PackWriter(const SweepPoint& point, const std::filesystem::path& pack)
    : point_(point), file_(storage::temporary_for(pack)) {}

void PackWriter::fill_up(const std::string& path, const std::string& description) {
  const std::size_t rows = numbers_.size() - (file_.contains(path) ? file_.shape(path)[0] : 0);
  if (rows > 0) file_.add(path, {std::vector<double>(2 * rows, NAN), {rows, 2}, description});
}

void PackWriter::add(const FlatBatch& flat) {
  const auto& [batch, sums] = flat;
  for (const auto& [number, reason] : batch.failed) {
    failed_.push_back(static_cast<std::int64_t>(number));
    reasons_.push_back(reason);
  }
  std::vector<std::size_t> entry{batch.tried.first, batch.tried.end, numbers_.size(),
                                 batch.numbers.size()};
  if (!batch.numbers.empty()) {
    const auto [form, is_new] = forms_.try_emplace(sums.form, forms_.size());
    if (is_new) {
      file_.add(form_path(static_cast<std::int64_t>(form->second)),
                {form->first, {}, "The type, shape and path of each array among a batch's sums"});
    }
    entry.push_back(form->second);
    const auto add_stretch = [&](const std::string& path, auto values, const char* description) {
      const std::size_t size = values.size();
      entry.insert(entry.end(), {file_.contains(path) ? file_.shape(path)[0] : 0, size});
      file_.add(path, {std::move(values), {size}, description});
    };
    add_stretch(reals_path, sums.reals, "The real numbers among the sums");
    add_stretch(counts_path, sums.counts, "The whole numbers among the sums");
  }
  entry.resize(Entry::size);
  table_.insert(table_.end(), entry.begin(), entry.end());

  for (const auto& [path, array] : batch.rows.arrays) {
    if (path.starts_with(results_group)) fill_up(*results_.insert(path).first, array.description);
    file_.add(path, array);
  }
  numbers_.insert(numbers_.end(), batch.numbers.begin(), batch.numbers.end());
  hashes_.insert(hashes_.end(), batch.hashes.begin(), batch.hashes.end());
}

void PackWriter::keep_additions_of(const std::filesystem::path& pack) {
  file_.keep_additions_of({pack, {"results", "sums", "bodies", "start"}});
}

void PackWriter::seal(const std::filesystem::path& file, bool durable) {
  const Config& config = point_.config;
  for (const std::string& path : results_) fill_up(path, {});
  if (config.initial.from && config.initial.from_point.empty()) file_.add(start_frame(config));
  NamedArrays facts = storage::scale_arrays(config.physics);
  facts.put(storage::pack_numbers_path, numbers_, {}, "The replica that each row is of");
  facts.put(storage::pack_hashes_path, hashes_, {},
            "The 64 bits of each replica's digest of its final bodies");
  facts.put(table_path, table_, {table_.size() / Entry::size, Entry::size},
            "For each batch: its first replica and the one after its last; its first row and their "
            "count; its form; and the start and the length of its reals, and of its counts");
  facts.put(failed_path, failed_, {}, "The replicas that failed");
  facts.put_value("parameters/time", whole_time(common_config(config)),
                  "The time at which each replica ends; only a guess if any stage compresses");
  facts.arrays.insert(
      {{reasons_path, {joined_lines(reasons_), {}, "Why each one failed, a line for each"}},
       {"parameters/config",
        {resolved_text(common_config(config)), {}, "The config of the point, without a stream"}},
       {"parameters/species", storage::species_list(config.physics)}});
  file_.add(facts);
  file_.seal({"pack", ROTORGAS_VERSION, config.physics.box.size}, file, durable);
}

}  // namespace rotorgas
