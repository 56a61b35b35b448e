#pragma once

namespace rotorgas {

/// What is said of `initial.planar`.
inline constexpr const char* planar_note =
    "the bodies lie and move in one plane and never leave it, so theory for three dimensions is "
    "left out; temperatures and pressures still count three";

}  // namespace rotorgas
