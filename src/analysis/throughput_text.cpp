#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "analysis/json.hpp"
#include "analysis/text_table.hpp"
#include "rotorgas/analysis/throughput.hpp"

namespace rotorgas {
namespace {

/// A smaller gain is within the noise of a timing, and not worth more threads.
constexpr double worthwhile_gain = 1.1;

std::string threads_text(int threads) {
  return fmt::format("{} thread{}", threads, threads == 1 ? "" : "s");
}

/// How to run one, and how to run many, from the cases of one gas in order of threads.
TextRow advice_row(std::span<const Throughput> cases) {
  const Throughput* alone = &cases.front();
  for (const Throughput& which : cases) {
    const bool faster = which.impacts_per_second > worthwhile_gain * alone->impacts_per_second;
    if (which.replicas == 1 && faster) alone = &which;
  }
  const Throughput& last = cases.back();
  const bool together = last.replicas > 1 && last.impacts_per_second > alone->impacts_per_second;
  return {last.name, threads_text(alone->threads),
          together            ? fmt::format("an ensemble: {} side by side, {:.2g} times as fast",
                                            last.replicas, last.impacts_per_second / alone->impacts_per_second)
          : last.replicas > 1 ? "one after another is as fast"
                              : "not timed"};
}

}  // namespace

std::string throughput_text(const std::vector<Throughput>& cases) {
  std::vector<TextRow> rates{{"gas", "bodies", "threads", "replicas", "impacts/s", "speed-up"}};
  std::vector<TextRow> advice{{"gas", "best for one run", "best for many runs"}};
  for (auto first = cases.begin(); first != cases.end();) {
    const auto end = std::find_if(
        first, cases.end(), [&](const Throughput& which) { return which.name != first->name; });
    for (const Throughput& which : std::span(first, end)) {
      const double one = first->impacts_per_second;
      rates.push_back({which.name, std::to_string(which.bodies), std::to_string(which.threads),
                       std::to_string(which.replicas),
                       fmt::format("{:.0f}", which.impacts_per_second),
                       one > 0 ? fmt::format("{:.2f}", which.impacts_per_second / one) : ""});
    }
    advice.push_back(advice_row({first, end}));
    first = end;
  }
  return aligned(rates) + "\n" + aligned(advice);
}

std::string throughput_json(const std::vector<Throughput>& cases) {
  Json all{{"cases", Json::array()}};
  for (const Throughput& which : cases) {
    all["cases"].push_back({{"name", which.name},
                            {"bodies", which.bodies},
                            {"threads", which.threads},
                            {"replicas", which.replicas},
                            {"impacts_per_second", which.impacts_per_second}});
  }
  return json_text(all);
}

}  // namespace rotorgas
