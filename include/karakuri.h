/* karakuri: the logic of a game character. MIT OR Apache-2.0.
 * Generated from the library's source by `cargo xtask header`; do not edit.
 *
 * THE ORDER OF CALLS
 *   1. Load your assets, such as animsets. They are immutable, and any world or thread may use one.
 *   2. Create a world, and in it the instances of each character: binders, trees, casters, puppets.
 *   3. Each frame: make your requests, call kkr_world_update, then read poses and events.
 *   4. Destroy the world, which destroys its instances, and release the assets.
 *
 * RESULTS
 *   A call that can fail returns a kkr_result; errors are negative. A getter returns its value, or
 *   on an error -1 for a state and otherwise false, 0 or "". Either way kkr_last_result() has the
 *   result, and kkr_last_error() says what went wrong. A refused call changes nothing, and nulls
 *   its outputs.
 *
 * HANDLES
 *   A handle is 64 bits, passed by value, with 0 as null. None is ever issued twice, so using a
 *   destroyed one is safe, and gives KKR_ERR_HANDLE.
 *
 * POINTERS
 *   A null pointer is an error, unless its function says that it may be null. Any other pointer
 *   must be good for the whole call. Strings are UTF-8 and end in NUL, unless a size comes with
 *   them. The library copies what it keeps, and you never free what it returns.
 *
 * OPTIONS
 *   An options struct begins with its size. Fill it with its init function, passing sizeof, and
 *   then set what you need. A program built that way works with every later library.
 *
 * ARRAY READS
 *   They end in `out, stride, capacity, count`. Pass sizeof *out as the stride, or less to get
 *   only the first fields. *count is set to the number of entries that exist. If that is above
 *   `capacity`, only the first are written, and the result is KKR_ERR_FULL. To ask for the number
 *   alone, pass a null `out` and a capacity of 0. Reading consumes nothing.
 *
 * CALLBACKS
 *   A callback may call anything, and may destroy its own instance or its world. That then waits
 *   until the callback has returned; meanwhile the instance gets only the exits that it is owed,
 *   reads work, and other calls on it answer KKR_IGNORED. Every enter gets exactly one exit. A
 *   callback must return: do not throw or longjmp through the library.
 *
 * THREADS
 *   One thread at a time is inside a world, and any thread may be that one. A second gets
 *   KKR_ERR_BUSY at once. The `post` calls work from any thread at any time. For more cores, make
 *   more worlds.
 *
 * TIME
 *   Times are seconds, kept as integers of 1/705,600,000 s. At any common frame rate, a wait of 1 s
 *   ends on exactly the right frame, whether your dt was a float or a double, and never drifts. A
 *   negative, NaN or overflowing time or speed is refused.
 */

// clang-format off

#ifndef KARAKURI_H
#define KARAKURI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** Rises with each release that adds to this header. Nothing is ever removed or changed. */
#define KKR_ABI_VERSION 1

/** A log level: text that one of your files asked to have logged. */
#define KKR_LOG_INFO 0

/** A log level: something is probably wrong. Each cause is reported once. */
#define KKR_LOG_WARNING 1

/** A layer: nothing is in charge. */
#define KKR_LAYER_NONE 0

/** A layer: the loop is in charge. */
#define KKR_LAYER_LOOP 1

/** A layer: a one-shot is in charge, or a finished one's last pose stays. */
#define KKR_LAYER_ONCE 2

/** A puppet event: a new loop or one-shot had its first advance. */
#define KKR_PUPPET_STARTED 0

/** A puppet event: a cue was raised, or a window opened. */
#define KKR_PUPPET_CUE 1

/** A puppet event: a window closed, at its end or because its clip lost charge. */
#define KKR_PUPPET_CLOSED 2

/** A puppet event: the loop wrapped. */
#define KKR_PUPPET_LOOPED 3

/** A puppet event: a one-shot reached its end. */
#define KKR_PUPPET_FINISHED 4

/** A puppet event: a one-shot was stopped or replaced. */
#define KKR_PUPPET_INTERRUPTED 5

/** A pose never has more entries than this. */
#define KKR_POSE_MAX 6

/** A difference: the instance exists, and did not before the restore. */
#define KKR_APPEARED 0

/** A difference: the instance existed before the restore, and does not now. */
#define KKR_VANISHED 1

/** A difference: the instance is in another state, or shows another clip or time. */
#define KKR_CHANGED 2

/** `KKR_OK`, `KKR_IGNORED`, or a negative error. A later version may add errors. */
typedef int32_t kkr_result;

/** Called when the outermost call into the world ends. `message` is valid during this call. */
typedef void (*kkr_log_fn)(void *user, int32_t level, const char *message);

