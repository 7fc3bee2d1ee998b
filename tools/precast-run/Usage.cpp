#include "tools/precast-run/Usage.h"

#include <cstring>
#include <numeric>

namespace precast::run {

using Words = std::vector<std::string>;

void addVersionFlag(CLI::App &app) {
  app.set_version_flag("--version", app.get_name() + " " PRECAST_VERSION);
}

static size_t countEdits(const std::string &from, const std::string &to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char character : from) {
    size_t diagonal = row[0]++;
    for (size_t column = 1; column < row.size(); ++column) {
      size_t replaced = diagonal + (character != to[column - 1] ? 1 : 0);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

/// Empty unless one of `choices` starts with `word`, or is a few edits from it.
static std::string suggest(const std::string &word, const Words &choices) {
  constexpr size_t kShortestStart = 5;
  std::string lower = CLI::detail::to_lower(word), best;
  size_t least = std::max<size_t>(word.size() / 3, 1) + 1;
  for (const std::string &choice : choices) {
    size_t edits = word.size() >= kShortestStart && choice.rfind(lower, 0) == 0
                       ? 1
                       : countEdits(lower, CLI::detail::to_lower(choice));
    if (edits < least) {
      least = edits;
      best = choice;
    }
  }
  return best.empty() ? "" : "; did you mean " + best + "?";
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
