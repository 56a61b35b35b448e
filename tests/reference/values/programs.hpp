#pragma once

// The programs that make the validation's reference values. They share no code with the simulator.
// The units are one diameter, one body mass and kT = 1.

#include <map>
#include <string>

#include "dice.hpp"
#include "estimate.hpp"

namespace reference {

/// A program's numbers by name. main.cpp lists them, with their defaults.
using Options = std::map<std::string, double>;

/// The second and third virial coefficients of a linear body, in units of its volume.
Estimates virial(const Options& options, Dice& dice);

/// Z of a fluid of capsules.
Estimates capsules(const Options& options, Dice& dice);

/// A rotor's impact rate in a dilute gas of rotors or of spheres, over their density.
Estimates rates(const Options& options, Dice& dice);

/// The transport coefficients of a dilute gas of rotors or of spheres.
Estimates encounters(const Options& options, Dice& dice);

/// The transport coefficients of a fluid of smooth elastic spheres.
Estimates spheres(const Options& options, Dice& dice);

/// The kurtosis of a gas of smooth spheres that cools freely, at its true density.
Estimates cooling(const Options& options, Dice& dice);

/// The steady state of a uniform gas of inelastic spheres, by Enskog's equation.
Estimates enskog(const Options& options, Dice& dice);

}  // namespace reference
