precast_library(PrecastPipeline
  Compile.cpp
  Registration.cpp
  LINK PrecastCpuBackend PrecastEmit PrecastImport PrecastLower PrecastPartition
       PrecastPlan PrecastQnnBackend PrecastQuantize PrecastSimplify)
