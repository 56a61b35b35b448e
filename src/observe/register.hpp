#pragma once

// The declarations of all observables, and the questions that other modules ask of them.

#include <string>
#include <string_view>
#include <vector>

#include "observe/declaration.hpp"

namespace rotorgas {

/// The part of a pattern that stands for a species' stored name.
inline constexpr std::string_view species_part = "{species}";

/// The one series that belongs to no observable.
inline constexpr const char* sample_times_path = "series/time";

/// It is there only if the box changes its size.
inline constexpr const char* packing_path = "series/packing_fraction";
inline constexpr const char* packing_description = "The packing fraction";

/// What is said of `initial.planar`.
inline constexpr const char* planar_note =
    "the bodies lie and move in one plane and never leave it, so theory for three dimensions is "
    "left out; temperatures and pressures still count three";

const std::vector<ObservableKind>& observable_kinds();
/// Every key that an observable declares, once, in order of name.
const std::vector<ObserveKey>& declared_observe_keys();
/// Those of all observables, events_table and stage_table.
const std::vector<const TableKind*>& declared_tables();

/// The parts of a path or a pattern, between its slashes.
std::vector<std::string_view> split_path(std::string_view path);
bool matches(std::string_view pattern, std::string_view path);

/// The declaration of a stored array; null for any other path, such as that of an error.
const Output* find_output(std::string_view path);
/// The declaration of an array that an observable names, or of the curve whose errors it holds.
/// Throws std::logic_error if there is none.
const Output& declared_output(std::string_view path);
/// The declaration of an estimate, or the defaults if it has none.
const Quantity& find_quantity(std::string_view path);

/// The first of `patterns` that a species' name could collide with; empty if none can.
std::string colliding_pattern(const std::vector<std::string>& patterns);

/// The cost of all observables that `config` turns on.
ObserveCost observe_cost(const Config& config);
/// What those observables have to say in place of a number.
Notes observable_notes(const Config& config, const Estimates& estimates);

}  // namespace rotorgas
