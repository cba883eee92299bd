INCLUDE link.x
INCLUDE defmt.x
