precast_passes(Place)
precast_library(PrecastPlace Offers.cpp Place.cpp LINK PrecastBackend)
