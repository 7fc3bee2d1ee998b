precast_library(PrecastInspect
  Describe.cpp
  Print.cpp
  LINK PrecastBackend PrecastRunner PrecastSchema PrecastSupport)
