precast_library(PrecastErrors
  ErrorSums.cpp
  OutputErrors.cpp
  Parts.cpp
  Reals.cpp
  LINK PrecastGraphDialect)

# Apart, because the quantizer needs the first and this needs the quantizer.
precast_library(PrecastCompare
  Compare.cpp
  LayerErrors.cpp
  PortMap.cpp
  Probes.cpp
  Reachability.cpp
  Report.cpp
  LINK PrecastErrors PrecastExecute PrecastPipeline PrecastSamples)
