// The temperatures of a gas that relaxes or cools, from time 0 on: sixteen times a quarter of a
// mean free time apart, and then eight to each doubling. relaxation.cpp and cooling.cpp fit them.

#include <algorithm>
#include <cmath>

#include "observe/observable.hpp"
#include "observe/statistics/tally.hpp"
#include "observe/tables.hpp"
#include "theory/impact_rate.hpp"

namespace rotorgas {
namespace {

class Opening final : public Observable {
 public:
  explicit Opening(const RunContext& context)
      : context_(context),
        tally_(2 * context.kinds.size(), 0),
        sums_(context.blocks.table(opening_table, OpeningColumn::count(context.physics))) {}

  double next_stop() const override { return steps_ < 0 ? HUGE_VAL : steps_ * step(); }
  bool attends(const Stop& when) const override { return !when.last && when.time >= next_stop(); }

  void look(std::span<const Body> bodies) override {
    auto& sums = tally_.local().sums;
    for (const Body& body : bodies) {
      sums[2 * body.species].add(context_.twice_thermal_energy(body));
      sums[2 * body.species + 1].add(context_.twice_thermal_spin_energy(body));
    }
  }

  void stop(Stop& when, NamedArrays& /*rows*/) override {
    const std::vector<double> sums = tally_.take_sums();
    const Freedom& freedom = context_.freedom;
    std::vector<double> row{1, 0};
    for (std::size_t k = 0; k < sums.size(); ++k) {
      const double terms = context_.terms(k / 2)[k % 2];
      row[OpeningColumn::temperature] += sums[k] / std::max(freedom.total, 1.0);
      row.push_back(terms > 0 ? sums[k] / terms : 0);
    }
    const bool cools = context_.fate == Fate::cools;
    if (steps_ == 0 && !cools && !starts_apart(row)) {
      steps_ = -1;
      return;
    }
    sums_.add_key(when.time);
    std::ranges::copy(row, sums_.at(0, sums_.keys().size() - 1).begin());
    steps_ += steps_ < 16 ? 1 : std::ldexp(1.0, std::ilogb(steps_) - 3);
    if (steps_ > (cools ? 0x1p24 : 0x1p16)) steps_ = -1;
  }

  void serialize(Archive& archive) override { archive.value("opening_steps", steps_); }

 private:
  double step() const { return context_.blocks.schedule.tick() / 2; }

  /// Whether the rotation of some species is too far from the rest for chance.
  bool starts_apart(const std::vector<double>& row) const {
    const double temperature = row[OpeningColumn::temperature];
    for (std::size_t s = 0; s < context_.kinds.size(); ++s) {
      const double gap = row[OpeningColumn::rotation + 2 * s] - temperature;
      if (gap * gap * context_.freedom.rotational[s] > 8 * temperature * temperature) return true;
    }
    return false;
  }

  const RunContext& context_;
  SharedTally tally_;
  BlockSums& sums_;
  double steps_ = 0;  ///< to the next stop; negative after the last
};

std::unique_ptr<Observable> make_opening(const RunContext& context) {
  const bool relaxes =
      keeps_temperature(context.physics) && std::ranges::max(context.freedom.rotational) > 0;
  const bool follows_haff = context.fate == Fate::cools && !is_viscoelastic(context.physics);
  return relaxes || follows_haff ? construct<Opening>(context) : nullptr;
}

}  // namespace

const TableKind opening_table{
    .name = "opening",
    .description =
        "At each time of the opening: 1, the temperature, and those of each species' "
        "translation and rotation",
    .timeless = true};

ObservableKind observe_opening() { return {.make = make_opening, .tables = {&opening_table}}; }

}  // namespace rotorgas
