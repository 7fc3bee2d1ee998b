precast_library(PrecastPipeline
  Compile.cpp
  Registration.cpp
  LINK PrecastCpuBackend PrecastEmit PrecastImport PrecastLower PrecastPartition
       PrecastPlan PrecastPorts PrecastQnnBackend PrecastQuantize
       PrecastSimplify)
