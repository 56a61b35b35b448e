#pragma once

// The steps of which a start is made. Each works in a still box.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "model/boundary.hpp"
#include "start/placement.hpp"

namespace rotorgas {

using StartNote = std::function<void(const std::string&)>;

/// Fits the free ones among the given bodies, around those that are held.
void fit_given(const Physics& physics, std::vector<Body>& bodies, const StartNote& note);

/// Adds the bodies of the `chosen` species to `bodies`, which are in the order of their species.
void add_species(const Physics& physics, const InitialConfig& start, const Regions& regions,
                 const std::vector<bool>& chosen, bool on_lattice, std::vector<Body>& bodies,
                 const StartNote& note);

/// The parts of regions that are in a box whose low corner is at `corner`, in its coordinates.
Regions regions_within(const Box& box, Vec3 corner, Regions regions);

/// Moves bodies of the `placed` species until nothing that is driven can strike a body on an axle
/// because of them. Throws JammedStart if there is no room for that.
void protect_axles(const Physics& physics, const InitialConfig& start, const Regions& regions,
                   std::span<const Boundary> strokes, const std::vector<bool>& placed,
                   bool on_lattice, std::vector<Body>& bodies, const StartNote& note);

}  // namespace rotorgas
