precast_passes(Emit)
find_library(PRECAST_XXHASH_LIBRARY xxhash REQUIRED)
precast_library(PrecastEmit
  Emit.cpp
  HeaderWriter.cpp
  InstructionWriter.cpp
  MethodWriter.cpp
  ObjectWriter.cpp
  ProgramWriter.cpp
  WeightsWriter.cpp
  LINK PrecastInspect PrecastPlan PrecastModule PrecastSchema PrecastSupport
       ${PRECAST_XXHASH_LIBRARY})
