precast_passes(Emit)
find_library(PRECAST_XXHASH_LIBRARY xxhash REQUIRED)
precast_library(PrecastEmit
  Emit.cpp
  FolderLock.cpp
  HeaderWriter.cpp
  InstructionWriter.cpp
  MethodWriter.cpp
  ObjectWriter.cpp
  PendingFile.cpp
  ProgramWriter.cpp
  WeightsWriter.cpp
  LINK PrecastInspect PrecastPlan PrecastModule PrecastSchema ${PRECAST_XXHASH_LIBRARY})
