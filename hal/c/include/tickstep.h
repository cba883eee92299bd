// tickstep: rollback netplay for C11 and C++, with no heap, clock, threads or I/O of its own.
// Generated from the crate tickstep-c; do not edit. docs/c.md is the manual.
//
// Every pointer that you pass is null or valid for its type and size. Null gives an error, unless
// it is said to be allowed. A callback must return: no longjmp, and no exception.
//
// A struct that begins with `struct_size` may gain members at its end, and a program that was
// compiled before goes on working. Where the library fills in a struct for a callback,
// `struct_size` says how much of it is there.

#ifndef TICKSTEP_H
#define TICKSTEP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// As a delay: as many frames as the slowest link needs, less half the window.
#define TICKSTEP_DELAY_AUTO 255

// No datagram is longer.
#define TICKSTEP_MAX_DATAGRAM 512

// As a destination: every cabinet that may be listening. To hear oneself does no harm.
#define TICKSTEP_EVERYONE 255

// Seats are numbered from 0 across all cabinets, in the order of the cabinets.
#define TICKSTEP_MAX_SEATS 8

// A frame keeps its first so many effects.
#define TICKSTEP_MAX_EFFECTS 8

// How a call went. Errors are negative, and `tickstep_result_text` explains each. Later releases
// may add more. A call that refuses its arguments has changed nothing.
enum tickstep_result
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    TICKSTEP_OK = 0,
    // No error, but there is no datagram, state, capture or further frame.
    TICKSTEP_NOTHING = 1,
    TICKSTEP_ERROR_POINTER = -1,
    TICKSTEP_ERROR_STRUCT_SIZE = -2,
    TICKSTEP_ERROR_NEWER_HEADER = -3,
    TICKSTEP_ERROR_NOT_OPEN = -4,
    TICKSTEP_ERROR_BUSY = -5,
    TICKSTEP_ERROR_INTERNAL = -6,
    TICKSTEP_ERROR_MEMORY = -7,
    TICKSTEP_ERROR_CLOCK = -8,
    TICKSTEP_ERROR_NAME = -10,
    TICKSTEP_ERROR_RATE = -11,
    TICKSTEP_ERROR_INPUT_BITS = -12,
    TICKSTEP_ERROR_STATE_SIZE = -13,
    TICKSTEP_ERROR_MIN_CABINETS = -14,
    TICKSTEP_ERROR_MESSAGE_SIZE = -15,
    TICKSTEP_ERROR_CALLBACK = -16,
    TICKSTEP_ERROR_SAVING = -17,
    TICKSTEP_ERROR_FIELD = -18,
    TICKSTEP_ERROR_FIELD_RANGE = -19,
    TICKSTEP_ERROR_SAVE_FAILED = -20,
    TICKSTEP_ERROR_MARK = -21,
    TICKSTEP_ERROR_WRITTEN_SIZE = -22,
    TICKSTEP_ERROR_CABINET = -30,
    TICKSTEP_ERROR_SEATS = -31,
    TICKSTEP_ERROR_SNAPSHOTS = -32,
    TICKSTEP_ERROR_HISTORY = -33,
    TICKSTEP_ERROR_WINDOW = -34,
    TICKSTEP_ERROR_TIMEOUT = -35,
    TICKSTEP_ERROR_DATAGRAM_SIZE = -36,
    TICKSTEP_ERROR_BUILD = -37,
    TICKSTEP_ERROR_NOT_LOCAL = -40,
    TICKSTEP_ERROR_NOT_PLAYING = -41,
    TICKSTEP_ERROR_NOT_MEMBER = -42,
    TICKSTEP_ERROR_OUTBOX_FULL = -43,
    TICKSTEP_ERROR_RUN_AHEAD = -44,
    TICKSTEP_ERROR_FILE = -50,
    TICKSTEP_ERROR_NEWER_FILE = -51,
    TICKSTEP_ERROR_OTHER_GAME = -52,
    TICKSTEP_ERROR_OTHER_RULES = -53,
    TICKSTEP_ERROR_OTHER_ASSETS = -54,
    TICKSTEP_ERROR_STATE = -55,
    TICKSTEP_ERROR_NO_SUCH_FRAME = -56,
    TICKSTEP_ERROR_DIVERGED = -57,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum tickstep_result tickstep_result;
