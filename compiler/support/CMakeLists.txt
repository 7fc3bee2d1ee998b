precast_library(PrecastSupport
  ArenaPlanner.cpp
  Diagnostics.cpp
  Grouping.cpp
  Json.cpp
  Machines.cpp
  Progress.cpp
  Scheduler.cpp
  TemporaryFolder.cpp
  LINK PrecastGraphDialect)
