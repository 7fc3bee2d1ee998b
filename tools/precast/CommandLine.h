#ifndef PRECAST_TOOLS_PRECAST_COMMANDLINE_H
#define PRECAST_TOOLS_PRECAST_COMMANDLINE_H

namespace mlir::precast {

/// The whole of `precast`, giving its exit status. `--delegate` accepts any
/// backend that was registered before this call.
int runCommandLine(int argc, char **argv);

} // namespace mlir::precast

#endif // PRECAST_TOOLS_PRECAST_COMMANDLINE_H
