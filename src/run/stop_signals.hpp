#pragma once

// The signals by which a user or a batch system asks a job to make a checkpoint and stop.

#include <array>
#include <csignal>

namespace rotorgas {

struct StopSignal {
  int number;
  const char* name;
};

inline constexpr std::array stop_signals{
    StopSignal{SIGINT, "SIGINT"}, StopSignal{SIGTERM, "SIGTERM"}, StopSignal{SIGUSR1, "SIGUSR1"},
    StopSignal{SIGXCPU, "SIGXCPU"}, StopSignal{SIGHUP, "SIGHUP"}};

/// Null unless `number` is one of them.
inline const char* stop_signal_name(int number) {
  for (const StopSignal& signal : stop_signals) {
    if (signal.number == number) return signal.name;
  }
  return nullptr;
}

}  // namespace rotorgas
