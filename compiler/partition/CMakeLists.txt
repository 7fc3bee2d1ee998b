precast_passes(Partition)
precast_library(PrecastPartition
  AddAlternatives.cpp
  CountMultiplies.cpp
  FormPartitions.cpp
  Pipeline.cpp
  RequireDelegation.cpp
  LINK PrecastPlace PrecastSupport)
