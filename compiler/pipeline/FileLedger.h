#ifndef PRECAST_COMPILER_PIPELINE_FILELEDGER_H
#define PRECAST_COMPILER_PIPELINE_FILELEDGER_H

#include "compiler/pipeline/Compile.h"
#include "compiler/support/PendingFile.h"

namespace mlir::precast {

/// The files that a compile reads and writes.
class FileLedger {
public:
  /// `emitted` starts with the program.
  FileLedger(const CompileOptions &options, std::vector<std::string> emitted);

  /// For those that only reading the others reveals.
  void addModelFile(const std::string &path) {
    add(path, "a file of the model");
  }
  void addSampleFile(const std::string &path) { add(path, "the samples"); }

  /// No file that is written may be one that is read, or be written twice.
  /// One whose name is derived may replace only an earlier compile's.
  LogicalResult verify(Location loc) const;

  /// Writes that the program depends on all that was read, in Make's syntax.
  LogicalResult writeRule(PendingFile &file, Location loc) const;

private:
  void add(const std::string &path, StringRef role);

  /// With what each is to the user.
  std::map<std::string, StringRef> read;
  std::vector<std::string> written;
  /// Those of them that the user did not name.
  std::vector<std::string> derived;
};

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PIPELINE_FILELEDGER_H
