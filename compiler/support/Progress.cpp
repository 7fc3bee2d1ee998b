#include "compiler/support/Progress.h"

#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <atomic>

namespace mlir::precast {

static constexpr StringLiteral kEraseLine = "\r\033[K";
static constexpr size_t kBarWidth = 30;

static std::atomic<bool> isLineShown = false;
static std::atomic<const Progress *> innermost = nullptr;

/// Null if there is none.
static llvm::raw_fd_ostream *getTerminal() {
  static std::unique_ptr<llvm::raw_fd_ostream> terminal = [] {
    int descriptor = 2;
    if (const char *given = std::getenv("PRECAST_PROGRESS_FD"))
      StringRef(given).getAsInteger(10, descriptor);
    return llvm::sys::Process::FileDescriptorIsDisplayed(descriptor)
               ? std::make_unique<llvm::raw_fd_ostream>(
                     descriptor, /*shouldClose=*/false, /*unbuffered=*/true)
               : nullptr;
  }();
  return terminal.get();
}

static void show(StringRef text) {
  *getTerminal() << text;
  // A terminal that has gone is no reason to fail.
  getTerminal()->clear_error();
}

Progress::Progress(StringRef label, size_t total)
    : label(label), total(total), outer(innermost.exchange(this)) {
  draw();
}

Progress::~Progress() {
  innermost = outer;
  clear();
}

StringRef Progress::getActivity() {
  const Progress *step = innermost;
  return step ? StringRef(step->label) : "";
}

void Progress::advance() {
  ++done;
  draw();
}

void Progress::clear() {
  if (isLineShown.exchange(false))
    show(kEraseLine);
}

void Progress::draw() const {
  if (!getTerminal())
    return;
  std::string line = (kEraseLine + label).str();
  if (total > 0) {
    size_t filled = std::min(done, total) * kBarWidth / total;
    line += " [" + std::string(filled, '#') +
            std::string(kBarWidth - filled, ' ') + "] " + std::to_string(done) +
            "/" + std::to_string(total);
  }
  show(line);
  isLineShown = true;
}

} // namespace mlir::precast
