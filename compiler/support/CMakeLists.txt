precast_library(PrecastSupport
  ArenaPlanner.cpp
  Diagnostics.cpp
  Grouping.cpp
  Headroom.cpp
  Json.cpp
  Machines.cpp
  Progress.cpp
  Scheduler.cpp
  TemporaryFolder.cpp
  Text.cpp
  LINK PrecastGraphDialect)
