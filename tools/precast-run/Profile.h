#ifndef PRECAST_TOOLS_PRECAST_RUN_PROFILE_H
#define PRECAST_TOOLS_PRECAST_RUN_PROFILE_H

#include "runtime/extensions/Timeline.h"

#include <map>
#include <string>

namespace precast::run {

double getMedian(const std::vector<double> &ascending);

/// Where the time of a method goes. An instruction's time is its median over
/// the runs, so that a pause in one run is blamed on none.
class Profile {
public:
  Profile(const runtime::Program &program, const runtime::Method &method)
      : program(program), method(method) {}

  /// Times one more run.
  runtime::Status measure(runtime::Session &session);

  void printTable() const;
  std::string formatJson() const;
  /// The last run, in Chrome's trace event format.
  runtime::Status writeTrace(const std::string &path) const;

private:
  struct Row {
    uint32_t position;
    runtime::InstructionInfo info;
    /// In the last run. A loop makes it more than one.
    size_t calls;
    double milliseconds;
  };
  struct Summary {
    double getShare(double milliseconds) const {
      return total > 0 ? milliseconds / total : 0;
    }

    /// In the program's order.
    std::vector<Row> rows;
    std::map<std::string_view, double> backends;
    double total = 0;
  };

  Summary summarize() const;

  runtime::Program program;
  runtime::Method method;
  /// For each position, its time in each run.
  std::map<uint32_t, std::vector<double>> times;
  std::vector<runtime::Step> lastRun;
  size_t runs = 0;
};

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_PROFILE_H