/** For `kkr_world_create`. */
typedef struct kkr_world_options {
    size_t size;
    /** Seeds what is random and has no seed of its own, such as a loop's random start. */
    uint64_t seed;
    /** Without one, warnings are dropped. */
    kkr_log_fn log;
    /** Passed to `log`. */
    void *log_user;
    /** How many posts can wait for the next update: 1 to 16,777,216. The default is 4,096. */
    uint32_t mailbox_capacity;
    /** Updates also visit sleeping instances. That is slower and changes nothing; it is for tests. */
    bool visit_sleepers;
} kkr_world_options;

/** Owns instances and a clock. Nothing in it moves unless you update it. */
typedef struct kkr_world {
    uint64_t id;
} kkr_world;

/** Any binder, tree, caster or puppet. `KKR_INSTANCE(handle)` makes one; it has the same `id`. */
typedef struct kkr_instance {
    uint64_t id;
} kkr_instance;

/** Frees a `user` pointer. Called when the outermost call into the world ends. */
typedef void (*kkr_destructor_fn)(void *user);

/**
 * A small state machine. Its states are the numbers 0 to n - 1, each with three optional
 * callbacks: enter, update and exit.
 */
typedef struct kkr_binder {
    uint64_t id;
} kkr_binder;

/** An enter or an exit. Inside either, `state` is the binder's current state. */
typedef void (*kkr_state_fn)(void *user, kkr_binder binder, int32_t state);

/** The current state's update. */
typedef void (*kkr_update_fn)(void *user, kkr_binder binder, int32_t state, double dt);

/**
 * Gives the bytes of a file that another names: set `*text` and `*size` and return true, or return
 * false if there is no such file. The bytes need last only until it is called again or the load
 * returns.
 *
 * `path` is already joined to the folder of the naming file, and is asked for once per load. A
 * file can name any path: if you load mods, refuse those outside their folder.
 */
typedef bool (*kkr_resolver_fn)(void *user, const char *path, const char **text, size_t *size);

/** An error or a warning from a load. No string is null. */
typedef struct kkr_fault {
    /** All of it as one line: `FILE:LINE:COLUMN: error[code]: message; did you mean "name"?` */
    const char *text;
    /** `<text>` for a load with no file name, and `<calls>` for what a builder was told. */
    const char *file;
    /** From 1, or 0 for what a builder was told. */
    uint32_t line;
    /** From 1, in Unicode code points. */
    uint32_t column;
    /** Such as `unknown-key`. Codes never change; messages may. */
    const char *code;
    const char *message;
    /** The name that was probably meant, or "". */
    const char *suggestion;
    /** An error fails the load. A warning does not. */
    bool is_error;
} kkr_fault;

/**
 * Hears each fault, by file and position, just before the load returns. `fault` and its strings
 * are valid during this call.
 */
typedef void (*kkr_fault_fn)(void *user, const kkr_fault *fault);

/**
 * For every call that loads a file.
 *
 * The library opens no files: you pass the bytes, TOML or JSON, in UTF-8 or UTF-16, at most 16 MiB.
 * They need no final NUL. A file with errors gives `KKR_ERR_LOAD`, and `kkr_last_error` then lists
 * as many of its faults as fit, one a line.
 */
typedef struct kkr_load_options {
    size_t size;
    /** Stands in faults, and the files that this one names are relative to it. May be null. */
    const char *file_name;
    /** Without one, naming another file is an error. */
    kkr_resolver_fn resolver;
    /** The only way to hear the warnings of a load that succeeds. May be null. */
    kkr_fault_fn on_fault;
    /** Passed to both callbacks. */
    void *user;
} kkr_load_options;

/**
 * A puppet's shared data: clips, blends, cue table and anim map. It is immutable, and belongs to
 * no world or thread.
 */
typedef struct kkr_animset {
    uint64_t id;
} kkr_animset;

/**
 * Collects the parts of an animset, in any order. Each call checks its own arguments, and
 * `kkr_animset_builder_build` checks what refers to what. It belongs to no world or thread.
 */
typedef struct kkr_animset_builder {
    uint64_t id;
} kkr_animset_builder;

/**
 * Owns a character's animation time: a loop, a one-shot that covers it, fades and cues. You read
 * its pose, and have your engine show that.
 */
typedef struct kkr_puppet {
    uint64_t id;
} kkr_puppet;

/** For `kkr_puppet_loop` and `kkr_puppet_loop_intent`. */
typedef struct kkr_loop_options {
    size_t size;
    /** Multiplies the puppet's speed for this loop. The default is 1. */
    double rate;
    /** Seconds over which it fades in. Under a one-shot, that one's `fade_back` is used instead. */
    double fade;
    /** Seconds into the clip at which a new loop starts. Past the end, it wraps. */
    double start;
    /** A new loop starts anywhere, by the world's seed, so that a crowd is out of step. */
    bool random_start;
    /** At its end it goes back to 0 and drops the time left over, at most once per advance. */
    bool restart_at_end;
} kkr_loop_options;