#else
typedef int32_t tickstep_result;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What happened. Ignore a kind that you do not know.
enum tickstep_event_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // This cabinet begins to play or to spectate, at `frame`.
    TICKSTEP_EVENT_STARTED = 1,
    // `cabinet` has been silent for a while.
    TICKSTEP_EVENT_INTERRUPTED,
    // It is heard again.
    TICKSTEP_EVENT_RESUMED,
    // `cabinet` is out; `frame` is the first without its seats.
    TICKSTEP_EVENT_DROPPED,
    // `cabinet`, which may be this one, has its seats from `frame` on.
    TICKSTEP_EVENT_JOINED,
    // This cabinet and `cabinet` cannot play together, for `reason`.
    TICKSTEP_EVENT_REFUSED,
    // States differ from `frame` on. `cabinets` are the odd ones out.
    TICKSTEP_EVENT_DESYNC,
    // `cabinet` is back with the others' state, from `frame` on.
    TICKSTEP_EVENT_RECOVERED,
    // `cabinets` play another match within reach.
    TICKSTEP_EVENT_MATCH_FOUND,
    // `cabinet`, which may be this one, does not get into a match, for `reason`.
    TICKSTEP_EVENT_JOIN_FAILED,
    // `cabinet` has slowed the match for three seconds.
    TICKSTEP_EVENT_LAGGING,
    // `cabinet` has paused the match.
    TICKSTEP_EVENT_PAUSED,
    // `cabinet` has let it go on.
    TICKSTEP_EVENT_UNPAUSED,
    // The last desync leaves no capture, or one without this cabinet's state.
    TICKSTEP_EVENT_CAPTURE_FAILED,
    // The game got this cabinet's message `ticket` in `frame`, which is confirmed.
    TICKSTEP_EVENT_MESSAGE_CONFIRMED,
    // This cabinet left its match before its message `ticket` was confirmed.
    TICKSTEP_EVENT_MESSAGE_LOST,
    // Frames wrote more of the tracked memory than the game's `written_size`. A desync follows.
    TICKSTEP_EVENT_UNDO_FAILED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum tickstep_event_kind tickstep_event_kind;
#else
typedef uint32_t tickstep_event_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// Why two cabinets refuse each other, or why one does not get into a match.
enum tickstep_reason
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    TICKSTEP_REASON_NONE = 0,
    TICKSTEP_REASON_UNKNOWN,
    TICKSTEP_REASON_PROTOCOL,
    TICKSTEP_REASON_KEY,
    TICKSTEP_REASON_GAME,
    TICKSTEP_REASON_RULES,
    TICKSTEP_REASON_ASSETS,
    TICKSTEP_REASON_RATE,
    TICKSTEP_REASON_INPUT_BITS,
    TICKSTEP_REASON_SEATS,
    TICKSTEP_REASON_HISTORY,
    // Both have the same number.
    TICKSTEP_REASON_NUMBER,
    // One has no room for the other's number: raise its `spectators`.
    TICKSTEP_REASON_CAPACITY,
    // The state is larger than this cabinet's, or cannot be saved.
    TICKSTEP_REASON_TOO_LARGE,
    // The game refuses to load the state.
    TICKSTEP_REASON_UNREADABLE,
    // The cabinet, or the whole match, has `joining` off.
    TICKSTEP_REASON_NO_JOINING,
    TICKSTEP_REASON_SLOW_LINE,
    TICKSTEP_REASON_UNREACHABLE,
    TICKSTEP_REASON_NOT_ADMITTED,
    TICKSTEP_REASON_LAGGING,
    TICKSTEP_REASON_KICKED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum tickstep_reason tickstep_reason;
#else
typedef uint32_t tickstep_reason;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How sure an effect is. Each one is predicted once, then confirmed or cancelled once.
enum tickstep_stage
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // It happened in a run of its frame: play the sound.
    TICKSTEP_STAGE_PREDICTED = 1,
    // It happened on every cabinet: pulse the coin meter.
    TICKSTEP_STAGE_CONFIRMED,
    // It came from a wrong guess: stop the sound.
    TICKSTEP_STAGE_CANCELLED,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum tickstep_stage tickstep_stage;
