#include "cli/progress.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

namespace rotorgas::cli {
namespace {

bool can_redraw() {
  const char* const terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string duration_text(double seconds) {
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  if (seconds > 4 * 86400) return fmt::format("{:.3g} days", seconds / 86400);
  const long whole = std::lround(seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

std::string amount_text(double amount) {
  if (amount >= 999.5e6) return fmt::format("{:.3g} G", amount / 1e9);
  if (amount >= 999.5e3) return fmt::format("{:.3g} M", amount / 1e6);
  if (amount >= 999.5) return fmt::format("{:.3g} k", amount / 1e3);
  return fmt::format("{:.0f}", amount);
}

ProgressLine::ProgressLine(bool quiet) : quiet_(quiet), terminal_(can_redraw()) {}

void ProgressLine::update(double done, double impacts, const std::function<std::string()>& place) {
  if (quiet_) return;
  const Mark now{Clock::now(), done, impacts};
  const auto seconds_since = [&](const Mark& mark) {
    return std::chrono::duration<double>(now.when - mark.when).count();
  };
  if (!first_) {
    first_ = older_ = newer_ = now;
    due_ = now.when + std::chrono::milliseconds(terminal_ ? 200 : 1000);
  }
  // The first step includes much that no later one has to do, so rates are taken from its end.
  if (!has_moved_ && done != first_->done) {
    has_moved_ = true;
    older_ = newer_ = now;
    due_ = std::max(due_, now.when + std::chrono::milliseconds(200));
  }
  if (now.when < due_) return;
  const double elapsed = seconds_since(*first_);

  const double span = seconds_since(older_);
  std::string line = fmt::format("{:5.1f}%  {}  {} impacts/s", 100 * done, place(),
                                 amount_text((impacts - older_.impacts) / span));
  if (done > older_.done) {
    line +=
        fmt::format("  {} left", duration_text(span * (1 - done) / (done - older_.done) + closing));
  }
  if (seconds_since(newer_) > std::max(5.0, elapsed / 10)) older_ = std::exchange(newer_, now);
  draw(line, first_->when);
}

void ProgressLine::prepare(const std::string& state) {
  if (!quiet_ && Clock::now() >= due_) draw(state, made_);
}

void ProgressLine::draw(const std::string& line, Clock::time_point since) {
  const Clock::time_point now = Clock::now();
  const double elapsed = std::chrono::duration<double>(now - since).count();
  const double pause = terminal_ ? 0.2 : std::clamp(elapsed / 2, 2.0, 600.0);
  due_ = now + std::chrono::milliseconds(std::lround(pause * 1e3));
  const std::string text =
      terminal_ ? fmt::format("\r{}\033[K", line.substr(0, terminal_width() - 1)) : line + "\n";
  std::fputs(text.c_str(), stderr);
  drawn_ = terminal_;
}

void ProgressLine::clear() {
  if (std::exchange(drawn_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace rotorgas::cli
