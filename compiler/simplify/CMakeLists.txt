precast_passes(Simplify)
precast_library(PrecastSimplify
  ApplyBackendRewrites.cpp
  FoldIntoLinear.cpp
  Pipeline.cpp
  SinkTransposes.cpp
  LINK PrecastBackend)
