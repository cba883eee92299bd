/* The functions of a tick whose size is the game's. What its step does not inline stays in flash. */
*(.text.*tickstep*Game*4step* .text.*tickstep*Game*copy_from* .text.*tickstep4step*input*)
*(.text.*tickstep*App*3run* .text.*tickstep*App*5input* .text.*tickstep*digest_of* .text.*6Digest2of*)
