INCLUDE hot.x
INCLUDE link.x
INCLUDE link-rp.x
INCLUDE defmt.x
