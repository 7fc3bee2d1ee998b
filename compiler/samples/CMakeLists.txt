precast_library(PrecastSamples
  Samples.cpp
  LINK PrecastModule PrecastNumpy)
