# Where `tools/dev` keeps what it installs.
set(PRECAST_DEV_CACHE $ENV{HOME}/.cache/precast)
if(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(PRECAST_DEV_CACHE $ENV{XDG_CACHE_HOME}/precast)
endif()