#else
typedef uint32_t tickstep_stage;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// How a member is saved, whatever its size in memory. A `long`, a `size_t` or an enum takes the kind
// that holds its values on every processor.
enum tickstep_kind
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    TICKSTEP_BOOL = 1,
    TICKSTEP_U8,
    TICKSTEP_I8,
    TICKSTEP_U16,
    TICKSTEP_I16,
    TICKSTEP_U32,
    TICKSTEP_I32,
    TICKSTEP_U64,
    TICKSTEP_I64,
    TICKSTEP_F32,
    TICKSTEP_F64,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum tickstep_kind tickstep_kind;
#else
typedef uint32_t tickstep_kind;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// What a cabinet is doing.
enum tickstep_phase
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : uint32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    // Looking for others, before a match.
    TICKSTEP_PHASE_SEARCHING = 1,
    // On its way into a running match.
    TICKSTEP_PHASE_JOINING,
    TICKSTEP_PHASE_PLAYING,
    TICKSTEP_PHASE_SPECTATING,
    // In a match that stands still because of the cabinets that are `awaited`.
    TICKSTEP_PHASE_WAITING,
    TICKSTEP_PHASE_PAUSED,
    // Stopped by a desync.
    TICKSTEP_PHASE_HALTED,
    TICKSTEP_PHASE_LEFT,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum tickstep_phase tickstep_phase;
#else
typedef uint32_t tickstep_phase;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

// A recording that is being played, and checked against its checksums as it goes.
typedef struct tickstep_replay tickstep_replay;

// One cabinet's part in a match. Any thread may call it, but only one at a time.
typedef struct tickstep_session tickstep_session;

// A state to draw. Its pointers last until the next call that may run the game.
typedef struct tickstep_view {
    // Set it to `sizeof(tickstep_view)` before the call.
    uint32_t struct_size;
    // The state's frame, which may rest on guesses.
    uint32_t frame;
    // The last frame that will never be revised, and its checksum.
    uint32_t confirmed_frame;
    uint32_t checksum;
    // The game's struct, and its tracked memory.
    const void *state;
    const uint8_t *memory;
} tickstep_view;

// Bytes that are only read.
typedef struct tickstep_bytes {
    // May be null if there are none.
    const uint8_t *data;
    // How many.
    size_t size;
} tickstep_bytes;

// A request for one local seat's input.
typedef struct tickstep_prompt {
    uint32_t struct_size;
    uint32_t seat;
    // The frame that the input is for.
    uint32_t frame;
    // How many of the state's frames rest on guesses.
    uint32_t staleness;
    // The state that the player is looking at, and its tracked memory.
    const void *state;
    const uint8_t *memory;
} tickstep_prompt;

// One seat's input for one frame. Bits above the game's `input_bits` are dropped. All zeros should
// mean that nothing is pressed, since that is the first guess.
typedef struct tickstep_input {
    // Bits 0 to 63.
    uint64_t low;
    // Bits 64 to 127.
    uint64_t high;
} tickstep_input;

// Something that happened. Members that its kind does not name are 0.
typedef struct tickstep_event {
    uint32_t struct_size;
    tickstep_event_kind kind;
    uint32_t cabinet;
    // Bit n stands for cabinet n.
    uint32_t cabinets;
    uint32_t frame;
    tickstep_reason reason;
    uint32_t ticket;
    // The same as a sentence for a log. It lasts until the callback returns.
    const char *text;
} tickstep_event;

// A frame that will never be revised.
typedef struct tickstep_confirmed {
    uint32_t struct_size;
    uint32_t frame;
    // Of all states of the match up to this one. It is equal on all cabinets and processors.
    uint32_t checksum;
    // Bit n is set if seat n was in the match.
    uint32_t seats;
    struct tickstep_input inputs[TICKSTEP_MAX_SEATS];
} tickstep_confirmed;

// Takes the next bytes of a file.
typedef void (*tickstep_sink)(void *user, const uint8_t *bytes, size_t size);

