#ifndef PRECAST_RUNTIME_BACKENDS_QNN_HTP_LIBRARIES_H
#define PRECAST_RUNTIME_BACKENDS_QNN_HTP_LIBRARIES_H

#include "runtime/core/Result.h"

#include <string>

namespace precast::runtime::qnn {

/// What to give `dlopen`: absolute paths, or bare names for it to search for.
struct Libraries {
  std::string onnxRuntime;
  std::string plugIn;
  std::string htp;
};

/// `folder` is that of the onnxruntime_qnn wheel, the site-packages around it,
/// or one that holds all three. If it is empty, PRECAST_QNN_LIBS names it, and
/// without that the search is left to the system's loader.
Result<Libraries> findLibraries(std::string_view folder);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_HTP_LIBRARIES_H
