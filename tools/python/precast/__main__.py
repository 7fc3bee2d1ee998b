from precast._scripts import precast

precast()
