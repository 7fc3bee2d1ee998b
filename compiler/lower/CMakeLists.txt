precast_passes(Lower)
precast_library(PrecastLower Lower.cpp LINK PrecastBackend)