/** For `kkr_puppet_once` and `kkr_puppet_once_intent`. */
typedef struct kkr_once_options {
    size_t size;
    /** Multiplies the puppet's speed for this one-shot. The default is 1. */
    double rate;
    /** Seconds over which it fades in. */
    double fade;
    /** Seconds over which the loop fades back in, once this has finished or was stopped. */
    double fade_back;
    /** Seconds into the clip at which it starts. Past the end, it starts at the end. */
    double start;
    /** Its last pose stays, as for a death, until it is stopped or another one-shot starts. */
    bool hold;
} kkr_once_options;

/** Something that happened in an advance. Its strings are valid as long as the animset. */
typedef struct kkr_puppet_event {
    /** One of `KKR_PUPPET_*`. */
    int32_t kind;
    /** The flag of a cue or a window, else 0. */
    int32_t flag;
    /**
     * How often it happened; more than 1 only after a hitch. If over 64 one-shots are replaced
     * between two advances, a list gives the rest as one event, with ids from `shot` up.
     */
    int32_t count;
    /** The id of the one-shot, or 0 for the loop. */
    uint32_t shot;
    /** The clip's name, or "". */
    const char *clip;
    /** The name of the cue or the window, or "". */
    const char *cue;
    kkr_puppet puppet;
    /** The puppet's `user`, or null if it has been destroyed. */
    void *user;
} kkr_puppet_event;

/** Hears each event once, after the advance that raised it. `event` is valid during this call. */
typedef void (*kkr_puppet_fn)(void *user,
                              kkr_puppet puppet,
                              const kkr_puppet_event *event);

/** One clip of a pose. A clip stands in a pose twice while it fades into its own restart. */
typedef struct kkr_pose_entry {
    /** The clip's name. Valid as long as the animset. */
    const char *clip;
    /** Its time before the last advance, for root motion. Later than `time` if it wrapped. */
    double previous_time;
    /** Seconds into the clip. */
    double time;
    /** The weights of a pose sum to 1. */
    double weight;
    kkr_puppet puppet;
    /** The puppet's `user`. */
    void *user;
    /** The clip's place among those of the animset, which stand in the order of their names. */
    int32_t clip_index;
} kkr_pose_entry;

/**
 * An instance that is in a state. With a stride of `sizeof(void *)` you get the `user`s alone,
 * which is the fastest way to read a list.
 */
typedef struct kkr_member {
    void *user;
    /** Seconds in the state. */
    double time_in_state;
    kkr_instance instance;
} kkr_member;

/** A binder left one state, or entered one, or both. */
typedef struct kkr_state_change {
    /** The binder's `user`, or null if it has been destroyed. */
    void *user;
    kkr_binder binder;
    /** The state exited, or -1. */
    int32_t from;
    /** The state entered, or -1. */
    int32_t to;
} kkr_state_change;

/** An exact copy of a world in memory, for rollback. It belongs to that world. */
typedef struct kkr_snapshot {
    uint64_t id;
} kkr_snapshot;

/** An instance that is not as it was just before the latest restore. */
typedef struct kkr_difference {
    /** Its `user`. Null for one that vanished and had a destructor. */
    void *user;
    kkr_instance instance;
    /** `KKR_APPEARED`, `KKR_VANISHED` or `KKR_CHANGED`. */
    int32_t change;
} kkr_difference;

/**
 * Gets one line of a trace, without its line end, when the outermost call into the world ends.
 * `line` is valid during this call.
 */
typedef void (*kkr_trace_fn)(void *user, const char *line);

/** For `kkr_world_start_trace`. */
typedef struct kkr_trace_options {
    size_t size;
    /** The bytes of the buffer, which keeps the latest lines. Below 1 GiB; the default is 1 MiB. */
    size_t capacity;
    /** If set, it gets the lines, and there is no buffer. */
    kkr_trace_fn callback;
    /** Passed to `callback`. */
    void *user;
    /** Records only the instances chosen with `kkr_instance_set_traced`. */
    bool only_chosen;
} kkr_trace_options;

/** The call did what was asked. */
#define KKR_OK 0

/** Not an error: there was nothing to do, or the instance is being stopped or destroyed. */
#define KKR_IGNORED 1

/** A null, destroyed, forged or wrong-kind handle, or one from another world. */
#define KKR_ERR_HANDLE -1

/** A null pointer, a number out of range, an unknown name, or text that is not UTF-8. */
#define KKR_ERR_ARGUMENT -2