// One cabinet's settings and callbacks. Fill it with `tickstep_config_init` first. Cabinets must
// agree on `seats`, `history`, `key` and `assets`. A member that is said to be on or off is 1 or 0.
typedef struct tickstep_config {
    uint32_t struct_size;
    // This cabinet's number, 0 to 15. One that has no seats spectates.
    uint32_t cabinet;
    // A random number, new at every boot. It keeps old datagrams out and goes into the seed.
    uint64_t nonce;
    // How many seats cabinets 0 to 7 have. Default: one each on cabinets 0 and 1.
    uint8_t seats[8];
    // How many spectators there may be, numbered after the last cabinet with seats. Default 0.
    uint8_t spectators;
    // How many frames may run on guesses; 0 is input-delay mode. Default 8.
    uint8_t window;
    // For how many frames local input is held back, or `TICKSTEP_DELAY_AUTO`. Default 0.
    uint8_t delay;
    // States kept for rollback, 1 to 16. Fewer than the window mean longer re-runs. Default 8.
    uint8_t snapshots;
    // Frames of input kept: 8, 16, 32, 64 or 128. Default 32.
    uint8_t history;
    // Has memory for `tickstep_run_ahead`. Default off.
    uint8_t run_ahead;
    // Has memory to join, spectate and recover, and to let others do so. Default on.
    uint8_t joining;
    // Compresses states for those who join, with 13 KiB of stack. Default off.
    uint8_t compress;
    // Has memory to gather a capture after a desync. Default on.
    uint8_t captures;
    // After a desync the odd one out rejoins. Default off: all halt.
    uint8_t recover;
    // Gives this match up for a senior one as soon as that is in reach. If off, call
    // `tickstep_restart` at a good moment. Default on.
    uint8_t yield_to_senior;
    // Frames run in `tickstep_vblank` alone. Default off.
    uint8_t display_locked;
    // Shortens the timeout to suit the links. Default off.
    uint8_t auto_timeout;
    // Drops a member that holds the match to under half speed for 5 s. Default on.
    uint8_t drop_laggards;
    // Learns how much the line carries, and goes round a broken link. Default on.
    uint8_t line;
    // All hear whatever one sends, as on a cable or by radio. Default off.
    uint8_t shared_line;
    // The longest datagram that the line carries, 32 or more. Default 512.
    uint32_t max_datagram;
    // The silence after which a cabinet is dropped. Default 2000.
    uint32_t timeout_ms;
    // How long to wait for missing cabinets before starting without them. Default 3000.
    uint32_t countdown_ms;
    // Handed to the game's `start`, if this is the lowest cabinet then.
    uint8_t settings[8];
    // Null, or 16 bytes. With a key, only cabinets that have it are heard.
    const uint8_t *key;
    // Read-only data, such as a ROM. It must outlast the session.
    struct tickstep_bytes assets;
    // Null, or the program's version, for recordings and captures. It must outlast the session.
    const char *build;
    // Null, or the buffer for the game's `output`. It must outlast the session.
    uint8_t *output;
    size_t output_size;
    // The first argument of each callback below. None of them may call this session.
    void *user;
    // Sets what a local seat presses now. To return false holds the match up until it is asked again.
    bool (*input)(void *user, const struct tickstep_prompt *prompt, struct tickstep_input *input);
    // Optional. Something happened to the match or to a cabinet.
    void (*event)(void *user, const struct tickstep_event *event);
    // Optional. An effect that the game emitted in `frame` has reached a stage.
    void (*effect)(void *user, uint32_t frame, uint32_t effect, tickstep_stage stage);
    // Optional. A frame is final. It is called once for each, in order.
    void (*confirmed)(void *user, const struct tickstep_confirmed *confirmed);
    // Optional. Takes a recording (.tsr) of all that this cabinet confirms, until `tickstep_close`.
    tickstep_sink record;
} tickstep_config;

// One member of a struct. Write these with `TICKSTEP_TABLE` and the macros that follow it.
typedef struct tickstep_field {
    uint32_t struct_size;
    // A `tickstep_kind`, or 0 for a struct.
    uint32_t kind;
    // Null ends the table.
    const char *name;
    size_t offset;
    // Of one element, in memory.
    size_t size;
    // The length of an array, or 0 for a single value.
    size_t rows;
    // The inner length of an array of arrays, or 0.
    size_t columns;
    // The table of a struct.
    const struct tickstep_field *fields;
} tickstep_field;

// What all cabinets agreed before the first frame.
typedef struct tickstep_start {
    uint32_t struct_size;
    // Bit n is set if seat n is there for the first frame. Others may come later.
    uint32_t seats;
    // Made from every starting cabinet's nonce.
    uint64_t seed;
    // The `settings` in the config of the lowest cabinet.
    uint8_t settings[8];
    struct tickstep_bytes assets;
    // The tracked memory, all zeros. Writes to it need no mark here.
    uint8_t *memory;
} tickstep_start;

