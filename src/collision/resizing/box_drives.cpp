// How a compression and a pressure each choose the box's next epoch.

#include <algorithm>
#include <cmath>

#include "collision/resizing/box_course.hpp"
#include "model/resizing.hpp"
#include "numerics/random.hpp"

namespace rotorgas {
namespace {

constexpr double greatest_growth = 8;  ///< of an epoch over the one before

// The most that an epoch of compression changes an edge, and the temperature by work and by loss.
constexpr double greatest_strain = 0x1p-7;
constexpr double greatest_heating = 0.01;
constexpr double greatest_loss = 0.04;
/// From this compressibility on, a landmark comes whenever it has risen by the next factor.
constexpr double first_landmark = 100;
constexpr double landmark_step = 1.25;

/// The angle of the piston's swing in one epoch. The volume's variance errs by about half its
/// square.
constexpr double piston_phase = 0.2;
/// The piston's greatest strain in an epoch, and that times Z. Its thermal one is a fifth at most.
constexpr double greatest_stroke = 0x1p-5;
constexpr double greatest_squeeze = 0.06;
/// The longest epoch while the gas is far from its pressure, in the time to fly a diameter.
constexpr double hurried_length = 4;

/// Ends the epoch after about `length`, and at a time that the run's clock can tell from its start.
void shorten(Epoch& epoch, double length) {
  const double unit = elementary::power_of_two_below(length) / 8;
  length = std::min(epoch.length, unit * std::floor(length / unit));
  epoch.length = (epoch.origin + std::max(length, 0x1p-50 * epoch.origin)) - epoch.origin;
}

}  // namespace

// A jam needs two epochs in a row at its compressibility, so that the last sample lies beyond it.
void BoxCourse::judge_compression(const Compression& compression) {
  if (past_.length == 0 || phase() >= Phase::arrived) return;
  if (phase() == Phase::last) {
    return set_phase(past_.length < state_.wanted_length ? Phase::moving : Phase::arrived);
  }
  // A few impacts in a very short epoch say nothing of the pressure.
  if (past_.flights < 0.125 && state_.wanted_length * greatest_growth < state_.free_length &&
      std::abs(state_.strain_rate) * past_.length * state_.compressibility <
          greatest_heating / 64) {
    return;
  }
  const double z = state_.compressibility;
  if (!compression.compressibility) {
    if (z > greatest_compressibility && state_.strain_rate < 0) set_phase(Phase::jammed);
    return;
  }
  const double goal = *compression.compressibility;
  if (z >= goal && state_.next_landmark > goal) return set_phase(Phase::arrived);
  if (z < std::min(std::max(state_.next_landmark, first_landmark), goal)) return;
  state_.at_landmark = 1;
  state_.next_landmark = z >= goal ? never : std::min(z * landmark_step, goal);
}

Vec3 BoxCourse::compress(const Physics& physics, Epoch& epoch) {
  const double rate = std::abs(state_.strain_rate);
  double length = state_.wanted_length;
  if (past_.length > 0) {
    const auto moving = static_cast<double>(physics.box.dimensions * physics.body_count());
    const double heating = 2 * state_.compressibility * rate * moving / freedom_.total;
    length = std::min({greatest_growth * length, past_.length / past_.flights,
                       greatest_heating / heating,
                       greatest_loss * past_.length / std::abs(past_.gained)});
  }
  state_.wanted_length = std::min({length, greatest_strain / rate, epoch.length});
  shorten(epoch, state_.wanted_length);
  double end = epoch.origin + epoch.length;
  if (end >= state_.duration) {
    end = state_.duration;
    state_.wanted_length = epoch.length = end - epoch.origin;
    set_phase(Phase::last);
  }
  return scaled_size({.size = state_.first_size, .dimensions = physics.box.dimensions},
                     elementary::exp(state_.strain_rate * end));
}

// A mass or an epoch that followed the volume's swings would bias it. So both follow means with a
// memory that grows as the run does, and start afresh only if the gas has plainly changed.
bool BoxCourse::tune_piston(const Physics& physics, Epoch& epoch) {
  if (past_.length == 0) {
    shorten(epoch, state_.wanted_length);
    return false;
  }
  const double swing = std::max(0.5, 5 / std::sqrt(static_cast<double>(physics.body_count())));
  const auto differ = [](double a, double b, double logarithm) {
    return std::max(a, b) > std::min(a, b) * elementary::exp(logarithm);
  };
  const double load =
      (past_.load.x + past_.load.y + past_.load.z) / static_cast<double>(physics.box.dimensions);
  const bool is_far = differ(load, physics.box.pressure.value_or(0) * past_.volume, swing);
  const double longest = std::min(epoch.length, is_far ? hurried_length * state_.pace : never);
  const double rate = std::max(past_.flights / past_.length, 1 / longest);
  const bool feels_its_way = 2 * greatest_growth * past_.length * rate < 1;
  if (is_far || feels_its_way || differ(rate, state_.mean_rate, 2 * swing) ||
      differ(state_.compressibility, state_.stiffness, 1.4 * swing)) {
    state_.memory = 0;
  }
  const double weight = 1 / (1 + state_.memory++ / 4);
  state_.mean_rate += weight * (rate - state_.mean_rate);
  state_.stiffness += weight * (state_.compressibility - state_.stiffness);
  state_.wanted_length = std::min(1 / state_.mean_rate, greatest_growth * state_.wanted_length);
  shorten(epoch, state_.wanted_length);
  return !feels_its_way;
}

// A Langevin piston for the logarithm of each edge.
Vec3 BoxCourse::follow_pressure(const Physics& physics, Epoch& epoch) {
  const Box& box = physics.box;
  if (!tune_piston(physics, epoch)) return box.size;

  const auto bodies = static_cast<double>(physics.body_count());
  const auto axes = static_cast<double>(box.dimensions);
  const double load = box.pressure.value_or(0) * past_.volume;
  // The slope of y Z against y is about Z (Z + 2) / 3, from a thin gas to a jam.
  const double slope = state_.stiffness * (state_.stiffness + 2) / 3;
  const double limit = std::min(greatest_stroke, greatest_squeeze / state_.stiffness);
  const double thermal = std::min(piston_phase / std::sqrt(axes * bodies * slope), limit / 5);
  const double kept = elementary::exp(-thermal * std::sqrt(axes * bodies * slope));

  Random random(physics, Purpose::piston, 0, static_cast<std::uint64_t>(state_.turns++));
  const Vec3 noise = random.normal_vector();
  const double mean_load = (past_.load.x + past_.load.y + past_.load.z) / axes;
  Vec3 size = box.size;
  for (std::size_t k = 0; k < box.dimensions; ++k) {
    const double push =
        thermal * ((box.axes_apart ? past_.load[k] : mean_load) - load) / state_.temperature;
    const double shake = box.axes_apart ? noise[k] : noise.x / std::sqrt(axes);
    double& piston = state_.piston[k];
    piston = std::clamp(kept * (piston + push) + std::sqrt(1 - kept * kept) * shake,
                        -limit / thermal, limit / thermal);
    size[k] *= elementary::exp(std::clamp(thermal * (piston + push / 2), -limit, limit));
  }
  return size;
}

}  // namespace rotorgas
