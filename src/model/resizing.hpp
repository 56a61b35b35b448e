#pragma once

// What can be said beforehand of a box that is compressed, or held at a pressure.

#include <optional>

#include "model/drives/drive.hpp"

namespace rotorgas {

/// Gaps are then about 1e-9 diameters, and rounding would soon show. No compression goes further.
inline constexpr double greatest_compressibility = 1e9;
/// Above this rate, the box would close in faster than bodies can get out of each other's way.
inline constexpr double greatest_compression_rate = 1;

/// What the box's compression or pressure cannot go with.
std::optional<DriveFault> resizing_fault(const Physics& physics);

/// The temperature that a thermostat sets, which a resizing box then takes for its own.
std::optional<double> thermostat_temperature(const Physics& physics);
/// |d ln L / dt| of the box's compression, for a gas at `temperature`.
double strain_rate(const Physics& physics, double temperature);
/// The logarithm of the factor by which each edge must grow for the gas to have a `packing`.
double strain_to(const Physics& physics, double packing);
/// The size of a box whose edges have grown by a `factor`.
Vec3 scaled_size(const Box& box, double factor);

}  // namespace rotorgas
