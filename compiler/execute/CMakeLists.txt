precast_library(PrecastExecute
  HostProgram.cpp
  LINK PrecastCpuBackend PrecastEmit PrecastLower PrecastPartition PrecastPlan
       PrecastModule)
