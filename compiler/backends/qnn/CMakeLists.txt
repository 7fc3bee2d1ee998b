precast_passes(Qnn)
precast_library(PrecastQnnBackend
  Backend.cpp
  ConvertPartitions.cpp
  Decompositions.cpp
  GraphWriter.cpp
  Islands.cpp
  OpSupport.cpp
  Patterns.cpp
  Serialize.cpp
  Soc.cpp
  LINK PrecastBackend PrecastQnnDialect PrecastSchema PrecastSupport)
