#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace rotorgas::cli {

/// What the program tells the shell.
enum class Status { done = 0, failed = 1, bad_input = 2, stopped = 75 };

/// One positional argument or option of a command.
struct Option {
  enum class Kind { flag, value, required, repeated, several };  ///< `several`: one or more words

  std::string names;  ///< "CONFIG", "--json" or "-o,--output"; the last name looks it up
  Kind kind = Kind::flag;
  std::string help;
  std::string value_name;  ///< stands for the value in the help, such as "FILE"
};

/// What the user typed, by the last name of each option.
struct Arguments {
  std::map<std::string, std::vector<std::string>> given;

  bool has(const std::string& name) const { return given.contains(name); }
  std::string text(const std::string& name, const std::string& fallback = {}) const;
  std::vector<std::string> list(const std::string& name) const;
  /// Throws InputError, naming the option, unless its value is a finite number from `least` up.
  std::optional<double> number(const std::string& name, double least) const;
  /// The same for a whole number from `least` to `most`.
  std::optional<std::int64_t> integer(const std::string& name, std::int64_t least,
                                      std::int64_t most) const;
};

/// One subcommand. An InputError from its action ends the program with Status::bad_input, and any
/// other exception with Status::failed.
struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;  ///< whole command lines
  std::vector<Option> options;
  std::function<Status(const Arguments&)> action;
};

/// Parses the command line, and carries out the command that it names.
Status dispatch(const std::vector<Command>& commands, int argc, const char* const* argv);

/// These put the program's flags into a message of the library's.
void print_error(const std::exception& error);
void print_warning(const std::string& warning);

// Each command has its own file, and an entry in main.cpp.
Command run_command();
Command check_command();
Command ensemble_command();
Command analyze_command();
Command report_command();
Command export_command();
Command copy_command();
Command impact_command();
Command bench_command();

}  // namespace rotorgas::cli