/** The call is not allowed from inside this callback. */
#define KKR_ERR_REENTRANT -3

/** Another thread is inside the world. */
#define KKR_ERR_BUSY -4

/** A queue, a table or your array has no room. */
#define KKR_ERR_FULL -5

/** A file has faults. */
#define KKR_ERR_LOAD -6

/** A bug in the library has stopped this world. It accepts only `kkr_world_destroy`. */
#define KKR_ERR_PANIC -7

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/** The `KKR_ABI_VERSION` of the loaded library. A program needs at least that of its own header. */
uint32_t kkr_abi_version(void);

/** The result of this thread's latest call, getters included. */
kkr_result kkr_last_result(void);

/**
 * The message of this thread's latest error: the function, the instance and the cause. Never
 * null. Valid until this thread's next error.
 */
const char *kkr_last_error(void);

/** The id of a name: a fixed hash of its text, the same in every process. The empty name has id 0. */
uint64_t kkr_name_id(const char *name);

/**
 * Releases every asset and frees the library's tables, as before unloading it. Refused while a
 * world exists. No other thread may be in the library. It can be used again afterwards.
 */
kkr_result kkr_shutdown(void);

/** Fills in the defaults. Pass `sizeof *options`. */
kkr_result kkr_world_options_init(kkr_world_options *options, size_t size);

/** Creates a world. `options` may be null. */
kkr_result kkr_world_create(const kkr_world_options *options, kkr_world *out);

/**
 * Delivers the mail, then advances every instance that is neither manual nor paused by `dt`
 * seconds: binders, trees, casters, puppets, and within a kind by rising local id. It costs in
 * proportion to what is awake. `KKR_ERR_REENTRANT` inside any callback of this world.
 */
kkr_result kkr_world_update(kkr_world world, double dt);

/** Scales the `dt` of each later `kkr_world_update`, for slow motion and hit stop. 0 or more. */
kkr_result kkr_world_set_time_scale(kkr_world world, double scale);

/** The world's time scale. It is 1 at first. */
double kkr_world_time_scale(kkr_world world);

/** How many updates the world has begun. It rolls back with a restore. */
uint64_t kkr_world_frame(kkr_world world);

/** The scaled seconds of those updates. */
double kkr_world_time(kkr_world world);

/**
 * Destroys the world with its instances and snapshots. Every state that was entered is exited.
 * From inside a callback this waits until the outermost call into the world ends.
 */
kkr_result kkr_world_destroy(kkr_world world);

/** Whether the handle names an instance that exists. Works from any thread, and is never an error. */
bool kkr_instance_exists(kkr_instance instance);

/**
 * Its local id: its place in an update among its kind, and its name in traces and diffs. The
 * lowest free id goes to the next new instance. Unlike a handle, it is the same in every replay.
 */
uint32_t kkr_instance_local_id(kkr_instance instance);

/**
 * Sets the pointer that its callbacks get. `destructor` may be null. Otherwise it runs once, when
 * the pointer is held by no instance and no snapshot of this world. That counts this instance,
 * those that are given the same pointer from now on, and snapshots taken from now on.
 */
kkr_result kkr_instance_set_user(kkr_instance instance,
                                 void *user,
                                 kkr_destructor_fn destructor);

/** The pointer that its callbacks get. */
void *kkr_instance_user(kkr_instance instance);

/**
 * `kkr_world_update` leaves a manual instance out: only its own update call moves it. Instances
 * start automatic.
 */
kkr_result kkr_instance_set_manual(kkr_instance instance, bool manual);

/** Whether it is manual. */
bool kkr_instance_is_manual(kkr_instance instance);

/**
 * A paused instance gets no time and no update, and its own update call answers `KKR_IGNORED`.
 * What you ask of it meanwhile waits.
 */
kkr_result kkr_instance_set_paused(kkr_instance instance, bool paused);

/** Whether it is paused. */
bool kkr_instance_is_paused(kkr_instance instance);

/**
 * Scales all the time that it gets, from the world or from its own update call. 0 or more; at 0 it
 * is still updated, with a `dt` of 0.
 */
kkr_result kkr_instance_set_time_scale(kkr_instance instance, double scale);

/** Its time scale. It is 1 at first. */
double kkr_instance_time_scale(kkr_instance instance);

/**
 * Level of detail: the world updates it on one frame in `frames` (1 to 240), with the time of
 * them all. Instances take turns by local id, so each frame does an equal share.
 */
kkr_result kkr_instance_set_frames_per_update(kkr_instance instance, int32_t frames);

/** Its frames per update. It is 1 at first. */
int32_t kkr_instance_frames_per_update(kkr_instance instance);

