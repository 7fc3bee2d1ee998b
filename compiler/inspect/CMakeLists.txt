precast_library(PrecastInspect
  Describe.cpp
  Print.cpp
  LINK PrecastBackend PrecastModule PrecastSchema PrecastSupport)
