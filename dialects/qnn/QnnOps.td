#ifndef PRECAST_DIALECTS_QNN_QNNOPS_TD
#define PRECAST_DIALECTS_QNN_QNNOPS_TD

include "dialects/qnn/ElementwiseOps.td"
include "dialects/qnn/ImageOps.td"
include "dialects/qnn/IndexingOps.td"
include "dialects/qnn/LinearOps.td"
include "dialects/qnn/MovementOps.td"
include "dialects/qnn/NormalizationOps.td"
include "dialects/qnn/ReductionOps.td"
include "dialects/qnn/StructureOps.td"

#endif // PRECAST_DIALECTS_QNN_QNNOPS_TD
