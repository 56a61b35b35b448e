#pragma once

// The steps to a random start. Each gives the same bits on any number of threads.

#include <cstdint>
#include <vector>

#include "rotorgas/setup/config.hpp"

namespace rotorgas {

/// Bodies at random places and in random directions, clear of the walls where they easily can be.
std::vector<Body> scatter_bodies(const Physics& physics);

/// Draws again for bodies that overlap, which suits a thin gas. Returns whether none are left.
bool redraw_overlapping(const Physics& physics, std::vector<Body>& bodies);

/// Pushes overlapping bodies apart, at any density short of jamming. Throws InputError beyond it.
void relax_overlaps(const Physics& physics, std::vector<Body>& bodies);

/// Gives the bodies the temperatures of `config.initial` exactly, and no total momentum.
void draw_velocities(const Config& config, std::vector<Body>& bodies);

/// The numbers of the bodies in an order that keeps neighbours in space near in memory.
std::vector<std::uint32_t> spatial_order(const Physics& physics, const std::vector<Body>& bodies);

}  // namespace rotorgas
