#pragma once

// The library's messages name no flag. Here they get the program's.

#include <exception>
#include <string>

namespace rotorgas::cli {

void print_error(const std::exception& error);
void print_warning(const std::string& warning);

}  // namespace rotorgas::cli
