precast_passes(Simplify)
precast_library(PrecastSimplify
  AbsorbConversions.cpp
  AbsorbWeights.cpp
  ApplyBackendRewrites.cpp
  FoldIntoLinear.cpp
  GuardedSoftmax.cpp
  Matchers.cpp
  Norms.cpp
  Pipeline.cpp
  Product.cpp
  Recompose.cpp
  RecomposeAttention.cpp
  SinkTransposes.cpp
  WidenShortFloats.cpp
  LINK PrecastBackend)