// All that a game can see and do during one frame. Nothing in it differs between cabinets.
typedef struct tickstep_step {
    uint32_t struct_size;
    // The frame being made; 1 for a match's first step.
    uint32_t frame;
    // Bit n is set if seat n is in the match at this frame.
    uint32_t seats;
    // Written by `tickstep_emit`.
    uint32_t effect_count;
    uint32_t effects[TICKSTEP_MAX_EFFECTS];
    // By seat; zero for a seat that is absent.
    struct tickstep_input inputs[TICKSTEP_MAX_SEATS];
    // The message that ends in this frame, by the first seat of its cabinet; `data` is null if none
    // does. As with inputs, any bytes may come.
    struct tickstep_bytes messages[TICKSTEP_MAX_SEATS];
    struct tickstep_bytes assets;
    // The tracked memory. Call `tickstep_mark` before each write.
    uint8_t *memory;
    // These two are `tickstep_mark`'s.
    void (*mark)(void *marker, const void *start, size_t size);
    void *marker;
} tickstep_step;

// A deterministic game. Start from all zeros, and set `struct_size` and what you need.
//
// Its state is saved after every frame, by `fields` or else by `save`. Checksums, snapshots, joining
// and recordings all work on the saved bytes.
typedef struct tickstep_game {
    // `sizeof(tickstep_game)`.
    uint32_t struct_size;
    // Raise it whenever the same inputs could give another state.
    uint16_t rules;
    // The width of a seat's input, 1 to 128.
    uint8_t input_bits;
    // With fewer cabinets a match does not start, and a running one waits.
    uint8_t min_cabinets;
    // Up to 32 bytes. Cabinets that differ in it, the rules, the width or the rate refuse each other.
    const char *name;
    // So many frames in so many seconds, as 60000 in 1001. They are 60 and 1 if left at 0.
    uint32_t rate_frames;
    // See `rate_frames`.
    uint32_t rate_seconds;
    // The longest message, up to 64 bytes, or 0 for a game without messages.
    size_t message_size;
    // The first argument of each callback, for what never changes, such as a ROM.
    void *context;
    // The size of the state's struct, which is the second argument of each callback.
    size_t state_size;
    // Where that struct is, if it is a global. If null, each session holds its own.
    void *state;
    // The table of the struct's fields. It must outlast the session.
    const struct tickstep_field *fields;
    // Optional. Called after `fields` have filled the state, perhaps from another cabinet or a file.
    // It rebuilds what the table leaves out, and returns false for a state that `step` cannot take.
    bool (*loaded)(void *context, void *state);
    // In place of `fields`: the most that `save` writes.
    size_t saved_size;
    // Writes the state and returns its size, or 0 if it cannot. Equal states must give equal bytes.
    size_t (*save)(void *context, void *state, uint8_t *to, size_t capacity);
    // Goes to a saved state, perhaps before any `start`. Returns false for bytes that make no sense.
    bool (*load)(void *context, void *state, const uint8_t *from, size_t size);
    // Optional. Further bytes of state that cost only what a frame writes; see `tickstep_mark`.
    size_t memory_size;
    // The most of that memory which one frame writes, counted in whole pages of 64 bytes.
    size_t written_size;
    // Makes the state before the first frame. A struct with `fields` is all zeros beforehand.
    void (*start)(void *context, void *state, const struct tickstep_start *start);
    // Runs one frame. The result may depend on its arguments alone.
    void (*step)(void *context, void *state, struct tickstep_step *step);
    // Optional. Turns a seat's last input into the guess for its next. By default it is repeated.
    void (*predict)(void *context, const void *state, uint32_t seat, struct tickstep_input *input);
    // Optional. Writes the picture or the sound of the frame that has just been run into the
    // config's `output`. It is not called when a frame is run again.
    void (*output)(void *context, const void *state, const uint8_t *memory, uint8_t *to, size_t size);
} tickstep_game;

// A datagram to send.
typedef struct tickstep_datagram {
    // A cabinet's number, or `TICKSTEP_EVERYONE`.
    uint32_t to;
    uint32_t size;
    uint8_t bytes[TICKSTEP_MAX_DATAGRAM];
} tickstep_datagram;

