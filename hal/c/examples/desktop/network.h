// A UDP socket and the cabinets' addresses. It can make its link worse, to try a game on.
#ifndef NETWORK_H
#define NETWORK_H

#include "options.h"

#include <netinet/in.h>

enum { NETWORK_HELD = 512 };

struct network {
    const struct options *options;
    int socket;
    struct sockaddr_in addresses[TICKSTEP_MAX_SEATS];
    // What `--lag` holds back, oldest first.
    size_t first, count;
    struct held {
        uint64_t departure;
        tickstep_datagram datagram;
    } held[NETWORK_HELD];
};

// Returns false after it has said why not.
bool network_open(struct network *network, const struct options *options);

// Sleeps until `deadline`, or less if a datagram comes or has to leave.
void network_wait(struct network *network, uint64_t now, uint64_t deadline);

// Returns false if nothing has arrived.
bool network_receive(struct network *network, tickstep_datagram *datagram);

void network_send(struct network *network, uint64_t now, const tickstep_datagram *datagram);

#endif
