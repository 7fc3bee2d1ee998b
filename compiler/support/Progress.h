#ifndef PRECAST_COMPILER_SUPPORT_PROGRESS_H
#define PRECAST_COMPILER_SUPPORT_PROGRESS_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/StringRef.h"

namespace mlir::precast {

/// One line on standard error that tells of a long step until that ends. It
/// shows only on a terminal. A parent that reads standard error, as the Python
/// package does, names the terminal's descriptor in PRECAST_PROGRESS_FD.
class Progress {
public:
  /// With a `total` of zero there is no count.
  explicit Progress(StringRef label, size_t total = 0);
  Progress(const Progress &) = delete;
  ~Progress();

  void advance();

  /// Removes the line, if any, before something else is printed.
  static void clear();

  /// The label of the innermost step, or empty. A signal handler may ask.
  static StringRef getActivity();

private:
  void draw() const;

  std::string label;
  size_t total;
  size_t done = 0;
  const Progress *outer;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_SUPPORT_PROGRESS_H
