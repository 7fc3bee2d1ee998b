precast_passes(Ports)
precast_library(PrecastPorts
  TakeFrames.cpp
  UseIntegerPorts.cpp
  LINK PrecastGraphDialect)
