#include "tools/precast-run/Usage.h"

#include "runtime/extensions/Spelling.h"

#include <csignal>
#include <cstring>

namespace precast::run {

using runtime::suggest;
using Words = std::vector<std::string>;

void ignoreWriteSignals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
}

void addVersionFlag(CLI::App &app) {
  app.set_version_flag("--version", app.get_name() + " " PRECAST_VERSION);
}

std::string toBytes(const std::string &size) {
  const std::pair<const char *, double> units[] = {
      {"", 1},         {"b", 1},    {"k", 1e3},     {"kb", 1e3},
      {"kib", 0x1p10}, {"m", 1e6},  {"mb", 1e6},    {"mib", 0x1p20},
      {"g", 1e9},      {"gb", 1e9}, {"gib", 0x1p30}};
  std::string digits = size.substr(0, size.find_first_not_of("0123456789."));
  std::string given = CLI::detail::trim_copy(size.substr(digits.size()));
  double number = 0;
  for (auto [unit, bytes] : units)
    if (runtime::equalsIgnoringCase(given, unit) &&
        CLI::detail::lexical_cast(digits, number) && number * bytes < 0x1p63)
      return std::to_string(std::llround(number * bytes));
  throw CLI::ValidationError("expected a size such as 1.5MB or 256KiB, found " +
                             size);
}

static Words getFlags(const CLI::App &command) {
  Words flags;
  for (const CLI::Option *option : command.get_options())
    for (const std::string &name : option->get_lnames())
      flags.push_back("--" + name);
  return flags;
}

/// For the two ways in which a check lists what it takes: `WORD not in {A,B}`
/// and `"WORD"; there are: A, B`.
static std::string suggestListed(const std::string &message) {
  for (auto [opening, marker] :
       {std::pair(' ', " not in {"), std::pair('"', "\"; there are: ")}) {
    size_t end = message.rfind(marker);
    size_t start = end == std::string::npos || end == 0
                       ? std::string::npos
                       : message.rfind(opening, end - 1);
    if (start == std::string::npos)
      continue;
    Words choices =
        CLI::detail::split(message.substr(end + std::strlen(marker)), ',');
    for (std::string &choice : choices)
      CLI::detail::trim(choice, " }");
    return suggest(message.substr(start + 1, end - start - 1), choices);
  }
  return "";
}

/// An unknown word is the cause, though CLI11 may complain first of what is
/// missing without it.
static std::string findMistake(const CLI::App &command,
                               const Words &arguments) {
  Words flags = getFlags(command), commands;
  for (const CLI::App *each : command.get_subcommands(nullptr))
    commands.push_back(each->get_name());
  for (const std::string &argument : arguments) {
    if (argument == "--")
      break;
    std::string flag = argument.substr(0, argument.find('='));
    if (flag.rfind("--", 0) == 0 &&
        std::find(flags.begin(), flags.end(), flag) == flags.end())
      return "there is no option " + flag + suggest(flag, flags);
    if (!commands.empty() && argument.rfind('-', 0) != 0)
      return "there is no command " + argument + suggest(argument, commands);
  }
  return "";
}

std::string explainUsage(const CLI::App &app, const CLI::ParseError &error,
                         int argc, char **argv) {
  const CLI::App *command = &app;
  std::string name = app.get_name();
  Words arguments(argv + std::min(argc, 1), argv + argc);
  for (const CLI::App *each : app.get_subcommands(nullptr))
    if (!arguments.empty() && arguments.front() == each->get_name())
      command = each;
  if (command != &app)
    name += " " + command->get_name();
  std::string message = findMistake(*command, arguments);
  if (message.empty())
    message = error.what() + suggestListed(error.what());
  return message + " (see " + name + " --help)";
}

} // namespace precast::run
