#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "engine/schedule/plan.hpp"
#include "engine/schedule/survey.hpp"
#include "rotorgas/model/tuning.hpp"

namespace rotorgas {

/// No segment lasts longer than a shear takes to lean the grid by this much.
inline constexpr double segment_strain = 0.2;

/// One way to cover all the bodies, and its means over them.
struct Covering {
  Covering(const Physics& physics, std::size_t most);

  std::vector<Cover> covers;
  std::size_t most_balls = 1;
  bool is_exact = true;
  bool mostly_exact = false;  ///< nine bodies in ten have exact covers, or all
  double balls = 0;
  double radius = 0;       ///< by ball, where all else is by body
  double cell_radius = 0;  ///< the same, for the larger bodies of a spread of sizes
  double arm = 0;
};

/// What the model expects of a covering and a skin.
struct Forecast {
  double cost = never;  ///< for each body, in unit time
  const Covering* covering = nullptr;
  double skin = 0;
  double duration = 0;    ///< of a usual segment that nothing ends
  double longest = 0;     ///< of any
  double passes = 0;      ///< of a query
  bool gridless = false;  ///< whether the sieve is
};

/// A rough model of the engine's time. A wide skin saves renewals, and lets more pairs through the
/// sieve. More balls to a body cost more in the sieve, and save exact searches.
class CostModel {
 public:
  CostModel(const EventRules& rules, const Tuning& tuning);

  /// The rate at which a body's flights end, for want of a measured one.
  double guess_hit_rate(const Survey& gas) const;
  /// For an epoch that ends at `last`. It stays the same while the gas is much as it was.
  const Forecast& cheapest(const Survey& gas, double hit_rate, const GridFrame& grid, double last,
                           std::size_t domains);

 private:
  Forecast forecast(const Covering& covering, double skin, const Survey& gas,
                    const GridFrame& grid) const;

  const EventRules& rules_;
  std::optional<double> given_skin_;
  double bodies_;
  double fixed_density_ = 0;  ///< of the fixed bodies' spheres
  std::vector<Covering> coverings_;
  double hit_rate_ = 0;
  bool may_be_gridless_ = false;
  Forecast chosen_;
  std::array<double, 6> basis_{};  ///< what that was chosen for
  double cells_ = 0;               ///< along x, that its skin allowed then
};

}  // namespace rotorgas
