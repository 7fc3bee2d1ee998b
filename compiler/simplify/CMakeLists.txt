precast_passes(Simplify)
precast_library(PrecastSimplify
  AbsorbConversions.cpp
  ApplyBackendRewrites.cpp
  FoldIntoLinear.cpp
  Pipeline.cpp
  Recompose.cpp
  SinkTransposes.cpp
  LINK PrecastBackend)