/**
 * Creates a binder with no current state and state 0 pending. It has at most 32,767 states; with
 * 0 or fewer it is empty, and updates do nothing. `user` may be null.
 */
kkr_result kkr_binder_create(kkr_world world,
                             int32_t num_states,
                             void *user,
                             kkr_binder *out);

/**
 * Creates a fresh binder with the original's states, callbacks, names and group. The two share
 * them until one changes them, so a crowd of clones stays small.
 */
kkr_result kkr_binder_clone(kkr_binder original, void *user, kkr_binder *out);

/** Creates `count` clones, or none. `users` is null, or has a pointer for each. */
kkr_result kkr_binder_clone_many(kkr_binder original,
                                 size_t count,
                                 void *const *users,
                                 kkr_binder *out);

/** Sets all three callbacks of a state. Null unbinds. */
kkr_result kkr_binder_bind(kkr_binder binder,
                           int32_t state,
                           kkr_state_fn on_enter,
                           kkr_update_fn on_update,
                           kkr_state_fn on_exit);

/** Sets a state's enter alone. Null unbinds. */
kkr_result kkr_binder_bind_enter(kkr_binder binder, int32_t state, kkr_state_fn on_enter);

/** Sets a state's update alone. Null unbinds, and a binder in a state with no update sleeps. */
kkr_result kkr_binder_bind_update(kkr_binder binder, int32_t state, kkr_update_fn on_update);

/** Sets a state's exit alone. Null unbinds. */
kkr_result kkr_binder_bind_exit(kkr_binder binder, int32_t state, kkr_state_fn on_exit);

/** Names a state, for traces and saves. No two states share a name. The empty name removes it. */
kkr_result kkr_binder_set_state_name(kkr_binder binder, int32_t state, const char *name);

/**
 * A state's name, or "". Valid until the state is renamed, or the binder is reset, restored or
 * destroyed.
 */
const char *kkr_binder_state_name(kkr_binder binder, int32_t state);

/** Tells guards from doors in `kkr_world_binders_in`. A number of your choice; it is 0 at first. */
kkr_result kkr_binder_set_group(kkr_binder binder, uint32_t group);

/**
 * Advances this binder alone. If a change is pending, the old state exits and the new one enters.
 * Then the current state's update runs. `KKR_ERR_REENTRANT` inside the binder's own callback.
 */
kkr_result kkr_binder_update(kkr_binder binder, double dt);

/**
 * Asks for a change at the next update; the last request wins. Asking for the current state
 * answers `KKR_IGNORED`, and leaves a pending request standing.
 */
kkr_result kkr_binder_request(kkr_binder binder, int32_t state);

/**
 * Makes that request at the end of the update in which the current state is `seconds` old. A new
 * call replaces the timer, and leaving the state cancels it. `KKR_IGNORED` with no current state.
 */
kkr_result kkr_binder_request_after(kkr_binder binder, int32_t state, double seconds);

/**
 * Makes a request from any thread; the next update of any kind delivers it. A state that the
 * binder then lacks is dropped with a warning. `KKR_ERR_FULL` if the world's mailbox is.
 */
kkr_result kkr_binder_post_request(kkr_binder binder, int32_t state);

/** Drops the pending request, but not the timer. Before the first update, state 0 is pending again. */
kkr_result kkr_binder_cancel_request(kkr_binder binder);

/** Requests that the current state exit and enter again. `KKR_IGNORED` with no current state. */
kkr_result kkr_binder_restart(kkr_binder binder);

/**
 * Requests no state: the next update exits the current one, and later ones do nothing until a new
 * request.
 */
kkr_result kkr_binder_exit(kkr_binder binder);

/**
 * Exits the current state, and begins as if just created with `num_states`. The callbacks and
 * names below that are kept. From the binder's own callback, this waits until that has returned.
 */
kkr_result kkr_binder_reset(kkr_binder binder, int32_t num_states);

/** The current state, or -1. */
int32_t kkr_binder_state(kkr_binder binder);

/** The state before the last change, or -1. */
int32_t kkr_binder_previous_state(kkr_binder binder);

/** The state that the next update enters, or -1. */
int32_t kkr_binder_pending_state(kkr_binder binder);

/** Whether a request is pending, one to exit included. */
bool kkr_binder_has_request(kkr_binder binder);

/** How many states it has. */
int32_t kkr_binder_state_count(kkr_binder binder);

/** Whether `state` is one of its states. */
bool kkr_binder_is_valid_state(kkr_binder binder, int32_t state);

/** Whether `state` is one of its states, and the current one. */
bool kkr_binder_is_current_state(kkr_binder binder, int32_t state);

/** Seconds in the current state: 0 inside its enter, and inside its update that `dt` is included. */
double kkr_binder_time_in_state(kkr_binder binder);