// A cabinet's condition. Bit n of a set of cabinets stands for cabinet n.
typedef struct tickstep_status {
    // Set it to `sizeof(tickstep_status)` before the call.
    uint32_t struct_size;
    // A `tickstep_phase`.
    uint32_t phase;
    // The cabinets that play in its match, and those of them that it waits for.
    uint32_t players;
    uint32_t awaited;
    // The cabinets of a senior match within reach, which `tickstep_restart` would join.
    uint32_t senior_match;
    // 1 if `tickstep_write_capture` has something to write.
    uint32_t capture_ready;
    // For each local seat, its present delay in frames.
    uint8_t delay[TICKSTEP_MAX_SEATS];
    // For each seat, how many frames of the state rest on guesses about it.
    uint8_t guessed_frames[TICKSTEP_MAX_SEATS];
    // These count from the opening of the session.
    uint64_t ticks;
    uint64_t stalled_ticks;
    uint64_t rollbacks;
    uint64_t resimulated_frames;
    uint64_t datagrams_sent;
    uint64_t bytes_sent;
    // Malformed, damaged or forged.
    uint64_t datagrams_rejected;
} tickstep_status;

// The link to one other cabinet.
typedef struct tickstep_link {
    // Set it to `sizeof(tickstep_link)` before the call.
    uint32_t struct_size;
    // 1 if the two hear each other.
    uint32_t connected;
    // Smoothed; 0 until it is known.
    uint32_t round_trip_us;
    uint32_t loss_percent;
    // 1 if it has been slowing the match for three seconds.
    uint32_t lagging;
    // A `tickstep_reason`: why the two refuse each other, or why it last failed to join.
    uint32_t reason;
} tickstep_link;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Calls `draw` with the state of so many `frames` after the present one, to hide as many frames of
// lag that the game has of its own. The last of them writes to the config's `output`. The match is
// not touched, and effects are dropped. It costs a copy of the state, tracked memory and all, and
// `frames` steps. It returns `TICKSTEP_NOTHING` before the first match.
tickstep_result tickstep_run_ahead(struct tickstep_session *session,
                                   uint32_t frames,
                                   void (*draw)(void *user, const struct tickstep_view *view),
                                   void *user);

// Fills `config` with the defaults. `size` is `sizeof(tickstep_config)`.
tickstep_result tickstep_config_init(struct tickstep_config *config, size_t size);

// Gives the `size` of the memory that `tickstep_open` needs. It depends on the processor and on the
// release, so check a static array against it.
tickstep_result tickstep_memory_size(const struct tickstep_game *game,
                                     const struct tickstep_config *config,
                                     size_t *size);

// Opens a `session` in `size` bytes of `memory`, which may have any alignment and must not move. It
// begins by searching for the other cabinets. `game` and `config` are copied. After an error
// `session` is null.
tickstep_result tickstep_open(const struct tickstep_game *game,
                              const struct tickstep_config *config,
                              void *memory,
                              size_t size,
                              struct tickstep_session **session);

// Gives the `size` of the memory that `tickstep_replay_open` needs.
tickstep_result tickstep_replay_memory_size(const struct tickstep_game *game, size_t *size);

// Opens a `recording` at its first state, in `size` bytes of `memory`. The recording and the `assets`
// must outlast the `replay`, which needs no closing. After an error `replay` is null.
tickstep_result tickstep_replay_open(const struct tickstep_game *game,
                                     struct tickstep_bytes recording,
                                     struct tickstep_bytes assets,
                                     void *memory,
                                     size_t size,
                                     struct tickstep_replay **replay);

// Goes on by one frame, or to a state that the cabinet loaded. It returns `TICKSTEP_NOTHING` at the
// end. After `TICKSTEP_ERROR_DIVERGED` the frame has been run all the same.
tickstep_result tickstep_replay_advance(struct tickstep_replay *replay);

// Goes to `frame`, forward or back. If that was not recorded, it goes to the beginning.
tickstep_result tickstep_replay_seek(struct tickstep_replay *replay, uint32_t frame);

// Gives the state that has been reached.
tickstep_result tickstep_replay_get_view(struct tickstep_replay *replay,
                                         struct tickstep_view *view);

// A sentence that explains any `tickstep_result`. It is never null and lasts for ever.
const char *tickstep_result_text(int32_t result);

