#pragma once

#include "observe/averages.hpp"

namespace rotorgas {

/// Of a box under a pressure, over the present span: it has the mean volume and the mean shape.
Vec3 mean_box_size(const Averages& averages);

}  // namespace rotorgas
