precast_passes(Partition)
precast_library(PrecastPartition
  FormPartitions.cpp
  Pipeline.cpp
  RequireDelegation.cpp
  LINK PrecastPlace PrecastSupport)
