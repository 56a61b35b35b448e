// Format 1 kept the sums of each curve in up to 32 blocks of a power of two of samples, counted
// from the end of equilibration. It stored them by columns, as NAME_sums beside NAME_samples.

#include <algorithm>
#include <cmath>

#include "migrate/format_1.hpp"
#include "model/drives/drive.hpp"
#include "model/freedom.hpp"
#include "observe/blocks/sample_groups.hpp"
#include "observe/blocks/schedule.hpp"
#include "observe/statistics/multiple_tau.hpp"
#include "observe/tables.hpp"
#include "observe/transport/helfand.hpp"

namespace rotorgas::migrate {
namespace {

constexpr std::size_t old_blocks = 32;

std::size_t old_block_length(std::size_t samples) {
  std::size_t length = 1;
  while (length * old_blocks < samples) length *= 2;
  return length;
}

/// Turns the sums of one checkpoint into tables of `blocks`.
class OldCurves {
 public:
  OldCurves(const StoredSeries& series, Blocks& blocks)
      : series_(series),
        physics_(series.physics()),
        blocks_(blocks),
        start_(series.config().equilibration.value_or(0)),
        interval_(series.config().sample_interval) {}

  void add_all() {
    add_pair_distribution();
    add_structure_factor();
    add_profiles();
    add_correlations();
    add_transport();
    add_counts(components_table, "velocity_components", 1);
    add_counts(flights_table, "free_flights", 0);
  }

 private:
  /// One block's sum of a column, which is 0 if there is no such column.
  using Old = std::function<double(std::size_t)>;

  std::vector<double> read(const std::string& path) const {
    return series_.contains(path) ? numbers_of(series_.stored().read(path)) : std::vector<double>{};
  }
  std::vector<double> state(const std::string& name) const {
    return read("checkpoint/observe/" + name);
  }

  /// Adds `table`, each of whose rows `convert` appends. A sample stands for a time of `step`.
  void add(Table table, const std::string& name, double step,
           const std::function<void(const Old&, std::vector<double>&)>& convert) {
    const std::vector<double> sums = state(name + "_sums");
    if (sums.empty()) return;
    const auto samples = static_cast<std::size_t>(state(name + "_samples").at(0));
    const std::size_t length = old_block_length(samples);
    const double end = blocks_.times.back();
    if (samples == 0 || start_ >= end) return;
    Blocks old{{start_}};
    for (std::size_t block = 0; block * length < samples; ++block) {
      std::vector<double> row;
      convert(
          [&](std::size_t column) {
            return column < sums.size() / old_blocks ? sums[column * old_blocks + block] : 0;
          },
          row);
      if (old.times.back() < end) {
        table.sums.resize(table.sums.size() + row.size());
        const double edge =
            series_.times()[series_.first()] + static_cast<double>((block + 1) * length) * step;
        old.times.push_back(has_reached(edge, end) ? end : edge);
      }
      const auto last = table.sums.end() - std::ssize(row);
      std::transform(row.begin(), row.end(), last, last, std::plus{});
    }
    old.clocks = old.times;
    old.tables[table.kind->name] = std::move(table);
    blocks_.tables.merge(old.between(blocks_.times).tables);
  }

  void add_pair_distribution() {
    std::vector<double> edges = read("pair_distribution/edges");
    if (edges.size() < 2) return;
    edges.erase(edges.begin());
    const bool by_species = series_.contains("pair_distribution/centres_by_species");
    const std::size_t species = by_species ? physics_.species.size() : 0;
    std::vector<std::size_t> curves{0, 1};
    for (std::size_t a = 0; a < species; ++a) {
      for (std::size_t b = a; b < species; ++b) curves.push_back(2 + a * species + b);
    }
    const BlockSchedule schedule(physics_, format_1_temperature(series_), 0);
    const double ticks = std::ceil(interval_ / schedule.tick());
    add({&pair_table, curves.size() + 1, edges}, "pair_distribution", interval_,
        [&](const Old& old, std::vector<double>& row) {
          for (std::size_t bin = 0; bin < edges.size(); ++bin) {
            for (const std::size_t curve : curves) {
              row.push_back(ticks * old(1 + curve * edges.size() + bin));
            }
            row.push_back(ticks * old(0));
          }
        });
  }

  void add_structure_factor() {
    const std::vector<double> wavenumbers = read("structure/wavenumber");
    if (wavenumbers.empty()) return;
    add({&structure_table, 2, wavenumbers}, "structure_factor", interval_,
        [&](const Old& old, std::vector<double>& row) {
          for (std::size_t shell = 0; shell < wavenumbers.size(); ++shell) {
            row.insert(row.end(), {interval_ * old(0), interval_ * old(1 + shell)});
          }
        });
  }

