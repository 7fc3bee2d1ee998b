#include "tools/precast/Crashes.h"

#include "compiler/support/Progress.h"
#include "tools/precast/Commands.h"
#include "llvm/Support/Signals.h"

#include <csignal>
#include <unistd.h>

namespace mlir::precast {

static constexpr std::pair<int, const char *> kCrashes[] = {
    {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},
    {SIGILL, "SIGILL"},   {SIGSEGV, "SIGSEGV"}, {SIGTRAP, "SIGTRAP"}};

static constexpr char kAdvice[] =
    "note: this is a bug in Precast " PRECAST_VERSION
    ", unless a file changed while it was being read\n"
    "note: to make a reproducer, run `precast compile` again with --reproducer "
    "crash.mlir; "
    "`precast-opt --run-reproducer crash.mlir` then repeats the stage that "
    "crashed\n"
    "note: that file holds the model's weights; if none is written, the "
    "command and its files "
    "are the reproducer\n";

static void reportCrash(int signal) {
  // The heap may be corrupt, and tracing the stack could then wait for ever.
  constexpr unsigned kPatienceSeconds = 10;
  std::signal(SIGALRM, [](int) { std::_Exit(kCrashed); });
  alarm(kPatienceSeconds);

  llvm::sys::RunInterruptHandlers();
  Progress::clear();
  printSeverity(llvm::errs(), "error: ", raw_ostream::RED);
  llvm::errs() << "crashed";
  for (auto [number, name] : kCrashes)
    if (number == signal)
      llvm::errs() << " with " << name;
  if (StringRef activity = Progress::getActivity(); !activity.empty())
    llvm::errs() << " while " << activity;
  llvm::errs() << '\n' << kAdvice;
  llvm::sys::PrintStackTrace(llvm::errs(), /*Depth=*/40);
  std::_Exit(kCrashed);
}

[[noreturn]] static void reportNoMemory() {
  llvm::sys::RunInterruptHandlers();
  Progress::clear();
  StringRef activity = Progress::getActivity();
  std::_Exit(fail(kRefused, Twine("out of memory") +
                                (activity.empty() ? "" : " while ") +
                                activity));
}

void handleCrashes() {
  std::set_new_handler(reportNoMemory);
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { reportNoMemory(); });

  // A stack of its own, since the crash may be that the usual one is full.
  static char memory[1 << 18];
  stack_t stack = {};
  stack.ss_sp = memory;
  stack.ss_size = sizeof(memory);
  sigaltstack(&stack, nullptr);
  // LLVM installs its handlers once, so these must come after.
  llvm::sys::SetInterruptFunction(nullptr);
  struct sigaction action = {};
  action.sa_handler = reportCrash;
  action.sa_flags = SA_ONSTACK;
  for (auto [number, name] : kCrashes)
    sigaction(number, &action, nullptr);
}

} // namespace mlir::precast
