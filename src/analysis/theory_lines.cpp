// Theory is a function of a config, so between two points it is asked of a gas that lies between
// theirs. The gap is halved until each theory is straight across a piece, which also finds where
// one ends.

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <optional>

#include "analysis/summary.hpp"

namespace rotorgas {
namespace {

std::vector<Design> designs_of(const Physics& physics) {
  std::vector<Design> designs;
  designs.reserve(physics.species.size());
  for (const Species& kind : physics.species) designs.push_back(kind.shape->design);
  return designs;
}

/// The real numbers of a config, and of its species' `designs`, that a theory may depend on.
std::vector<double*> theory_inputs(Config& config, std::vector<Design>& designs) {
  Physics& physics = config.physics;
  std::vector<double*> all{&physics.box.shear_rate};
  const auto add = [&](auto& numbers) {
    for (double& number : numbers) all.push_back(&number);
  };
  const auto add_vector = [&](Vec3& v) { all.insert(all.end(), {&v.x, &v.y, &v.z}); };
  const auto add_law = [&](Law& law) {
    all.insert(all.end(), {&law.restitution, &law.stickiness, &law.tangential_restitution});
    if (law.friction) all.push_back(&*law.friction);
  };
  add_vector(physics.box.gravity);
  if (physics.box.pressure) all.push_back(&*physics.box.pressure);
  add(config.initial.temperature);
  add_law(physics.law);
  for (PairLaw& pair : physics.pair_laws) add_law(pair.law);
  for (Design& design : designs) {
    for (auto& entry : design.values) add(entry.second);
    add(design.inertia);
  }
  for (Wall& wall : physics.walls) {
    add_law(wall.law);
    add_vector(wall.velocity);
    all.push_back(&wall.amplitude);
    if (wall.temperature) all.push_back(&*wall.temperature);
  }
  if (auto& bath = physics.thermostat) all.insert(all.end(), {&bath->temperature, &bath->strength});
  return all;
}

/// Gives `config` the size that lies `share` of the way. A config may state its packing fraction,
/// and the size then follows from that.
void size_between(const PointResults& from, const PointResults& to, double share, Config& config) {
  const Physics& a = from.config.physics;
  const Physics& b = to.config.physics;
  Box& box = config.physics.box;
  if (std::ranges::count(from.parameters, "box.packing_fraction", &Parameter::key) == 0 &&
      std::abs(a.packing_fraction() / b.packing_fraction() - 1) > 1e-9) {
    box.size = a.box.size + (b.box.size - a.box.size) * share;
    return;
  }
  const double packing = std::lerp(a.packing_fraction(), b.packing_fraction(), share);
  const double growth = std::pow(config.physics.packing_fraction() / packing,
                                 1 / static_cast<double>(box.dimensions));
  for (std::size_t k = 0; k < box.dimensions; ++k) box.size[k] *= growth;
}

/// Gives `kind` the sizes that lie `share` of the way. False if there are none such.
bool sizes_between(const Species& from, const Species& to, double share, std::size_t dimensions,
                   Species& kind) {
  if (!from.sizes && !to.sizes) return true;
  SizeSpread spread = (from.sizes ? from : to).sizes->spread;
  if (spread.kind == SizeSpread::Kind::given)
    return from.sizes && to.sizes && from.sizes->scales == to.sizes->scales;
  const auto width = [](const Species& one) { return one.sizes ? one.sizes->spread.width : 0; };
  spread.width = std::lerp(width(from), width(to), share);
  kind.sizes = std::make_shared<Sizes>(spread, kind.count, dimensions);
  return true;
}

/// The gas `share` of the way from one point to another, if the two are of one kind. What is no
/// number, such as the lattice, is that of the nearer.
std::optional<Config> config_between(const PointResults& from, const PointResults& to,
                                     double share) {
  Config a = from.config;
  Config b = to.config;
  std::array designs{designs_of(a.physics), designs_of(b.physics)};
  const std::vector<double*> firsts = theory_inputs(a, designs[0]);
  const std::vector<double*> seconds = theory_inputs(b, designs[1]);
  if (firsts.size() != seconds.size() || a.physics.box.flat() != b.physics.box.flat() ||
      !std::ranges::equal(designs[0], designs[1], {}, &Design::kind, &Design::kind)) {
    return std::nullopt;
  }
  for (std::size_t k = 0; k < firsts.size(); ++k) {
    *firsts[k] = *seconds[k] = std::lerp(*firsts[k], *seconds[k], share);
  }
  Config config = share < 0.5 ? a : b;
  for (std::size_t s = 0; s < config.physics.species.size(); ++s) {
    config.physics.species[s].shape =
        make_shape(designs[share < 0.5 ? 0 : 1][s], a.physics.box.flat());
    config.physics.species[s].count =
        std::llround(std::lerp(static_cast<double>(a.physics.species[s].count),
                               static_cast<double>(b.physics.species[s].count), share));
    if (!sizes_between(a.physics.species[s], b.physics.species[s], share, a.physics.box.dimensions,
                       config.physics.species[s])) {
      return std::nullopt;
    }
  }
  size_between(from, to, share, config);
  return config;
}

/// The theory at one value of the swept key.
struct Station {
  double x = 0;
  Estimates estimates;
};

/// The estimates of a point with nothing measured, but for the temperature: it follows from the
/// energy that the gas was given.
Estimates unmeasured(const PointResults& point) {
  Estimates estimates;
  for (const auto& [path, estimate] : point.estimates) {
    const bool kept = path == "temperature" && !estimate.withheld();
    estimates[path] = kept ? Estimate{.mean = estimate.mean} : Estimate{.reason = "not measured"};
  }
  return estimates;
}

/// Leaves out theory that rests on a measurement, as the contact theorem does on the pressure.
Station station_at(const PointResults& point, std::size_t axis) {
  Station station{std::get<double>(point.parameters[axis].value), unmeasured(point)};
  add_theory(point.config, station.estimates);
  std::erase_if(station.estimates, [&](const auto& entry) {
    return entry.second.theory != point.estimates.at(entry.first).theory;
  });
  return station;
}

/// Whether three stations show all that there is to see of an estimate's theory between them, on
/// linear and on logarithmic axes.
bool is_resolved(const Station& from, const Station& middle, const Station& to,
                 const std::string& path) {
  const Estimate& a = from.estimates.at(path);
  const Estimate& m = middle.estimates.at(path);
  const Estimate& b = to.estimates.at(path);
  if (a.theory_source != m.theory_source || b.theory_source != m.theory_source) return false;
  if (!a.theory || !m.theory || !b.theory) return true;
  const double chord = std::lerp(*a.theory, *b.theory, (middle.x - from.x) / (to.x - from.x));
  const double bend = std::abs(*m.theory - chord);
  const double rise = std::abs(*b.theory - *a.theory);
  const double size = std::abs(*m.theory);
  if (bend + rise <= 1e-9 * size) return true;
  return bend <= std::min(0.01 * rise, 1e-3 * size) && (from.x <= 0 || to.x <= 1.5 * from.x);
}

/// Makes the lines of one curve of a sweep, gap by gap.
class TheoryTracer {
 public:
  TheoryTracer(const EnsembleSummary& points, std::size_t axis, std::vector<TheoryLine>& lines)
      : points_(points), axis_(axis), lines_(lines) {}

