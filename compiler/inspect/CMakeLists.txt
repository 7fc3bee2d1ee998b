precast_library(PrecastInspect
  Describe.cpp
  Print.cpp
  LINK PrecastRunner PrecastSchema PrecastSupport)
