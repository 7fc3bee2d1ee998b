precast_library(PrecastSupport
  ArenaPlanner.cpp
  Diagnostics.cpp
  FolderLock.cpp
  Glob.cpp
  Grouping.cpp
  Headroom.cpp
  Json.cpp
  Machines.cpp
  PendingFile.cpp
  Progress.cpp
  Scheduler.cpp
  TemporaryFolder.cpp
  Text.cpp
  LINK PrecastGraphDialect)