/**
 * Exits the current state and destroys the binder. From the binder's own callback, this waits
 * until that has returned.
 */
kkr_result kkr_binder_destroy(kkr_binder binder);

/** Fills in the defaults. Pass `sizeof *options`. */
kkr_result kkr_load_options_init(kkr_load_options *options, size_t size);

/** Loads an animset from `size` bytes of TOML or JSON. `options` may be null. */
kkr_result kkr_animset_load(const char *text,
                            size_t size,
                            const kkr_load_options *options,
                            kkr_animset *out);

/** Gives up the handle. Puppets that use the animset keep it alive, and go on. */
kkr_result kkr_animset_release(kkr_animset animset);

/**
 * What an intent plays. `*clip` is the clip or blend, or "" for none. `*through` is the intent, or
 * its nearest ancestor, that has it; "" is the root. Both are valid until the animset is released,
 * and either pointer may be null.
 */
kkr_result kkr_animset_resolve(kkr_animset animset,
                               const char *intent,
                               const char **clip,
                               const char **through);

/** The length of a clip, in seconds. */
double kkr_animset_clip_length(kkr_animset animset, const char *clip);

/**
 * Writes the names and lengths of the clips as an animset file, for a server that has no model.
 *
 * `*size` is set to the length of the text. It is written with a final NUL if `capacity` is above
 * that; otherwise `out` is left empty, and the result is `KKR_ERR_FULL`. To ask for the size alone,
 * pass a null `out` and a capacity of 0.
 */
kkr_result kkr_animset_export_clips(kkr_animset animset,
                                    char *out,
                                    size_t capacity,
                                    size_t *size);

/** Creates an empty builder. */
kkr_result kkr_animset_builder_create(kkr_animset_builder *out);

/** Adds a clip, or replaces the clip or blend with this name. */
kkr_result kkr_animset_builder_set_clip(kkr_animset_builder builder,
                                        const char *name,
                                        double seconds);

/** Adds a blend with `clips[i]` placed at `at[i]`, or replaces the clip or blend with this name. */
kkr_result kkr_animset_builder_set_blend(kkr_animset_builder builder,
                                         const char *name,
                                         const char *const *clips,
                                         const double *at,
                                         size_t count);

/** Adds a row to the cue table: `flag` is raised `time` seconds into the clip. `name` may be null. */
kkr_result kkr_animset_builder_add_cue(kkr_animset_builder builder,
                                       const char *clip,
                                       double time,
                                       int32_t flag,
                                       const char *name);

/** Adds a window: a cue that stays open from `time` until `end`. `name` may be null. */
kkr_result kkr_animset_builder_add_window(kkr_animset_builder builder,
                                          const char *clip,
                                          double time,
                                          double end,
                                          int32_t flag,
                                          const char *name);

/**
 * Maps an intent, such as "act/attack", to a clip or blend. The intent "" is the root, which files
 * call `default_clip`. The clip "" is a blank, which falls back to an ancestor.
 */
kkr_result kkr_animset_builder_set_intent(kkr_animset_builder builder,
                                          const char *intent,
                                          const char *clip);

/**
 * Adds an intent and its ancestors to the template. Once there is one, only its intents may be
 * mapped.
 */
kkr_result kkr_animset_builder_add_to_template(kkr_animset_builder builder,
                                               const char *intent);

/**
 * Makes an animset, with faults as for a load. The builder stays as it is, and can build again.
 *
 * `text` may be null, with a size of 0. Otherwise it is an animset file that extends what the
 * builder holds. That is how an engine supplies its clips: set each on a builder, and the file can
 * leave them out. Where both have a clip the file wins, and a mismatch is a warning. `options` may
 * be null.
 */
kkr_result kkr_animset_builder_build(kkr_animset_builder builder,
                                     const char *text,
                                     size_t size,
                                     const kkr_load_options *options,
                                     kkr_animset *out);

/** Destroys the builder. The animsets that it has built are not affected. */
kkr_result kkr_animset_builder_destroy(kkr_animset_builder builder);

/** Creates a puppet that plays nothing yet. It keeps the animset alive. */
kkr_result kkr_puppet_create(kkr_world world,
                             kkr_animset animset,
                             kkr_puppet *out);

/** Creates `count` puppets, or none. `users` is null, or has a pointer for each. */
kkr_result kkr_puppet_create_many(kkr_world world,
                                  kkr_animset animset,
                                  size_t count,
                                  void *const *users,
                                  kkr_puppet *out);

/**
 * Swaps the animset while the puppet runs. Intents are resolved again and go on at the same phase;
 * a clip of the same name goes on at the same time. Open windows close, and a one-shot that has no
 * clip any more is interrupted.
 */
kkr_result kkr_puppet_set_animset(kkr_puppet puppet, kkr_animset animset);

