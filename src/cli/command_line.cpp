// The only file that sees CLI11, which is slow to compile.

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/command.hpp"
#include "rotorgas/model/errors.hpp"

namespace rotorgas::cli {
namespace {

std::string lookup_name(const Option& option) {
  return option.names.substr(option.names.rfind(',') + 1);
}

void declare(CLI::App& app, const Command& command) {
  CLI::App* const parser = app.add_subcommand(command.name, command.summary);
  for (const Option& option : command.options) {
    if (option.kind == Option::Kind::flag) {
      parser->add_flag(option.names, option.help)->disable_flag_override();
      continue;
    }
    CLI::Option* const added = parser->add_option(option.names, CLI::callback_t{}, option.help);
    added->type_name(option.value_name)->required(option.kind == Option::Kind::required);
    if (option.kind == Option::Kind::repeated) added->take_all();
    if (option.kind == Option::Kind::several)
      added->required()->expected(1, -1)->allow_extra_args();
  }
  std::string footer = "Examples:";
  for (const std::string& example : command.examples) footer += "\n  " + example;
  parser->footer(footer);
}

std::string overview(const std::vector<Command>& commands) {
  std::string text = "Examples:";
  for (const Command& command : commands) {
    if (!command.examples.empty()) text += "\n  " + command.examples.front();
  }
  return text +
         "\n\n'rotorgas COMMAND --help' shows a command's options and more examples.\n"
         "Exit status: 0 done, 1 failed while running, 2 bad input, 75 stopped and resumable.";
}

}  // namespace

Status dispatch(const std::vector<Command>& commands, int argc, const char* const* argv) {
  CLI::App app("Exact, parallel simulation of a gas of rigid rotors and spheres.", "rotorgas");
  app.set_version_flag("--version", "rotorgas " ROTORGAS_VERSION);
  app.require_subcommand(0, 1);
  for (const Command& command : commands) declare(app, command);
  app.footer(overview(commands));

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Status::done;
  } catch (const CLI::ParseError& error) {
    const auto chosen = app.get_subcommands();
    const std::string name = chosen.empty() ? "" : chosen.front()->get_name() + " ";
    throw InputError(std::string(error.what()) + "\nSee 'rotorgas " + name + "--help'.");
  }

  for (const Command& command : commands) {
    const CLI::App* const parser = app.get_subcommand(command.name);
    if (!parser->parsed()) continue;
    Arguments arguments;
    for (const Option& option : command.options) {
      const CLI::Option* const parsed = parser->get_option(lookup_name(option));
      if (parsed->count() > 0) arguments.given[lookup_name(option)] = parsed->results();
    }
    return command.action(arguments);
  }
  throw InputError("name a command\n\n" + app.help());
}

}  // namespace rotorgas::cli
