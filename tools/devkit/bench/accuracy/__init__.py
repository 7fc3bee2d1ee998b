"""How close to float an int8 model stays, in Precast and in other toolchains."""