// Takes a datagram from any cabinet. `now` is a clock in microseconds, from any origin, that never
// goes back. Bad datagrams are counted and dropped. Call `tickstep_advance` after the last one.
tickstep_result tickstep_receive(struct tickstep_session *session,
                                 uint64_t now,
                                 const uint8_t *bytes,
                                 size_t size);

// Does what is due at `now`: it asks for input, rolls back, and runs a frame. `frames`, unless it is
// null, gets how many frames further the state is. It never waits.
tickstep_result tickstep_advance(struct tickstep_session *session,
                                 uint64_t now,
                                 uint32_t *frames);

// Ticks a cabinet that is `display_locked`: call it once for each refresh, as well as
// `tickstep_advance`. It runs 0, 1 or 2 frames, whichever keeps the match level.
tickstep_result tickstep_vblank(struct tickstep_session *session, uint64_t now, uint32_t *frames);

// Gives the next datagram to send. Call it until it returns `TICKSTEP_NOTHING`.
tickstep_result tickstep_transmit(struct tickstep_session *session,
                                  struct tickstep_datagram *datagram);

// Gives the time at which `tickstep_advance` is next needed, unless a datagram comes first.
tickstep_result tickstep_deadline(struct tickstep_session *session, uint64_t *deadline);

// Quits, and tells the others so. Keep the loop going for half a second, in case the word is lost.
tickstep_result tickstep_leave(struct tickstep_session *session);

// Leaves the match, if any, and searches as after a boot.
tickstep_result tickstep_restart(struct tickstep_session *session);

// Pauses the match on all its cabinets, until any of them ends that.
tickstep_result tickstep_pause(struct tickstep_session *session);

// Ends a pause, whoever began it.
tickstep_result tickstep_unpause(struct tickstep_session *session);

// Has a fellow member dropped. It plays on alone, and stays out until it is restarted.
tickstep_result tickstep_kick(struct tickstep_session *session, uint32_t cabinet);

// Changes the delay of a local seat, at any time, to so many `frames` or to `TICKSTEP_DELAY_AUTO`.
tickstep_result tickstep_set_delay(struct tickstep_session *session,
                                   uint32_t seat,
                                   uint32_t frames);

// Hands in a message, which `step` gets in the same frame on all cabinets, some `size + 2` frames
// from now. `ticket`, unless it is null, gets the number by which an event will name it.
tickstep_result tickstep_send_message(struct tickstep_session *session,
                                      const uint8_t *bytes,
                                      size_t size,
                                      uint32_t *ticket);

// Writes the capture (.tsc) of a desync to `sink`, and frees its memory for the next. It returns
// `TICKSTEP_NOTHING` until the status has `capture_ready`.
tickstep_result tickstep_write_capture(struct tickstep_session *session,
                                       tickstep_sink sink,
                                       void *user);

// Hands the config's `record` the frames that are still held, which are up to 600.
tickstep_result tickstep_flush_recording(struct tickstep_session *session);

// Ends the recording and gives the memory back. It tells nobody: call `tickstep_leave` first.
tickstep_result tickstep_close(struct tickstep_session *session);

// Gives the newest state: the one to draw. It returns `TICKSTEP_NOTHING` before the first match.
tickstep_result tickstep_get_view(struct tickstep_session *session, struct tickstep_view *view);

// Gives what this cabinet is doing, and its counters.
tickstep_result tickstep_get_status(struct tickstep_session *session,
                                    struct tickstep_status *status);

// Gives the state of the link to another `cabinet`.
tickstep_result tickstep_get_link(struct tickstep_session *session,
                                  uint32_t cabinet,
                                  struct tickstep_link *link);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus


#ifdef __cplusplus
extern "C" {
#endif

// A game's shared library defines this, for `tickstep sim --game` and the other tools. `assets` are
// those of `--assets`, and last for ever. It returns null if it cannot play them.
#if defined(_WIN32)
__declspec(dllexport)
#elif defined(__GNUC__)
__attribute__((visibility("default")))
#endif
const tickstep_game *tickstep_describe(tickstep_bytes assets);

// A program without an operating system defines this. The library calls it for a bug in itself,
// where on a desktop it returns TICKSTEP_ERROR_INTERNAL. It must not return.
void tickstep_fatal(const char *message);

#ifdef __cplusplus
}
#endif