  // A slab had four columns, and its three of velocity came after those of all slabs. Its heat
  // included any flow that the gas had found, which is taken out here.
  void add_profiles() {
    std::vector<double> masses;
    for (const std::string axis : {"x", "y", "z"}) {
      const std::size_t edges = read("profiles/" + axis + "/edges").size();
      for (std::size_t s = 0; s < physics_.species.size() && edges > 0; ++s) {
        masses.resize(masses.size() + edges - 1, physics_.species[s].mass());
      }
    }
    const std::size_t slabs = masses.size();
    std::vector<double> totals(1 + 7 * slabs);
    const std::vector<double> sums = state("profiles_sums");
    for (std::size_t k = 0; k < sums.size() && k / old_blocks < totals.size(); ++k) {
      totals[k / old_blocks] += sums[k];
    }
    add({&profiles_table, 1 + SlabColumn::count * slabs}, "profiles", interval_,
        [&](const Old& old, std::vector<double>& row) {
          row.push_back(old(0));
          for (std::size_t slab = 0; slab < slabs; ++slab) {
            const std::size_t own = 1 + 4 * slab;
            const std::size_t flows = 1 + 4 * slabs + 3 * slab;
            const Vec3 moved{old(flows), old(flows + 1), old(flows + 2)};
            Vec3 flow;
            if (has_free_flow(physics_) && totals[own] > 0) {
              flow = Vec3{totals[flows], totals[flows + 1], totals[flows + 2]} / totals[own];
            }
            const double carried = masses[slab] * dot(flow, moved * 2 - flow * old(own));
            row.insert(row.end(), {old(own), old(own + 1) - carried, old(own + 2), old(own + 3),
                                   moved.x, moved.y, moved.z});
          }
          for (double& sum : row) sum *= interval_;
        });
  }

  // A species had nine columns for each lag, of which the fifth was the sum of the three before.
  void add_correlations() {
    const std::size_t species = physics_.species.size();
    std::vector<double> lags(state("correlations_sums").size() / (old_blocks * 9 * species));
    for (std::size_t k = 0; k < lags.size(); ++k) {
      lags[k] = static_cast<double>(multiple_tau::lag(k)) * interval_;
    }
    add({&correlations_table, species * CorrelationColumn::count, lags}, "correlations", interval_,
        [&](const Old& old, std::vector<double>& row) {
          for (std::size_t column = 0; column < 9 * species * lags.size(); ++column) {
            if (column % 9 != 4) row.push_back(old(column));
          }
        });
  }

  // The columns were today's, in the units of Currents, after an empty set for the lag 0.
  void add_transport() {
    const std::size_t width = HelfandColumn::spin + physics_.species.size();
    const std::size_t sets = state("transport_sums").size() / (old_blocks * width);
    if (sets < 2) return;
    const double step = state("transport_step").at(0);
    const std::vector<double> units =
        helfand_units(physics_, state("transport_temperature").at(0), step);
    std::vector<double> lags;
    for (std::size_t k = 1; k < sets; ++k) {
      lags.push_back(static_cast<double>(multiple_tau::lag(k)) * step);
    }
    add({&helfand_table, width, lags}, "transport", step,
        [&](const Old& old, std::vector<double>& row) {
          for (std::size_t column = width; column < sets * width; ++column) {
            row.push_back(units[column % width] * old(column));
          }
        });
  }

  /// Counts had no blocks. They go into the last, which every span has.
  void add_counts(const TableKind& kind, const std::string& name, std::size_t other_words) {
    const std::vector<double> counts = state(name);
    if (counts.size() <= other_words) return;
    const std::size_t width = counts.size() - other_words;
    Table& table = blocks_.tables[kind.name] = {&kind, width};
    table.sums.resize((blocks_.size() - 1) * width);
    std::copy_n(counts.begin(), width, std::back_inserter(table.sums));
  }

  const StoredSeries& series_;
  const Physics& physics_;
  Blocks& blocks_;
  double start_;
  double interval_;
};

/// The first samples, as the opening that the fits to a decay read.
void add_opening(const StoredSeries& series, Blocks& blocks) {
  const Physics& physics = series.physics();
  const bool relaxes =
      keeps_temperature(physics) && std::ranges::max(Freedom(physics).rotational) > 0;
  if (!relaxes && fate_of(physics) != Fate::cools) return;
  std::vector columns{std::vector<double>(series.times().size(), 1), series.column("temperature")};
  for (const Species& species : physics.species) {
    columns.push_back(series.column(species, "translational_temperature"));
    columns.push_back(series.column(species, "rotational_temperature"));
  }
  Table& table = blocks.tables[opening_table.name] = {&opening_table, columns.size()};
  for (std::size_t k = 0; k < series.times().size(); k += 1 + k / 128) {
    table.keys.push_back(series.times()[k]);
    for (const std::vector<double>& column : columns) table.sums.push_back(column[k]);
  }
}

}  // namespace

double format_1_temperature(const StoredSeries& series) {
  const double last = series.column("temperature").back();
  return std::max(last > 0 ? last : 1, series.physics().hottest_bath().value_or(0));
}

Blocks format_1_blocks(const Config& config, const ArraySource& stored, double until) {
  const double start = config.equilibration.value_or(0);
  const StoredSeries series(config, stored, {start, until});
  const std::size_t first = series.first();
  const std::size_t last = series.times().size() - 1;
  std::vector<std::size_t> edges = SampleGroups::even_edges(0, first, 8);
  for (const std::size_t length = old_block_length(last - first); edges.back() < last;) {
    edges.push_back(std::min(edges.back() + length, last));
  }
  const std::size_t opening = std::ranges::find(edges, first) - edges.begin();
  Blocks blocks = SampleGroups(series, std::move(edges), first).blocks();
  if (blocks.size() == 0) return blocks;
  // The span began with the first sample after equilibration.
  if (first < last) blocks.times[opening] = blocks.clocks[opening] = start;
  blocks.sampled.until = blocks.times.back();
  OldCurves(series, blocks).add_all();
  add_opening(series, blocks);
  return blocks;
}

}  // namespace rotorgas::migrate