/** Sets the speed of its clips and fades. 0 or more. */
kkr_result kkr_puppet_set_speed(kkr_puppet puppet, double speed);

/**
 * Advances this puppet alone. Its cost does not grow with `dt`. While it is paused this only
 * clears the last advance's events. `KKR_ERR_REENTRANT` inside the puppet's own callback.
 */
kkr_result kkr_puppet_advance(kkr_puppet puppet, double dt);

/**
 * Destroys the puppet. Its listener first hears open windows close, and a running one-shot end.
 * From the puppet's own callback, this waits until that has returned.
 */
kkr_result kkr_puppet_destroy(kkr_puppet puppet);

/** Fills in the defaults. Pass `sizeof *options`. */
kkr_result kkr_loop_options_init(kkr_loop_options *options, size_t size);

/** Fills in the defaults. Pass `sizeof *options`. */
kkr_result kkr_once_options_init(kkr_once_options *options, size_t size);

/**
 * Keeps a clip or a blend going. Asking for the current loop again takes the new `rate` and
 * `restart_at_end`, and never restarts it, so you may ask every frame. Under a one-shot this sets
 * what comes next. An unknown name is `KKR_ERR_ARGUMENT`. `options` may be null.
 */
kkr_result kkr_puppet_loop(kkr_puppet puppet,
                           const char *clip,
                           const kkr_loop_options *options);

/**
 * The same, for whatever the anim map gives an intent such as "move/run". No intent is an error:
 * one that resolves to nothing clears the loop.
 */
kkr_result kkr_puppet_loop_intent(kkr_puppet puppet,
                                  const char *intent,
                                  const kkr_loop_options *options);

/** Leaves the puppet with no loop. If nothing else plays, the pose stays as it is. */
kkr_result kkr_puppet_clear_loop(kkr_puppet puppet);

/**
 * Sets a blend's place on its axis. The value is kept whether or not the blend plays, and is 0 at
 * first.
 */
kkr_result kkr_puppet_set_blend(kkr_puppet puppet, const char *blend, double value);

/**
 * Starts a clip now, even if it is already playing, and interrupts any other one-shot. The loop
 * stands still underneath, and carries on when this finishes. `kkr_puppet_shot` gives its id. An
 * unknown name, or a blend's, is `KKR_ERR_ARGUMENT`. `options` may be null.
 */
kkr_result kkr_puppet_once(kkr_puppet puppet,
                           const char *clip,
                           const kkr_once_options *options);

/**
 * The same, for whatever the anim map gives an intent; of a blend, its heaviest clip. No intent is
 * an error: one that resolves to nothing finishes in the next advance.
 */
kkr_result kkr_puppet_once_intent(kkr_puppet puppet,
                                  const char *intent,
                                  const kkr_once_options *options);

/**
 * Interrupts the one-shot with the id `shot`, or with 0 whichever is running. It also lets go of a
 * held last pose. `KKR_IGNORED` if that one-shot is gone.
 */
kkr_result kkr_puppet_stop_once(kkr_puppet puppet, uint32_t shot);

/**
 * Sets the callback for the puppet's events; null removes it. It gets the `user` of
 * `kkr_instance_set_user`.
 */
kkr_result kkr_puppet_listen(kkr_puppet puppet, kkr_puppet_fn listener);

/**
 * An array read of the last advance's events, in time order. What happened more than once stands
 * where it last happened.
 */
kkr_result kkr_puppet_events(kkr_puppet puppet,
                             kkr_puppet_event *out,
                             size_t stride,
                             size_t capacity,
                             size_t *count);

/** An array read of the pose, with the clip in charge first. It is empty until something plays. */
kkr_result kkr_puppet_pose(kkr_puppet puppet,
                           kkr_pose_entry *out,
                           size_t stride,
                           size_t capacity,
                           size_t *count);

/** How often the last advance raised a cue with this flag. */
int32_t kkr_puppet_cue_count(kkr_puppet puppet, int32_t flag);

/**
 * How often the puppet has ever raised a cue with this flag. Compare it with the total that you
 * last saw, and you miss none, whoever advances the puppet.
 */
uint64_t kkr_puppet_cue_total(kkr_puppet puppet, int32_t flag);

/** Whether a window with this flag is open. */
bool kkr_puppet_is_window_open(kkr_puppet puppet, int32_t flag);

/** Which layer is in charge: one of `KKR_LAYER_*`. */
int32_t kkr_puppet_layer(kkr_puppet puppet);

/** The clip in charge, which in a blend is the heaviest, or "". Valid as long as the animset. */
const char *kkr_puppet_clip(kkr_puppet puppet);

/** Seconds into the clip in charge. */
double kkr_puppet_time(kkr_puppet puppet);

