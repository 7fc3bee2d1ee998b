#ifndef PRECAST_RUNTIME_BACKENDS_QNN_HTP_COMPLAINTS_H
#define PRECAST_RUNTIME_BACKENDS_QNN_HTP_COMPLAINTS_H

#include <string>
#include <string_view>

namespace precast::runtime::qnn {

/// Keeps an entry of the libraries' log if it explains a failure. Their
/// statuses say little more than that there was one. Any thread may call these.
void noteComplaint(std::string_view entry, bool isError);

/// The first few that are kept and then `error`, on one line. They are then
/// forgotten. `error` is never kept, where another thread could take it.
std::string takeComplaints(std::string_view error);

} // namespace precast::runtime::qnn

#endif // PRECAST_RUNTIME_BACKENDS_QNN_HTP_COMPLAINTS_H
