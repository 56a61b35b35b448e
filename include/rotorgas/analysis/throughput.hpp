#pragma once

// How fast gases run on this machine, and how best to use its threads.

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "rotorgas/model/config.hpp"

namespace rotorgas {

struct NamedConfig {
  std::string name;
  Config config;
};

/// One gas, timed with one way to share the threads.
struct Throughput {
  std::string name;
  std::size_t bodies = 0;
  int threads = 1;                ///< all in use
  int replicas = 1;               ///< runs side by side
  double impacts_per_second = 0;  ///< of all replicas together, those on walls included
};

/// Rotors and spheres, dense and thin, few and many.
std::vector<NamedConfig> standard_gases();

/// Times real runs, with their output in a temporary folder, on 1, 2, 4... threads up to those of
/// the calling thread's TBB arena, and with a replica on each. It takes about `seconds` in all, and
/// leaves out the cases whose bodies it has no time to place, or that follow a `stop`.
std::vector<Throughput> measure_throughput(const std::vector<NamedConfig>& gases, double seconds,
                                           const std::function<bool()>& stop = {});

/// A table, and for each gas the best way to run one and to run many.
std::string throughput_text(const std::vector<Throughput>& cases);
std::string throughput_json(const std::vector<Throughput>& cases);

}  // namespace rotorgas
