#include "cable.h"

#include <mgba/internal/gba/io.h>

/* The bits of SIOCNT. */
enum {
    BAUD = 3,
    CHILD = 1 << 2,
    ALL_READY = 1 << 3,
    POSITION_SHIFT = 4,
    POSITION = 3 << POSITION_SHIFT,
    ERROR = 1 << 6,
    BUSY = 1 << 7,
    INTERRUPTS = 1 << 14,
};
enum { ABSENT = 0xffff };

static struct GBA *gba_of(const struct Plug *plug) { return plug->console->core->board; }

/* A console that is on and in another mode holds the data line low. */
static bool are_all_ready(const struct Cable *cable) {
    for (int place = 0; place < PLACES; place++) {
        if (cable->plugs[place].console && !cable->plugs[place].ready) return false;
    }
    return true;
}

static uint16_t with_lines(const struct Plug *plug, uint16_t control) {
    control &= (uint16_t)~(CHILD | ALL_READY);
    return control | (plug->place ? CHILD : 0) | (are_all_ready(plug->cable) ? ALL_READY : 0);
}

static void show_lines(struct Cable *cable) {
    for (struct Plug *plug = cable->plugs; plug < cable->plugs + PLACES; plug++) {
        if (plug->ready) gba_of(plug)->sio.siocnt = with_lines(plug, gba_of(plug)->sio.siocnt);
    }
}

static void show_word(struct Plug *plug, int sender, uint16_t word) {
    gba_of(plug)->memory.io[REG_SIOMULTI0 / 2 + sender] = word;
}

static void on_end(struct mTiming *timing, void *context, uint32_t late) {
    (void)timing;
    struct Plug *plug = context;
    struct GBASIO *port = &gba_of(plug)->sio;
    for (int sender = 0; sender < PLACES; sender++) show_word(plug, sender, plug->words[sender]);
    port->siocnt &= (uint16_t)~(BUSY | ERROR | POSITION);
    port->siocnt |= plug->had_turn ? plug->place << POSITION_SHIFT : ERROR;
    if (port->siocnt & INTERRUPTS) GBARaiseIRQ(gba_of(plug), GBA_IRQ_SIO, late);
}

/* Returns whether it could begin. */
static bool begin_transfer(struct Cable *cable, int baud) {
    uint32_t now = console_now(cable->plugs[0].console);
    for (int place = 1; place < PLACES; place++) {
        if (cable->plugs[place].console) console_run_until(cable->plugs[place].console, now);
    }
    if (!are_all_ready(cable)) return false;
    /* Each console hands the turn to the next, so it ends at the first that is off. */
    uint16_t words[PLACES] = {ABSENT, ABSENT, ABSENT, ABSENT};
    int turns = 0;
    for (; turns < PLACES && cable->plugs[turns].ready; turns++) {
        words[turns] = gba_of(&cable->plugs[turns])->memory.io[REG_SIOMLT_SEND / 2];
    }
    uint32_t end = now + (uint32_t)GBASIOCyclesPerTransfer[baud][turns - 1];
    for (struct Plug *plug = cable->plugs; plug < cable->plugs + PLACES; plug++) {
        if (!plug->ready) continue;
        memcpy(plug->words, words, sizeof words);
        plug->had_turn = plug->place < turns;
        for (int sender = 0; sender < PLACES; sender++) show_word(plug, sender, ABSENT);
        gba_of(plug)->sio.siocnt |= BUSY;
        console_schedule(plug->console, &plug->end, end);
    }
    return true;
}

static uint16_t on_write(struct GBASIODriver *driver, uint32_t address, uint16_t value) {
    if (address != REG_SIOCNT) return value;
    struct Plug *plug = OWNER(driver, struct Plug, driver);
    uint16_t status = driver->p->siocnt & (BUSY | ERROR | POSITION);
    bool starts = plug->place == 0 && value & BUSY && !(status & BUSY);
    if (starts && begin_transfer(plug->cable, value & BAUD)) status |= BUSY;
    return with_lines(plug, (value & (uint16_t)~(BUSY | ERROR | POSITION)) | status);
}

static bool on_mode_entered(struct GBASIODriver *driver) {
    struct Plug *plug = OWNER(driver, struct Plug, driver);
    plug->ready = true;
    show_lines(plug->cable);
    return true;
}

static bool on_mode_left(struct GBASIODriver *driver) {
    struct Plug *plug = OWNER(driver, struct Plug, driver);
    plug->ready = false;
    mTimingDeschedule(&driver->p->p->timing, &plug->end);
    show_lines(plug->cable);
    return true;
}

void cable_attach(struct Cable *cable, int place, struct Console *console) {
    struct Plug *plug = &cable->plugs[place];
    *plug = (struct Plug){
        .driver = {.load = on_mode_entered, .unload = on_mode_left, .writeRegister = on_write},
        .cable = cable,
        .place = place,
        .console = console,
        .end = {.context = plug, .callback = on_end, .name = "cable", .priority = 0x80},
    };
    struct GBASIO *port = &gba_of(plug)->sio;
    plug->driver.p = port;
    port->drivers.multiplayer = &plug->driver;
    show_lines(cable);
}

void cable_detach(struct Cable *cable, int place) {
    cable->plugs[place] = (struct Plug){0};
    show_lines(cable);
}
