#include "ensemble/batches.hpp"

#include <algorithm>
#include <bit>

#include "ensemble/point_cost.hpp"

namespace rotorgas {
namespace {

constexpr double batch_seconds = 1;
constexpr std::size_t batches_per_doubling = 64;

/// Stored packs are found by this, so it must never change.
std::size_t pack_size(const Physics& physics) {
  constexpr std::size_t bodies_in_a_pack = 1 << 18;
  constexpr std::size_t most = 4096;
  return std::bit_floor(
      std::clamp(bodies_in_a_pack / std::max<std::size_t>(physics.body_count(), 1), {1}, most));
}

ReplicaRange aligned(std::size_t replica, std::size_t size) {
  return {replica / size * size, (replica / size + 1) * size};
}

}  // namespace

std::size_t largest_batch_for(const Config& point) {
  const double count = std::clamp(batch_seconds / replica_seconds(point), 1.0, 1024.0);
  return std::min(std::bit_floor(static_cast<std::size_t>(count)), pack_size(point.physics));
}

ReplicaRange batch_of(const SweepPoint& point, std::size_t replica) {
  return aligned(replica, std::clamp(std::bit_floor(replica) / batches_per_doubling, {1},
                                     point.largest_batch));
}

ReplicaRange pack_of(const SweepPoint& point, std::size_t replica) {
  return aligned(replica, pack_size(point.config.physics));
}

ReplicaRange batch_of(const SweepPoint& point, std::size_t replica, std::size_t replicas) {
  const ReplicaRange whole = batch_of(point, replica);
  return {whole.first, std::min(whole.end, replicas)};
}

double effective_batches(const SweepPoint& point, std::size_t replicas) {
  std::size_t squares = 0;
  for (std::size_t first = 0; first < replicas;) {
    const ReplicaRange batch = batch_of(point, first, replicas);
    squares += batch.size() * batch.size();
    first = batch.end;
  }
  return static_cast<double>(replicas * replicas) / static_cast<double>(squares);
}

}  // namespace rotorgas
