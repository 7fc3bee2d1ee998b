#include "runtime/backends/qnn/htp/Complaints.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace precast::runtime::qnn {

namespace {

struct Complaints {
  std::mutex mutex;
  std::string text;
};

/// Never destroyed, since the libraries may log while the process exits.
Complaints &getComplaints() {
  static Complaints &complaints = *new Complaints;
  return complaints;
}

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// What lies after `opening` and before `closing` or the end.
std::string_view findBetween(std::string_view text, std::string_view opening,
                             std::string_view closing) {
  size_t start = text.find(opening);
  if (start == std::string_view::npos)
    return {};
  text.remove_prefix(start + opening.size());
  return text.substr(0, text.find(closing));
}

/// The plug-in gives a line to each node of a group that it declines, and then
/// its reason.
std::string describeRefusal(std::string_view entry) {
  std::string op(findBetween(entry, "(", ")"));
  std::string name(
      findBetween(entry, "type: " + op + " Node name: ", " Node index"));
  std::string reason(findBetween(entry, "REASON : ", "\n"));
  return op + " \"" + name + "\": " + reason;
}

/// Empty for an entry that explains nothing.
std::string summarize(std::string_view entry, bool isError) {
  if (entry.rfind("Validation FAILED", 0) == 0)
    return describeRefusal(entry);
  // The backend's own errors come at the plug-in's lowest level.
  if (contains(entry, "<E> "))
    return std::string(findBetween(entry, "<E> ", "\n"));
  return std::string(
      isError || contains(entry, "ValidateOpConfig() failed") ? entry : "");
}

/// Leaves out an entry that repeats the text, or only wraps it.
void append(std::string &text, std::string_view entry, bool isError) {
  constexpr size_t kEnough = 1000;
  std::string line = summarize(entry, isError);
  line.erase(line.find_last_not_of(" .\n") + 1);
  std::replace(line.begin(), line.end(), '\n', ' ');

  bool isConsequence = !text.empty() && (contains(line, text) ||
                                         contains(line, "fallback to CPU EP"));
  if (text.size() < kEnough && !contains(text, line) && !isConsequence)
    text.append(text.empty() ? "" : "; ").append(line);
}

} // namespace

void noteComplaint(std::string_view entry, bool isError) {
  Complaints &complaints = getComplaints();
  std::lock_guard lock(complaints.mutex);
  append(complaints.text, entry, isError);
}

std::string takeComplaints(std::string_view error) {
  Complaints &complaints = getComplaints();
  std::lock_guard lock(complaints.mutex);
  append(complaints.text, error, /*isError=*/true);
  return std::exchange(complaints.text, {});
}

} // namespace precast::runtime::qnn
