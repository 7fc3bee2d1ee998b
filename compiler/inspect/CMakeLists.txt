precast_library(PrecastInspect
  Describe.cpp
  Measure.cpp
  Print.cpp
  QnnDelegates.cpp
  LINK PrecastBackend PrecastModule PrecastSchema PrecastSupport)
