/* Chorus: a 1 s loop with two cues, and every 2 s a 0.5 s one-shot with a cue and 0.1 s fades. */
#include "bench.h"

#include <string.h>

enum { PERIOD = 120, FLAGS = 4 };

static const char ANIMSET[] = "clips = { sway = 1.0, clap = 0.5 }\n"
                              "cue = [{ clip = 'sway', time = 0.25, flag = 1 },\n"
                              "       { clip = 'sway', time = 0.75, flag = 2 },\n"
                              "       { clip = 'clap', time = 0.2, flag = 3 }]";

/* The first fields of a kkr_pose_entry. */
typedef struct {
    const char *clip;
    double previous_time, time, weight;
} Pose;

/* The hand-written puppet. Its times are in karakuri's units, so that both land on equal frames. */
typedef struct {
    int32_t loop_time;
    int32_t shot_time; /* or -1 */
    int32_t fade_left;
} Singer;

enum { SECOND = 705600000, STEP = SECOND / 60, FADE = SECOND / 10, SHOT = SECOND / 2 };

typedef struct {
    size_t count;
    uint32_t frame;
    /* Whose turn it is to clap in each frame of the period. */
    uint32_t *by_turn;
    size_t turn_starts[PERIOD + 1];
    uint64_t cues[FLAGS];
    Pose *poses;
    size_t pose_count;

    Singer *singers;

    kkr_world world;
    kkr_puppet *puppets;
    kkr_puppet_event *events;
} Chorus;

static int32_t first_time(size_t index) {
    return (int32_t)(hash_of(index) / PERIOD % 60) * STEP + STEP / 2;
}

static Chorus *create(size_t count) {
    Chorus *self = calloc(1, sizeof *self);
    self->count = count;
    self->by_turn = malloc(count * sizeof *self->by_turn);
    self->poses = malloc(2 * count * sizeof *self->poses);
    for (size_t turn = 0, next = 0; turn < PERIOD; self->turn_starts[++turn] = next) {
        for (uint32_t at = 0; at < count; at++) {
            if (hash_of(at) % PERIOD == turn) {
                self->by_turn[next++] = at;
            }
        }
    }
    return self;
}

static uint64_t checksum(void *side) {
    const Chorus *self = side;
    uint64_t sum = self->cues[1] + (self->cues[2] << 20) + (self->cues[3] << 40);
    for (const Pose *pose = self->poses; pose < self->poses + self->pose_count; pose++) {
        sum = sum * 1000003 + (uint64_t)pose->clip[0] + (uint64_t)(pose->time * 1200 + 0.5) +
              (uint64_t)(pose->weight * 600 + 0.5);
    }
    return sum;
}

static void destroy(void *side) {
    Chorus *self = side;
    kkr_world_destroy(self->world);
    free(self->by_turn), free(self->poses), free(self->singers), free(self->puppets),
        free(self->events);
    free(self);
}

static void *by_hand_create(size_t count, const void *settings) {
    (void)settings;
    Chorus *self = create(count);
    self->singers = malloc(count * sizeof *self->singers);
    for (size_t at = 0; at < count; at++) {
        self->singers[at] = (Singer){first_time(at), -1, 0};
    }
    return self;
}

static inline Pose pose_at(const char *clip, int32_t previous, int32_t time, double weight) {
    return (Pose){clip, previous * (1.0 / SECOND), time * (1.0 / SECOND), weight};
}

