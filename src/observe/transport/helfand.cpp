#include "observe/transport/helfand.hpp"

#include <algorithm>
#include <cmath>

#include "observe/statistics/multiple_tau.hpp"

namespace rotorgas {
namespace {

constexpr std::int64_t states_per_level = 8;

}  // namespace

const TableKind helfand_table{
    .name = "transport",
    .description =
        "For each lag, over the stretches that begin in the block: their count, the "
        "moments of shear stress, pressure and heat current, the change of the "
        "pressure's integral, and what each species' energy of rotation has forgotten"};

bool is_mixture(const Physics& physics) {
  const auto has_bodies = [](const Species& kind) { return kind.count > 0; };
  const auto has_sizes = [](const Species& kind) {
    return kind.least_scale() < kind.greatest_scale();
  };
  return std::ranges::count_if(physics.species, has_bodies) > 1 ||
         std::ranges::any_of(physics.species, has_sizes);
}

std::vector<double> helfand_units(const Physics& physics, double temperature, double step) {
  const Freedom freedom(physics);
  const double viscous = temperature * step / (2 * physics.box.volume()) * step;
  const double conductive = viscous * static_cast<double>(physics.body_count()) / freedom.mass;
  std::vector<double> units{1, viscous, viscous, conductive, std::sqrt(viscous)};
  // A species' share of the whole energy follows Beta(a, b).
  for (const double terms : freedom.rotational) {
    const double a = terms / 2;
    const double b = freedom.total / 2 - a;
    units.push_back(a > 0 ? (a + b + 1) / (2 * a * b) : 0);
  }
  return units;
}

HelfandMoments::HelfandMoments(const RunContext& context, const Currents& currents)
    : context_(context),
      currents_(currents),
      width_(Currents::spin + context.kinds.size()),
      sums_(context.blocks.table(helfand_table, HelfandColumn::spin + context.kinds.size())) {}

double* HelfandMoments::kept(std::size_t level, std::int64_t count) {
  return &history_[(level * states_per_level + count % states_per_level) * width_];
}

void HelfandMoments::add(std::int64_t steps, std::span<const double> state) {
  if (units_.empty()) {
    units_ = helfand_units(context_.physics, currents_.temperature(), currents_.step());
  }
  const std::int64_t now = taken_++;
  for (std::size_t level = 0; level == 0 || (now > 0 && now % (1LL << level) == 0); ++level) {
    if (history_.size() == level * states_per_level * width_) {
      history_.resize(history_.size() + states_per_level * width_);
      if (level > 0) std::copy_n(kept(level - 1, 0), width_, kept(level, 0));
    }
    const std::int64_t count = now >> level;
    for (std::int64_t back = level == 0 ? 1 : 4; back < states_per_level && back <= count; ++back) {
      add_changes(4 * level + back, steps, kept(level, count - back), state);
    }
    std::ranges::copy(state, kept(level, count));
  }
}

void HelfandMoments::add_changes(std::size_t lag, std::int64_t steps, const double* from,
                                 std::span<const double> to) {
  using Column = HelfandColumn;
  const double step = currents_.step();
  if (sums_.keys().size() < lag) sums_.add_key(static_cast<double>(multiple_tau::lag(lag)) * step);
  const std::span<double> sums =
      sums_.at(static_cast<double>(steps - multiple_tau::lag(lag)) * step, lag - 1);
  const auto add = [&](std::size_t column, double value) {
    sums[column] += units_[column] * value;
  };
  const auto change = [&](std::size_t k) { return to[k] - from[k]; };
  const auto squares = [&](std::size_t k, double less) {
    const Vec3 part{change(k) - less, change(k + 1) - less, change(k + 2) - less};
    return dot(part, part);
  };
  const double mean = (change(0) + change(1) + change(2)) / 3;
  add(Column::pairs, 1);
  // In an isotropic gas the squares of the traceless tensor add up to ten times that of its xy.
  add(Column::shear, (squares(Currents::stress, mean) + 2 * squares(Currents::stress + 3, 0)) / 10);
  add(Column::bulk, mean * mean);
  add(Column::heat, squares(Currents::heat, 0) / 3);
  add(Column::trace, mean);
  for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
    add(Column::spin + s, change(Currents::spin + s) * change(Currents::spin + s));
  }
}

void HelfandMoments::serialize(Archive& archive) {
  archive.rows("transport_history", history_, states_per_level * width_);
  archive.value("transport_taken", taken_);
}

}  // namespace rotorgas
