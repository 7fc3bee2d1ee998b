#include "tools/precast/CommandLine.h"

int main(int argc, char **argv) {
  return mlir::precast::runCommandLine(argc, argv);
}
