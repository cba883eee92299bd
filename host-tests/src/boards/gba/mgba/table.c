/* Up to four consoles on a cable, worked through standard input and output.
 *
 * Arguments: the ROM's file, and "watch" for sound and pictures. Each Order is answered with a
 * Reply for every place on the cable. The layouts are those of table.rs, in the host's byte order.
 */

#include "cable.h"

struct Order {
    uint32_t cycles;
    uint16_t keys[PLACES];
    /* A bit for each console. */
    uint16_t powered;
    uint16_t wants_pictures;
};

/* It is followed by the logbook's new bytes, the samples, and the pixels. */
struct Reply {
    uint32_t log_bytes, samples, pixels;
    uint32_t probes, idle_probes;
};

static void put(const void *data, size_t size, size_t count) {
    if (fwrite(data, size, count, stdout) != count) exit(EXIT_FAILURE);
}

static void reply(struct Console *console, bool with_picture) {
    static uint8_t log[LOGBOOK_BYTES];
    struct Reply head = {
        .log_bytes = console->core ? console_read_log(console, log) : 0,
        .samples = console->sample_count,
        .pixels = with_picture ? PIXELS : 0,
        .probes = console->probes,
        .idle_probes = console->idle_probes,
    };
    put(&head, sizeof head, 1);
    put(log, 1, head.log_bytes);
    put(console->samples, sizeof *console->samples, head.samples);
    put(console->picture, sizeof *console->picture, head.pixels);
    console->sample_count = console->probes = console->idle_probes = 0;
}

/* What would be undefined on a console, such as a wild address, ends the run. */
static void on_log(struct mLogger *logger, int category, enum mLogLevel level, const char *format,
                   va_list arguments) {
    (void)logger;
    if (!(level & (mLOG_FATAL | mLOG_ERROR | mLOG_GAME_ERROR))) return;
    fprintf(stderr, "mGBA: %s: ", mLogCategoryName(category));
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    exit(EXIT_FAILURE);
}

int main(int count, char **arguments) {
    static struct mLogger logger = {.log = on_log};
    static struct Console consoles[PLACES];
    static struct Cable cable;
    if (count < 2) fail("no ROM was named");
    mLogSetDefaultLogger(&logger);
    struct Order order;
    for (uint32_t now = 0; fread(&order, sizeof order, 1, stdin) == 1; now += order.cycles) {
        for (int place = 0; place < PLACES; place++) {
            struct Console *console = &consoles[place];
            bool powered = order.powered >> place & 1;
            if (powered && !console->core) {
                console_switch_on(console, arguments[1], now, count > 2);
                cable_attach(&cable, place, console);
            } else if (!powered && console->core) {
                console_switch_off(console);
                cable_detach(&cable, place);
            }
            if (powered) console->core->setKeys(console->core, order.keys[place]);
        }
        /* The parent goes first, and takes the children along to each transfer that it starts. */
        for (int place = 0; place < PLACES; place++) {
            if (consoles[place].core) console_run_until(&consoles[place], now + order.cycles);
        }
        for (int place = 0; place < PLACES; place++) {
            reply(&consoles[place], order.wants_pictures >> place & 1);
        }
        fflush(stdout);
    }
    return EXIT_SUCCESS;
}
