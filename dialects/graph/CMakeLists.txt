precast_tablegen(GraphOps.td
  GraphDialect.h.inc "-gen-dialect-decls -dialect=graph"
  GraphDialect.cpp.inc "-gen-dialect-defs -dialect=graph"
  GraphAttrs.h.inc "-gen-attrdef-decls -attrdefs-dialect=graph"
  GraphAttrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=graph"
  GraphEnums.h.inc -gen-enum-decls
  GraphEnums.cpp.inc -gen-enum-defs
  GraphOps.h.inc -gen-op-decls
  GraphOps.cpp.inc -gen-op-defs)
precast_tablegen(GraphInterfaces.td
  GraphInterfaces.h.inc -gen-op-interface-decls
  GraphInterfaces.cpp.inc -gen-op-interface-defs)

precast_library(PrecastGraphDialect
  Agreement.cpp
  Builder.cpp
  Constants.cpp
  ControlOps.cpp
  ElementwiseOps.cpp
  Expansion.cpp
  Extent.cpp
  ExtentOps.cpp
  GraphDialect.cpp
  KernelInvocation.cpp
  KernelOps.cpp
  LinearOps.cpp
  Methods.cpp
  MovementOps.cpp
  ReductionOps.cpp
  Reports.cpp
  ScaledSizes.cpp
  SizeFolding.cpp
  States.cpp
  StructureOps.cpp
  Types.cpp
  Window.cpp
  LINK PrecastKernels)
