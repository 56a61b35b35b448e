#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

namespace rotorgas::cli {

/// "45 s", "3 min 20 s" or "2 h 05 min".
std::string duration_text(double seconds);
/// "950", "412 k" or "1.25 M".
std::string amount_text(double amount);

/// A job's progress on standard error: one line that is redrawn on a terminal, and elsewhere plain
/// lines at growing intervals. It is for one thread at a time.
class ProgressLine {
 public:
  explicit ProgressLine(bool quiet);
  ~ProgressLine() { clear(); }

  /// Takes the share of the job that is `done`, and the `impacts` so far. Asks for `place`, the
  /// job's own words for where it is, only when a line is due.
  void update(double done, double impacts, const std::function<std::string()>& place);
  /// Shows the `state` of work that comes before the job itself, once that has taken two seconds.
  void prepare(const std::string& state);
  /// Makes way for other output.
  void clear();

  double closing = 0;  ///< about the seconds that the job takes once it is all done

 private:
  using Clock = std::chrono::steady_clock;

  struct Mark {
    Clock::time_point when;
    double done;
    double impacts;
  };

  void draw(const std::string& line, Clock::time_point since);

  bool quiet_;
  bool terminal_;
  bool drawn_ = false;
  bool has_moved_ = false;
  std::optional<Mark> first_;
  // Rates are taken since `older_`, so that they follow a gas that cools or clusters.
  Mark older_{};
  Mark newer_{};
  Clock::time_point made_ = Clock::now();
  Clock::time_point due_ = made_ + std::chrono::seconds(2);
};

}  // namespace rotorgas::cli
