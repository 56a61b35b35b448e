#pragma once

// Arrays in memory that grow by rows, and groups of them.

#include <cstddef>
#include <string>

#include "rotorgas/arrays/named_arrays.hpp"

namespace rotorgas {

/// Puts the rows of each array of `more` after those of the same path in `arrays`. One that must
/// grow gets room for at least so many `calls`.
void append_rows(NamedArrays& arrays, NamedArrays more, std::size_t calls = 0);

/// Adds `members` to `arrays`, under `group`.
void put_group(NamedArrays& arrays, const std::string& group, NamedArrays members);
/// Takes them out again.
NamedArrays take_group(NamedArrays& arrays, const std::string& group);

}  // namespace rotorgas
