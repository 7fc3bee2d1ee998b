precast_passes(Plan)
precast_library(PrecastPlan
  AssignOffsets.cpp
  ConvertToProgram.cpp
  Lifetimes.cpp
  Pipeline.cpp
  ReuseBuffers.cpp
  ScalarPorts.cpp
  LINK PrecastProgramDialect PrecastSupport)
