precast_passes(Emit)
find_library(PRECAST_XXHASH_LIBRARY xxhash REQUIRED)
precast_library(PrecastEmit
  Emit.cpp
  InstructionWriter.cpp
  MethodWriter.cpp
  ProgramWriter.cpp
  WeightsWriter.cpp
  LINK PrecastPlan PrecastModule PrecastSchema ${PRECAST_XXHASH_LIBRARY})
