#include "network.h"

#include <fcntl.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/select.h>
#include <sys/socket.h>

enum { LONGEST_WAIT_US = 20000 };

static bool resolve(const char *text, struct sockaddr_in *address) {
    char host[256];
    const char *colon = strrchr(text, ':');
    const struct addrinfo wanted = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found;
    snprintf(host, sizeof host, "%.*s", colon ? (int)(colon - text) : 0, text);
    if (!colon || getaddrinfo(host, colon + 1, &wanted, &found) != 0) {
        fprintf(stderr, "%s: expected an IPv4 host and a port, such as 127.0.0.1:7000\n", text);
        return false;
    }
    memcpy(address, found->ai_addr, sizeof *address);
    freeaddrinfo(found);
    return true;
}

bool network_open(struct network *network, const struct options *options) {
    network->options = options;
    for (uint32_t number = 0; number < options->address_count; number++) {
        if (!resolve(options->addresses[number], &network->addresses[number])) return false;
    }
    const struct sockaddr_in *own = &network->addresses[options->cabinet];
    network->socket = socket(AF_INET, SOCK_DGRAM, 0);
    bool is_open = network->socket >= 0 && fcntl(network->socket, F_SETFL, O_NONBLOCK) == 0 &&
                   bind(network->socket, (const struct sockaddr *)own, sizeof *own) == 0;
    if (!is_open) perror(options->addresses[options->cabinet]);
    return is_open;
}

// A failure to send is loss, which the session repairs or reports.
static void send_due(struct network *network, uint64_t now) {
    while (network->count > 0 && network->held[network->first].departure <= now) {
        const tickstep_datagram *datagram = &network->held[network->first].datagram;
        for (uint32_t to = 0; to < network->options->address_count; to++) {
            if (datagram->to == to || datagram->to == TICKSTEP_EVERYONE) {
                sendto(network->socket, datagram->bytes, datagram->size, 0,
                       (const struct sockaddr *)&network->addresses[to], sizeof network->addresses[to]);
            }
        }
        network->first = (network->first + 1) % NETWORK_HELD;
        network->count--;
    }
}

void network_wait(struct network *network, uint64_t now, uint64_t deadline) {
    send_due(network, now);
    if (network->count > 0 && network->held[network->first].departure < deadline) {
        deadline = network->held[network->first].departure;
    }
    uint64_t wait = deadline > now ? deadline - now : 0;
    struct timeval timeout = {.tv_usec = wait < LONGEST_WAIT_US ? (suseconds_t)wait : LONGEST_WAIT_US};
    fd_set readable;
    FD_ZERO(&readable);
    FD_SET(network->socket, &readable);
    select(network->socket + 1, &readable, NULL, NULL, &timeout);
}

bool network_receive(struct network *network, tickstep_datagram *datagram) {
    ssize_t size = recv(network->socket, datagram->bytes, sizeof datagram->bytes, 0);
    datagram->size = (uint32_t)size;
    return size >= 0;
}

void network_send(struct network *network, uint64_t now, const tickstep_datagram *datagram) {
    const struct options *options = network->options;
    if ((uint32_t)rand() % 100 >= options->loss_percent && network->count < NETWORK_HELD) {
        network->held[(network->first + network->count++) % NETWORK_HELD] =
            (struct held){now + options->lag_ms * 1000, *datagram};
    }
    send_due(network, now);
}