static void by_hand_frame(void *side) {
    Chorus *self = side;
    size_t turn = self->frame++ % PERIOD;
    for (size_t at = self->turn_starts[turn]; at < self->turn_starts[turn + 1]; at++) {
        self->singers[self->by_turn[at]].shot_time = 0;
        self->singers[self->by_turn[at]].fade_left = FADE;
    }
    Pose *out = self->poses;
    for (Singer *it = self->singers, *end = it + self->count; it < end; it++) {
        it->fade_left = it->fade_left > STEP ? it->fade_left - STEP : 0;
        int32_t left = STEP;
        if (it->shot_time >= 0) {
            int32_t before = it->shot_time, after = it->shot_time += STEP;
            self->cues[3] += before < SECOND / 5 && after >= SECOND / 5;
            if (after < SHOT) {
                double faded = it->fade_left * (1.0 / FADE);
                *out++ = pose_at("clap", before, after, 1 - faded);
                if (it->fade_left > 0) {
                    *out++ = pose_at("sway", it->loop_time, it->loop_time, faded);
                }
                continue;
            }
            left = after - SHOT;
            it->shot_time = -1;
            it->fade_left = FADE - left;
        }
        int32_t before = it->loop_time, after = before + left;
        self->cues[1] += before < SECOND / 4 && after >= SECOND / 4;
        self->cues[2] += before < SECOND / 4 * 3 && after >= SECOND / 4 * 3;
        it->loop_time = after < SECOND ? after : after - SECOND;
        double faded = it->fade_left * (1.0 / FADE);
        *out++ = pose_at("sway", before, it->loop_time, 1 - faded);
        if (it->fade_left > 0) {
            *out++ = pose_at("clap", SHOT, SHOT, faded);
        }
    }
    self->pose_count = (size_t)(out - self->poses);
}

static void *puppets_create(size_t count, const void *settings) {
    (void)settings;
    Chorus *self = create(count);
    self->puppets = malloc(count * sizeof *self->puppets);
    self->events = malloc(2 * count * sizeof *self->events);
    kkr_animset animset;
    check(kkr_animset_load(ANIMSET, strlen(ANIMSET), NULL, &animset));
    check(kkr_world_create(NULL, &self->world));
    check(kkr_puppet_create_many(self->world, animset, count, NULL, self->puppets));
    check(kkr_animset_release(animset));
    kkr_loop_options options;
    kkr_loop_options_init(&options, sizeof options);
    for (size_t at = 0; at < count; at++) {
        options.start = first_time(at) / (double)SECOND;
        check(kkr_puppet_loop(self->puppets[at], "sway", &options));
    }
    return self;
}

static void cues_frame(void *side) {
    Chorus *self = side;
    kkr_once_options options;
    kkr_once_options_init(&options, sizeof options);
    options.fade = options.fade_back = 0.1;
    size_t turn = self->frame++ % PERIOD, count;
    for (size_t at = self->turn_starts[turn]; at < self->turn_starts[turn + 1]; at++) {
        check(kkr_puppet_once(self->puppets[self->by_turn[at]], "clap", &options));
    }
    check(kkr_world_update(self->world, DT));
    check(kkr_world_puppet_events(self->world, self->events, sizeof *self->events, 2 * self->count,
                                  &count));
    for (const kkr_puppet_event *event = self->events; event < self->events + count; event++) {
        self->cues[event->flag] += (uint64_t)event->count;
    }
}

static void read_poses(Chorus *self) {
    check(kkr_world_poses(self->world, (kkr_pose_entry *)self->poses, sizeof(Pose), 2 * self->count,
                          &self->pose_count));
}

static void poses_frame(void *self) {
    cues_frame(self);
    read_poses(self);
}

static uint64_t cues_checksum(void *self) {
    read_poses(self);
    return checksum(self);
}

static const Side by_hand = {"hand-written loop, with poses", by_hand_create, by_hand_frame,
                             checksum, destroy};
const Side chorus_with_poses = {"puppets: cues and poses", puppets_create, poses_frame, checksum,
                                destroy};
const Side chorus_of_cues = {"puppets: cues only", puppets_create, cues_frame, cues_checksum,
                             destroy};

BENCHMARK(chorus) {
    const Side *sides[] = {&by_hand, &chorus_with_poses, &chorus_of_cues};
    Figures figures[COUNT_OF(sides)];
    compare(&(Workload){"Chorus", 10000, NULL, 4 * PERIOD, 2 * PERIOD, 2 * sizeof(Pose)}, sides,
            COUNT_OF(sides), figures);
    target("with poses / the loop", figures[1].nanoseconds / figures[0].nanoseconds, 2);
    target("cues only / the loop", figures[2].nanoseconds / figures[0].nanoseconds, 1);
}
