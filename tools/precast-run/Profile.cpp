#include "tools/precast-run/Profile.h"

#include "runtime/extensions/numpy/ReplaceFile.h"
#include "tools/precast-run/Json.h"
#include "tools/precast-run/Printing.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <fstream>

namespace precast::run {

using namespace runtime;

Status Profile::measure(Session &session) {
  Result<std::vector<Step>> steps = recordTimeline(session, method);
  if (!steps.ok())
    return steps.status();
  lastRun = std::move(*steps);
  ++runs;
  for (const Step &step : lastRun) {
    std::vector<double> &byRun = times[step.position];
    byRun.resize(runs);
    byRun.back() += step.durationMs;
  }
  return {};
}

double getMedian(const std::vector<double> &ascending) {
  size_t count = ascending.size();
  return (ascending[(count - 1) / 2] + ascending[count / 2]) / 2;
}

Profile::Summary Profile::summarize() const {
  std::map<uint32_t, size_t> calls;
  for (const Step &step : lastRun)
    ++calls[step.position];
  Summary summary;
  for (auto [position, byRun] : times) {
    byRun.resize(runs);
    std::sort(byRun.begin(), byRun.end());
    double median = getMedian(byRun);
    InstructionInfo info = describeInstruction(program, method, position);
    summary.rows.push_back({position, info, calls[position], median});
    summary.backends[info.backend] += median;
    summary.total += median;
  }
  return summary;
}

void Profile::printTable() const {
  Summary summary = summarize();
  std::sort(summary.rows.begin(), summary.rows.end(),
            [](const Row &lhs, const Row &rhs) {
              return std::pair(lhs.milliseconds, rhs.position) >
                     std::pair(rhs.milliseconds, lhs.position);
            });
  std::printf("%10s %6s %6s  %-8s  %s\n", "ms", "share", "calls", "backend",
              "node");
  for (const Row &row : summary.rows) {
    std::string node = makePrintable(row.info.source);
    if (!row.info.op.empty())
      node += (node.empty() ? "(" : " (") + makePrintable(row.info.op) + ")";
    std::printf("%10.3f %5.1f%% %6zu  %-8s  %s\n", row.milliseconds,
                100 * summary.getShare(row.milliseconds), row.calls,
                makePrintable(row.info.backend).c_str(), node.c_str());
  }
  std::putchar('\n');
  for (const auto &[backend, milliseconds] : summary.backends)
    std::printf("%10.3f %5.1f%% %6s  %-8s  all nodes\n", milliseconds,
                100 * summary.getShare(milliseconds), "",
                makePrintable(backend).c_str());
  std::printf("%10.3f in all (runs: %zu)\n", summary.total, runs);
}

static json::Members identify(uint32_t position, const InstructionInfo &info) {
  json::Members members = {{"instruction", std::to_string(position)},
                           {"source", json::formatString(info.source)},
                           {"backend", json::formatString(info.backend)}};
  if (!info.op.empty())
    members.emplace_back("op", json::formatString(info.op));
  return members;
}

std::string Profile::formatJson() const {
  Summary summary = summarize();
  auto formatTimed = [&](json::Members members, double milliseconds) {
    members.emplace_back("ms", json::formatNumber(milliseconds));
    members.emplace_back("share",
                         json::formatNumber(summary.getShare(milliseconds)));
    return json::formatObject(members);
  };
  json::Members backends;
  for (const auto &[backend, milliseconds] : summary.backends)
    backends.emplace_back(backend, formatTimed({}, milliseconds));
  std::vector<std::string> instructions;
  for (const Row &row : summary.rows) {
    json::Members members = identify(row.position, row.info);
    members.emplace_back("calls", std::to_string(row.calls));
    instructions.push_back(formatTimed(members, row.milliseconds));
  }
  return json::formatObject(
      {{"runs", std::to_string(runs)},
       {"total_ms", json::formatNumber(summary.total)},
       {"backends", json::formatObject(backends)},
       {"instructions", json::formatArray(instructions)}});
}

Status Profile::writeTrace(const std::string &path) const {
  constexpr double kMicrosecondsPerMs = 1000;
  std::vector<std::string> events;
  for (const Step &step : lastRun) {
    InstructionInfo info = describeInstruction(program, method, step.position);
    std::string_view name = !info.source.empty() ? info.source
                            : !info.op.empty()   ? info.op
                                                 : info.backend;
    events.push_back(json::formatObject(
        {{"name", json::formatString(name)},
         {"cat", json::formatString(info.backend)},
         {"ph", json::formatString("X")},
         {"ts", json::formatNumber(step.startMs * kMicrosecondsPerMs)},
         {"dur", json::formatNumber(step.durationMs * kMicrosecondsPerMs)},
         {"pid", "0"},
         {"tid", "0"},
         {"args", json::formatObject(identify(step.position, info))}}));
  }
  return numpy::replaceFile(path, [&](const char *temporary) {
    std::ofstream file(temporary);
    file << json::formatObject({{"traceEvents", json::formatArray(events)}})
         << '\n';
    file.close();
    return file ? Status()
                : Status(StatusCode::SystemError, "{}", std::strerror(errno));
  });
}

} // namespace precast::run
