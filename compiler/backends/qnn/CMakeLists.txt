precast_passes(Qnn)
precast_library(PrecastQnnBackend
  Backend.cpp
  BuildContexts.cpp
  ConvertPartitions.cpp
  EncodingWriter.cpp
  Faults.cpp
  GraphWriter.cpp
  HoistRelabelings.cpp
  OpSupport.cpp
  OpTable.cpp
  Options.cpp
  Patterns.cpp
  QuantizerRules.cpp
  Serialize.cpp
  Soc.cpp
  SupportTable.cpp
  rewrites/Axes.cpp
  rewrites/Decompositions.cpp
  rewrites/GivenEncodings.cpp
  rewrites/Integers.cpp
  rewrites/Masks.cpp
  rewrites/Ranks.cpp
  rewrites/Windows.cpp
  LINK PrecastBackend PrecastExport PrecastQnnDialect PrecastQnnRuntime PrecastSchema
    PrecastSimplify PrecastSupport)