/** Its speed. It is 1 at first. */
double kkr_puppet_speed(kkr_puppet puppet);

/** The value of a blend. */
double kkr_puppet_blend(kkr_puppet puppet, const char *blend);

/** The id of its latest one-shot, running or not. Ids count from 1; 0 if it has played none. */
uint32_t kkr_puppet_shot(kkr_puppet puppet);

/** Whether its latest one-shot has reached its end. False while it runs, and if it was interrupted. */
bool kkr_puppet_is_shot_finished(kkr_puppet puppet);

/**
 * An array read of the binders of a group that are in `state`, by rising local id. It costs in
 * proportion to them, except the first time that you ask for a list, and after a restore.
 */
kkr_result kkr_world_binders_in(kkr_world world,
                                uint32_t group,
                                int32_t state,
                                kkr_member *out,
                                size_t stride,
                                size_t capacity,
                                size_t *count);

/** An array read of the changes that binders made during the latest `kkr_world_update`, in order. */
kkr_result kkr_world_state_changes(kkr_world world,
                                   kkr_state_change *out,
                                   size_t stride,
                                   size_t capacity,
                                   size_t *count);

/** An array read of the events that puppets raised during the latest `kkr_world_update`, in order. */
kkr_result kkr_world_puppet_events(kkr_world world,
                                   kkr_puppet_event *out,
                                   size_t stride,
                                   size_t capacity,
                                   size_t *count);

/** An array read of the poses of all puppets, one after another, by rising local id. */
kkr_result kkr_world_poses(kkr_world world,
                           kkr_pose_entry *out,
                           size_t stride,
                           size_t capacity,
                           size_t *count);

/** Takes a snapshot. `KKR_ERR_REENTRANT` inside any callback of the world. */
kkr_result kkr_snapshot_create(kkr_world world, kkr_snapshot *out);

/** Takes it again, in the memory that it has. `KKR_ERR_REENTRANT` inside any callback of the world. */
kkr_result kkr_snapshot_retake(kkr_snapshot snapshot);

/**
 * Makes the world as it was, with no enter and no exit. Instances destroyed since come back under
 * their old handles; those created since are gone, and their handles are never issued again.
 * Unread mail stays. `KKR_ERR_REENTRANT` inside any callback of the world.
 */
kkr_result kkr_snapshot_restore(kkr_snapshot snapshot);

/** Destroys a snapshot, and lets go of the `user` pointers and assets that it holds. */
kkr_result kkr_snapshot_destroy(kkr_snapshot snapshot);

/**
 * An array read of what differs between the world now and just before its latest restore. Ask
 * after you have replayed, and you get the net change for your visuals to catch up on.
 */
kkr_result kkr_world_differences(kkr_world world,
                                 kkr_difference *out,
                                 size_t stride,
                                 size_t capacity,
                                 size_t *count);

/**
 * A hash of everything in the world that decides what it will do, apart from your callbacks and
 * unread mail. The same across processes and platforms, for one version of the library.
 */
uint64_t kkr_world_hash(kkr_world world);

/**
 * The first instance and field in which two worlds differ, such as "binder 3: state: 1 vs 2", or
 * "" if their hashes are equal. Valid until `a` next returns a diff or a trace.
 */
const char *kkr_world_diff(kkr_world a, kkr_world b);

/**
 * The same, between a snapshot and its world as it is now. Valid until that world next returns a
 * diff or a trace.
 */
const char *kkr_snapshot_diff(kkr_snapshot snapshot);

/** Fills in the defaults. Pass `sizeof *options`. */
kkr_result kkr_trace_options_init(kkr_trace_options *options, size_t size);

/**
 * Begins to record what happens, in place of any earlier trace: one JSON object per line, the
 * first of which gives the format's version. `options` may be null.
 */
kkr_result kkr_world_start_trace(kkr_world world, const kkr_trace_options *options);

/** Stops recording. The buffer can still be read. */
kkr_result kkr_world_stop_trace(kkr_world world);

/**
 * The buffer as a whole trace file, or "" if there is no buffer. Reading consumes nothing. Valid
 * until the world next returns a diff or a trace.
 */
const char *kkr_world_trace(kkr_world world);

/** Chooses an instance for a trace that was started with `only_chosen`. */
kkr_result kkr_instance_set_traced(kkr_instance instance, bool traced);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* KARAKURI_H */

#ifndef KKR_INSTANCE
/** Any binder, tree, caster or puppet as a `kkr_instance`. */
#ifdef __cplusplus
#define KKR_INSTANCE(handle) (kkr_instance{(handle).id})
#else
#define KKR_INSTANCE(handle) ((kkr_instance){(handle).id})
#endif
#endif
