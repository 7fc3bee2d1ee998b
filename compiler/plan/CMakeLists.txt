precast_passes(Plan)
precast_library(PrecastPlan
  AssignOffsets.cpp
  BodyBuilder.cpp
  ConvertToProgram.cpp
  ExtentRegisters.cpp
  Lifetimes.cpp
  Pipeline.cpp
  ReuseBuffers.cpp
  ScalarPorts.cpp
  StateMemory.cpp
  VariantChoice.cpp
  Variants.cpp
  LINK PrecastProgramDialect PrecastSupport)
