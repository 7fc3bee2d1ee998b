#include "compiler/support/Diagnostics.h"

#include "compiler/support/Colors.h"
#include "compiler/support/Progress.h"
#include "dialects/graph/GraphOps.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::precast {

std::string describeSource(Location loc) {
  return llvm::join(graph::getSourceNames(loc), ", ");
}

std::string describeOp(Operation *op) {
  return "node \"" + makePrintable(describeSource(op->getLoc())) + "\" (" +
         op->getName().stripDialect().str() + ")";
}

std::string makePrintable(StringRef text, bool keepLayout) {
  std::string printable;
  for (unsigned char byte : text) {
    bool isLayout = byte == '\n' || byte == '\t';
    if ((byte < ' ' || byte == 0x7f) && !(keepLayout && isLayout))
      printable += "\\x" + llvm::utohexstr(byte, /*LowerCase=*/true, 2);
    else
      printable += byte;
  }
  return printable;
}

static void print(Diagnostic &diagnostic, raw_ostream &stream) {
  Progress::clear();
  switch (diagnostic.getSeverity()) {
  case DiagnosticSeverity::Error:
    printSeverity(stream, "error: ", raw_ostream::RED);
    break;
  case DiagnosticSeverity::Warning:
    printSeverity(stream, "warning: ", raw_ostream::MAGENTA);
    break;
  case DiagnosticSeverity::Note:
  case DiagnosticSeverity::Remark:
    printSeverity(stream, "note: ", raw_ostream::CYAN);
    break;
  }
  Location loc = diagnostic.getLocation();
  SmallVector<StringRef> names = graph::getSourceNames(loc);
  if (!names.empty())
    stream << "node \"" << makePrintable(names.front()) << "\": ";
  else if (auto text = loc->findInstanceOf<FileLineColLoc>())
    stream << makePrintable(text.getFilename()) << ':' << text.getLine() << ':'
           << text.getColumn() << ": ";
  stream << makePrintable(diagnostic.str(), /*keepLayout=*/true) << '\n';
  for (Diagnostic &note : diagnostic.getNotes())
    print(note, stream);
}

UserDiagnosticHandler::UserDiagnosticHandler(MLIRContext *context,
                                             raw_ostream &stream)
    : ScopedDiagnosticHandler(context, [this, &stream](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() != DiagnosticSeverity::Warning ||
            warnings
                .insert(describeSource(diagnostic.getLocation()) +
                        diagnostic.str())
                .second)
          print(diagnostic, stream);
      }) {
  context->printOpOnDiagnostic(false);
}

} // namespace mlir::precast
