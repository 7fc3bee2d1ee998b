precast_library(PrecastPipeline
  Compile.cpp
  FileLedger.cpp
  Registration.cpp
  Targets.cpp
  LINK PrecastCpuBackend PrecastEmit PrecastExport PrecastImport PrecastLower
       PrecastPartition PrecastPlan PrecastPorts PrecastQnnBackend
       PrecastQuantize PrecastSimplify)