  /// `curve` has the numbers of its points, in rising order.
  void trace(const std::vector<std::size_t>& curve, int halvings) {
    Station end = station_at(points_[curve[0]], axis_);
    for (std::size_t k = 1; k < curve.size(); ++k) {
      from_ = curve[k - 1];
      to_ = curve[k];
      const Station start = std::move(end);
      end = station_at(points_[to_], axis_);
      std::vector<std::string> paths;
      for (const auto& entry : start.estimates) {
        if (end.estimates.contains(entry.first)) paths.push_back(entry.first);
      }
      if (start.x < end.x) halve(start, end, paths, halvings);
    }
  }

 private:
  double value_at(std::size_t point) const {
    return std::get<double>(points_[point].parameters[axis_].value);
  }

  std::optional<Station> station_between(double x) const {
    const PointResults& from = points_[from_];
    const PointResults& to = points_[to_];
    const double share = (x - value_at(from_)) / (value_at(to_) - value_at(from_));
    const auto config = config_between(from, to, share);
    if (!config) return std::nullopt;
    Station station{x, unmeasured(from)};
    Estimate& temperature = station.estimates["temperature"];
    const Estimate& last = to.estimates.at("temperature");
    temperature.mean = std::lerp(temperature.mean, last.mean, share);
    if (last.withheld()) temperature.reason = last.reason;
    add_theory(*config, station.estimates);
    return station;
  }

