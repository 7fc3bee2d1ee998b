// The files of --inputs and --outputs: NumPy's, and TVM's.

#ifndef PRECAST_TOOLS_PRECAST_RUN_TENSORFILES_H
#define PRECAST_TOOLS_PRECAST_RUN_TENSORFILES_H

#include "tools/precast-run/Inputs.h"

namespace precast::run {

/// The contents say which format it is. A lone .npy or blob gives one array
/// with no name. TVM's 1-bit integers, its older form of bool, become bools.
Result<Arrays> readTensorFile(const std::string &path);

/// Writes .params or, for one array, .npy or .tensor if the name ends so; else
/// .npz.
runtime::Status writeTensorFile(const std::string &path, const Arrays &arrays);

} // namespace precast::run

#endif // PRECAST_TOOLS_PRECAST_RUN_TENSORFILES_H
