// Offering one op to backends, and recording their answers on it.

#ifndef PRECAST_COMPILER_PLACE_OFFERS_H
#define PRECAST_COMPILER_PLACE_OFFERS_H

#include "compiler/backends/Backend.h"

namespace mlir::precast {

/// Removes the placement of `op`, and the reasons of those who declined it.
void clearPlacement(Operation *op);

/// Records why `op` is not on `backend`, and takes it off if it is.
void decline(Operation *op, StringAttr backend, const Twine &reason);

/// Null unless `backend` has declined `op`.
StringAttr getDeclineReason(Operation *op, StringRef backend);

/// Places `op` on the first of `backends` that accepts it and that its pin, if
/// it has one, allows. Those before leave their reasons.
void offer(Operation *op, ArrayRef<NamedBackend> backends, Types types);

/// The end of `backends`, after the delegates.
ArrayRef<NamedBackend> getHosts(ArrayRef<NamedBackend> backends);

/// If `op` is quantized as only a delegate could run it, and none has taken it,
/// makes it a float op and offers that and its conversions to `hosts`.
void expandIfUnplaced(Operation *op, ArrayRef<NamedBackend> hosts);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLACE_OFFERS_H
