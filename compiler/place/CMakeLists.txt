precast_passes(Place)
precast_library(PrecastPlace Place.cpp LINK PrecastBackend)
