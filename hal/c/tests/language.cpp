// The header and its macros in C++11.
#include "tally.h"

#include <cstring>

namespace {

enum class Colour : uint8_t { red, green };

struct Point {
    float x;
    double y;
};

struct World {
    Colour colour;
    bool flags[2];
    int cells[2][3];
    Point origin, path[2], mesh[2][2];
};

TICKSTEP_TABLE(point_fields,
    TICKSTEP_FIELD(Point, x, TICKSTEP_F32),
    TICKSTEP_FIELD(Point, y, TICKSTEP_F64));

TICKSTEP_TABLE(world_fields,
    TICKSTEP_FIELD(World, colour, TICKSTEP_U8),
    TICKSTEP_ARRAY(World, flags, TICKSTEP_BOOL),
    TICKSTEP_GRID(World, cells, TICKSTEP_I16),
    TICKSTEP_STRUCT(World, origin, point_fields),
    TICKSTEP_STRUCT_ARRAY(World, path, point_fields),
    TICKSTEP_STRUCT_GRID(World, mesh, point_fields));

using Change = void (*)(World &);

// The checksum after some frames of a game whose start makes this change.
uint32_t checksum_with(Change change) {
    tickstep_game game{};
    game.struct_size = sizeof game;
    game.name = "world";
    game.input_bits = 1;
    game.context = &change;
    game.state_size = sizeof(World);
    game.fields = world_fields;
    game.start = [](void *context, void *state, const tickstep_start *) {
        (*static_cast<Change *>(context))(*static_cast<World *>(state));
    };
    game.step = [](void *, void *, tickstep_step *step) { CHECK(tickstep_emit(step, 1)); };

    static uint8_t memory[64 << 10];
    tickstep_session *session;
    tickstep_config config = tally_config(0);
    config.seats[1] = 0;
    OK(tickstep_open(&game, &config, memory, sizeof memory, &session));
    for (uint64_t now = 0; now < 500000; now += 5000) OK(tickstep_advance(session, now, nullptr));
    tickstep_view view{};
    view.struct_size = sizeof view;
    OK(tickstep_get_view(session, &view));
    CHECK(view.confirmed_frame > 20);
    return view.checksum;
}

}  // namespace

int main() {
    const uint32_t plain = checksum_with([](World &) {});
    CHECK(plain == checksum_with([](World &world) {
        char *padding = reinterpret_cast<char *>(&world.flags) + sizeof world.flags;
        std::memset(padding, 0xee, offsetof(World, cells) - 3);
    }));
    const Change changes[] = {
        [](World &world) { world.colour = Colour::green; },
        [](World &world) { world.flags[1] = true; },
        [](World &world) { world.cells[1][2] = -1; },
        [](World &world) { world.origin.x = 1; },
        [](World &world) { world.path[1].y = 1; },
        [](World &world) { world.mesh[1][1].y = 1; },
    };
    for (Change change : changes) CHECK(checksum_with(change) != plain);
}
