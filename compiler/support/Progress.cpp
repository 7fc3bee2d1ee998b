#include "compiler/support/Progress.h"

#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"

#include <atomic>

namespace mlir::precast {

static constexpr StringLiteral kEraseLine = "\r\033[K";
static constexpr size_t kBarWidth = 30;

static std::atomic<bool> isLineShown = false;

Progress::Progress(StringRef label, size_t total) : label(label), total(total) {
  draw();
}

void Progress::advance() {
  ++done;
  draw();
}

void Progress::clear() {
  if (isLineShown.exchange(false))
    llvm::errs() << kEraseLine;
}

void Progress::draw() const {
  if (!llvm::sys::Process::StandardErrIsDisplayed())
    return;
  std::string line = (kEraseLine + label).str();
  if (total > 0) {
    size_t filled = std::min(done, total) * kBarWidth / total;
    line += " [" + std::string(filled, '#') +
            std::string(kBarWidth - filled, ' ') + "] " + std::to_string(done) +
            "/" + std::to_string(total);
  }
  llvm::errs() << line;
  isLineShown = true;
}

} // namespace mlir::precast