  void halve(const Station& start, const Station& end, const std::vector<std::string>& paths,
             int halvings) {
    double x = start.x > 0 ? std::sqrt(start.x) * std::sqrt(end.x) : (start.x + end.x) / 2;
    if (points_[from_].parameters[axis_].key.ends_with(".count")) x = std::round(x);
    if (x <= start.x || x >= end.x) {
      for (const std::string& path : paths) join(start, end, path);
      return;
    }
    const auto middle = station_between(x);
    if (!middle) return;
    std::vector<std::string> open;
    for (const std::string& path : paths) {
      if (halvings > 1 && !is_resolved(start, *middle, end, path)) {
        open.push_back(path);
      } else {
        join(start, *middle, path);
        join(*middle, end, path);
      }
    }
    if (open.empty()) return;
    halve(start, *middle, open, halvings - 1);
    halve(*middle, end, open, halvings - 1);
  }

  /// Draws a piece, if one theory holds at both of its ends.
  void join(const Station& start, const Station& end, const std::string& path) {
    const Estimate& a = start.estimates.at(path);
    const Estimate& b = end.estimates.at(path);
    if (!a.theory || !b.theory || a.theory_source != b.theory_source) return;
    const auto last = last_line_.find(path);
    if (last == last_line_.end() || lines_[last->second].x.back() != start.x) {
      last_line_[path] = lines_.size();
      lines_.push_back({from_, path, a.theory_source, {start.x}, {*a.theory}});
    }
    TheoryLine& line = lines_[last_line_[path]];
    line.x.push_back(end.x);
    line.y.push_back(*b.theory);
  }

  const EnsembleSummary& points_;
  std::size_t axis_;
  std::vector<TheoryLine>& lines_;
  std::map<std::string, std::size_t> last_line_;  ///< by path
  std::size_t from_ = 0;                          ///< the points on either side of the gap
  std::size_t to_ = 0;
};

}  // namespace

std::vector<TheoryLine> theory_lines(const EnsembleSummary& points, std::size_t axis) {
  const std::vector<std::size_t> others = free_keys(points, axis);
  std::map<std::vector<std::string>, std::vector<std::size_t>> curves;
  for (std::size_t k = 0; k < points.size(); ++k) {
    const std::vector<Parameter>& parameters = points[k].parameters;
    if (!std::holds_alternative<double>(parameters[axis].value)) return {};
    std::vector<std::string> name;
    name.reserve(others.size());
    for (const std::size_t other : others) name.push_back(parameters[other].toml);
    if (points[k].estimates.contains("temperature")) curves[name].push_back(k);
  }
  // The theory of rotors takes milliseconds.
  constexpr std::size_t most_stations = 4096;
  const int halvings = static_cast<int>(std::bit_width(most_stations / points.size())) - 1;
  if (halvings < 2) return {};
  std::vector<TheoryLine> lines;
  for (auto& entry : curves) {
    std::ranges::sort(entry.second, {},
                      [&](std::size_t k) { return points[k].parameters[axis].value; });
    TheoryTracer(points, axis, lines).trace(entry.second, halvings);
  }
  return lines;
}

}  // namespace rotorgas
