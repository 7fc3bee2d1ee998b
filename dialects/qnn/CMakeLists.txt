precast_tablegen(QnnOps.td
  QnnDialect.h.inc "-gen-dialect-decls -dialect=qnn"
  QnnDialect.cpp.inc "-gen-dialect-defs -dialect=qnn"
  QnnAttrs.h.inc "-gen-attrdef-decls -attrdefs-dialect=qnn"
  QnnAttrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=qnn"
  QnnEnums.h.inc -gen-enum-decls
  QnnEnums.cpp.inc -gen-enum-defs
  QnnOps.h.inc -gen-op-decls
  QnnOps.cpp.inc -gen-op-defs)

precast_library(PrecastQnnDialect
  ElementwiseOps.cpp
  Encodings.cpp
  ImageOps.cpp
  IndexingOps.cpp
  LinearOps.cpp
  MovementOps.cpp
  NormalizationOps.cpp
  QnnDialect.cpp
  ReductionOps.cpp
  Shapes.cpp
  StructureOps.cpp
  Tensors.cpp
  LINK PrecastGraphDialect PrecastSchema)