// Announces an effect, such as a sound, whose meaning is the game's own. Returns false, and drops
// it, if the frame already has TICKSTEP_MAX_EFFECTS.
static inline bool tickstep_emit(tickstep_step *step, uint32_t effect) {
    if (step->effect_count >= TICKSTEP_MAX_EFFECTS) return false;
    step->effects[step->effect_count++] = effect;
    return true;
}

// Call it before `step` writes to `size` bytes of the tracked memory at `start`.
// `tickstep synctest` finds a write that was not marked.
static inline void tickstep_mark(tickstep_step *step, const void *start, size_t size) {
    step->mark(step->marker, start, size);
}

// Defines the table `name` of a struct's fields:
//
//     TICKSTEP_TABLE(ship_fields,
//         TICKSTEP_FIELD(struct ship, speed, TICKSTEP_I32),
//         TICKSTEP_ARRAY(struct ship, shields, TICKSTEP_U8),
//         TICKSTEP_STRUCT(struct ship, place, point_fields));
#define TICKSTEP_TABLE(name, ...) \
    static const tickstep_field name[] = {__VA_ARGS__, TICKSTEP_ENTRY_(0, NULL, 0, 0, 0, 0, NULL)}

// A number, an array of them, and an array of arrays. `kind` is a tickstep_kind.
#define TICKSTEP_FIELD(type, member, kind)                  \
    TICKSTEP_ENTRY_(kind, #member, offsetof(type, member),  \
                    TICKSTEP_NUMBER_SIZE_(TICKSTEP_IN_(type, member)), 0, 0, NULL)
#define TICKSTEP_ARRAY(type, member, kind)                                \
    TICKSTEP_ENTRY_(kind, #member, offsetof(type, member),                \
                    TICKSTEP_NUMBER_SIZE_(TICKSTEP_IN_(type, member)[0]), \
                    TICKSTEP_LENGTH_(TICKSTEP_IN_(type, member)), 0, NULL)
#define TICKSTEP_GRID(type, member, kind)                                    \
    TICKSTEP_ENTRY_(kind, #member, offsetof(type, member),                   \
                    TICKSTEP_NUMBER_SIZE_(TICKSTEP_IN_(type, member)[0][0]), \
                    TICKSTEP_LENGTH_(TICKSTEP_IN_(type, member)),            \
                    TICKSTEP_LENGTH_(TICKSTEP_IN_(type, member)[0]), NULL)

// The same three for structs, whose own fields are in `table`.
#define TICKSTEP_STRUCT(type, member, table) \
    TICKSTEP_ENTRY_(0, #member, offsetof(type, member), sizeof TICKSTEP_IN_(type, member), 0, 0, table)
#define TICKSTEP_STRUCT_ARRAY(type, member, table)                                          \
    TICKSTEP_ENTRY_(0, #member, offsetof(type, member), sizeof TICKSTEP_IN_(type, member)[0], \
                    TICKSTEP_LENGTH_(TICKSTEP_IN_(type, member)), 0, table)
#define TICKSTEP_STRUCT_GRID(type, member, table)                                              \
    TICKSTEP_ENTRY_(0, #member, offsetof(type, member), sizeof TICKSTEP_IN_(type, member)[0][0], \
                    TICKSTEP_LENGTH_(TICKSTEP_IN_(type, member)),                              \
                    TICKSTEP_LENGTH_(TICKSTEP_IN_(type, member)[0]), table)

// These serve the macros above. The size of a number does not compile for a pointer or an array.
#define TICKSTEP_ENTRY_(kind, name, offset, size, rows, columns, table) \
    {sizeof(tickstep_field), kind, name, offset, size, rows, columns, table}
#define TICKSTEP_LENGTH_(array) (sizeof(array) / sizeof((array)[0]))
#ifdef __cplusplus
#define TICKSTEP_IN_(type, member) (static_cast<type *>(nullptr)->member)
#define TICKSTEP_NUMBER_SIZE_(number) (sizeof(number) + 0 * sizeof(static_cast<int>(number)))
#else
#define TICKSTEP_IN_(type, member) (((type *)0)->member)
#define TICKSTEP_NUMBER_SIZE_(number) (sizeof(number) + 0 * sizeof(+(number)))
#endif

#endif  // TICKSTEP_H
