#include "observe/span.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "observe/register.hpp"
#include "observe/statistics/transient.hpp"
#include "observe/warnings.hpp"

namespace rotorgas {
namespace {

/// A run with fewer of either cannot show that it has settled.
constexpr double fewest_flights = 12;
constexpr std::size_t fewest_blocks = 14;
/// A start that shows no transient still loses this share of the run, or so many flights.
constexpr double least_share = 1.0 / 32;
constexpr double least_flights = 16;
/// A later start leaves too little to show that the series has settled.
constexpr double latest_share = 0.7;
/// Beyond so many results, only the watched ones are searched for transients.
constexpr std::size_t most_searched = 200;

std::string name_of(std::string path) {
  if (path.starts_with("species/")) path.erase(0, path.find('/') + 1);
  std::ranges::replace(path, '/', ' ');
  std::ranges::replace(path, '_', ' ');
  return path;
}

/// Whether a result has a course that can be judged: it varies, and rests on many events.
bool has_course(const Averages& averages, const Average& average) {
  if (average.verdict.withheld() || average.conserved || average.swings) return false;
  if (average.course >= Course::fitted) return false;
  const double mean = std::abs(averages.value(average.formula));
  if (!(mean * averages.sum(averages.time()) >= 100 * average.event)) return false;
  return std::ranges::any_of(averages.effects(average.formula),
                             [&](double effect) { return std::abs(effect) > 1e-11 * mean; });
}

bool is_searched(const Averages& averages, const Average& average) {
  if (average.course == Course::plain && averages.results.size() > most_searched) return false;
  return has_course(averages, average);
}

Estimate longer_run(const std::string& cause, double needed_time) {
  return withheld(cause + "; a longer run would give it", needed_time);
}

class SpanSearch {
 public:
  explicit SpanSearch(Averages& averages)
      : averages_(averages),
        blocks_(averages.blocks),
        length_(blocks_.clocks.back()),
        flights_(averages.flights()) {}

  Estimate run() {
    if (blocks_.size() < fewest_blocks || flights_ < fewest_flights) {
      averages_.begin_at(blocks_.size() / 2);
      const double growth = flights_ > 0 ? std::clamp(4 * fewest_flights / flights_, 2.0, 1e3) : 0;
      return withheld(fmt::format("with {:.2g} impacts for each body, the run is too short to show "
                                  "that the gas has settled; run longer, or name the span by "
                                  "run.equilibration",
                                  flights_),
                      std::max(growth, 2.0) * averages_.end());
    }
    start_ = length_ * std::clamp(least_flights / flights_, least_share, 0.25);
    wait_for_observables();
    follow_transients();
    const auto first = std::ranges::lower_bound(blocks_.clocks, start_ * (1 - 1e-9));
    averages_.begin_at(std::min<std::size_t>(first - blocks_.clocks.begin(), blocks_.size() - 1));
    find_slow_series();
    return verdict_;
  }

 private:
  /// The time that a run needs if the gas has settled by `clock`.
  double time_to_average(double clock) const {
    return blocks_.time_at(std::max(2.5 * clock, 2 * length_));
  }

  void condemn(Estimate verdict) {
    if (!verdict_.withheld() || verdict.needed_time > verdict_.needed_time) {
      verdict_ = std::move(verdict);
    }
  }

  void wait_for_observables() {
    averages_.begin_at(std::ranges::lower_bound(blocks_.clocks, 0.3 * length_) -
                       blocks_.clocks.begin());
    for (const ObservableKind& kind : observable_kinds()) {
      if (kind.wait == nullptr || !kind.is_on(averages_.config.observe)) continue;
      const Wait wait = kind.wait(averages_);
      const double clock = blocks_.clocks[std::min(wait.blocks, blocks_.size())];
      if (clock > latest_share * length_) {
        condemn(longer_run(wait.cause, time_to_average(clock)));
      } else {
        start_ = std::max(start_, clock);
      }
    }
  }

