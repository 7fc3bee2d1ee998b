precast_library(PrecastSupport
  ArenaPlanner.cpp
  Diagnostics.cpp
  Grouping.cpp
  Progress.cpp
  LINK PrecastGraphDialect)
