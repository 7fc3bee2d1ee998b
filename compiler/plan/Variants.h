// What the variants of a method must share, and what they pool.

#ifndef PRECAST_COMPILER_PLAN_VARIANTS_H
#define PRECAST_COMPILER_PLAN_VARIANTS_H

#include "dialects/graph/Methods.h"

namespace mlir::precast {

/// Checks that the variants of a method differ only in their extents, and in
/// the ints that they fix.
LogicalResult verifyVariants(const graph::MethodVariants &method);

/// The reports of all the variants, as attributes of their one method.
NamedAttrList mergeReports(const graph::MethodVariants &method);

} // namespace mlir::precast

#endif // PRECAST_COMPILER_PLAN_VARIANTS_H