  void follow_transients() {
    const TransientFinder finder(blocks_.clocks, start_, flights_);
    averages_.begin_at(finder.first_late());
    for (auto& [path, average] : averages_.results) {
      if (!is_searched(averages_, average)) continue;
      const auto [settled, prudent] = finder.find(averages_.effects(average.formula));
      if (settled <= latest_share * length_) {
        start_ = std::max(start_, average.course == Course::plain ? settled : prudent);
        continue;
      }
      const double needed = time_to_average(std::min(settled, 2 * length_));
      withhold(averages_, average, longer_run("it is still changing", needed));
      if (average.course != Course::decisive) continue;
      condemn(longer_run("the gas has not settled: its " + name_of(path) + " is still changing",
                         needed));
    }
    if (verdict_.withheld()) start_ = std::max(start_, length_ / 2);
  }

  void find_slow_series() {
    const double needed = blocks_.time_at(4 * length_);
    for (auto& [path, average] : averages_.results) {
      if (!is_searched(averages_, average)) continue;
      const double slow = averages_.error(average.formula).slow;
      if (slow <= 0.5) continue;
      withhold(averages_, average, longer_run("it changes too slowly for this run", needed));
      if (average.course != Course::decisive || slow <= 0.7) continue;
      condemn(
          longer_run("the gas's " + name_of(path) + " changes too slowly for this run", needed));
    }
  }

  Averages& averages_;
  const Blocks& blocks_;
  double length_;  ///< by the gas's own clock, as is `start_`
  double flights_;
  double start_ = 0;
  Estimate verdict_;
};

}  // namespace

void withhold(const Averages& averages, Average& average, Estimate verdict) {
  if (average.verdict.withheld() || average.conserved || average.course >= Course::free) {
    return;
  }
  // Such as the temperature of a spin that nothing can change.
  if (average.event == 0 && averages.value(average.formula) == 0) return;
  verdict.last = average.verdict.last;
  if (!verdict.last && average.course != Course::fitted) {
    for (std::size_t block = averages.blocks.size(); block-- > 0 && !verdict.last;) {
      const double value = averages.value_in(block, average.formula);
      if (std::isfinite(value)) verdict.last = value;
    }
  }
  average.verdict = std::move(verdict);
}

void require_steady_gas(const Averages& averages, const Estimate& verdict, Average& average) {
  const Fate fate = averages.fate;
  // A pile's temperature is the collapse guard's doing, and so is any ratio with it.
  const bool thermal =
      average.scale == Scale::heat || (average.scale == Scale::none && average.heat != Heat::none);
  if ((is_scale_free(fate) && average.scale != Scale::none) || (fate == Fate::rests && thermal)) {
    const char* course = fate == Fate::cools   ? "cools without end"
                         : fate == Fate::rests ? "comes to rest"
                                               : "has no steady temperature";
    withhold(averages, average,
             withheld(fmt::format("it never settles, since the gas {}; run.equilibration names a "
                                  "span to average it over",
                                  course)));
  }
  if (verdict.withheld()) withhold(averages, average, verdict);
}

Estimate find_span(Averages& averages) {
  for (auto& entry : averages.results) require_steady_gas(averages, {}, entry.second);
  Estimate verdict = SpanSearch(averages).run();
  for (auto& entry : averages.results) require_steady_gas(averages, verdict, entry.second);
  return verdict;
}

void note_drifts(Averages& averages) {
  const bool never_settles = averages.fate != Fate::steady;
  const auto keeps_changing = [&](const Average& average) {
    return never_settles && average.scale == Scale::heat;
  };
  for (auto& [path, average] : averages.results) {
    if (keeps_changing(average) && has_course(averages, average)) {
      average.verdict.warnings.push_back(drift_warning());
    }
  }
  if (averages.groups().size() <= fewest_blocks) return;
  const std::vector<double>& clocks = averages.blocks.clocks;
  const TransientFinder finder(clocks, clocks.front(), averages.flights());
  for (auto& [path, average] : averages.results) {
    if (keeps_changing(average) || !is_searched(averages, average)) continue;
    if (finder.drifts(averages.effects(average.formula)) ||
        averages.error(average.formula).slow > 0.95) {
      average.verdict.warnings.push_back(drift_warning());
    }
  }
}

}  // namespace rotorgas
