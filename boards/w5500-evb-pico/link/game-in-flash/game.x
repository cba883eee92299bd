/* Without the feature game-in-ram, the game's own code takes no RAM. */
