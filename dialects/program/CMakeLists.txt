precast_tablegen(ProgramOps.td
  ProgramDialect.h.inc "-gen-dialect-decls -dialect=program"
  ProgramDialect.cpp.inc "-gen-dialect-defs -dialect=program"
  ProgramAttrs.h.inc "-gen-attrdef-decls -attrdefs-dialect=program"
  ProgramAttrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=program"
  ProgramEnums.h.inc -gen-enum-decls
  ProgramEnums.cpp.inc -gen-enum-defs
  ProgramTypes.h.inc "-gen-typedef-decls -typedefs-dialect=program"
  ProgramTypes.cpp.inc "-gen-typedef-defs -typedefs-dialect=program"
  ProgramOps.h.inc -gen-op-decls
  ProgramOps.cpp.inc -gen-op-defs)

precast_library(PrecastProgramDialect
  BufferOps.cpp
  InstructionOps.cpp
  ProgramDialect.cpp
  LINK PrecastGraphDialect)
