precast_passes(Simplify)
precast_library(PrecastSimplify
  ApplyBackendRewrites.cpp
  FoldIntoLinear.cpp
  Pipeline.cpp
  Recompose.cpp
  SinkTransposes.cpp
  LINK PrecastBackend)
