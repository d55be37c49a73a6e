/* Patrol with published crates. */
#include "peers.h"

typedef struct {
    size_t count;
    void *machines;
    void (*frame)(void *machines);
    void (*read)(const void *machines, Agent *out);
    void (*destroy)(void *machines);
} Peer;

static void *new_peer_side(Peer peer, Crowd copied) {
    Peer *self = malloc(sizeof *self);
    *self = peer;
    free(copied.agents);
    return self;
}

static void *create_with_statig(size_t count, const void *patrol) {
    Crowd crowd = crowd_create(count, patrol);
    void *machines = statig_create(crowd.agents, count, later_idle_frames);
    return new_peer_side((Peer){count, machines, statig_frame, statig_read, statig_destroy}, crowd);
}

static void *create_with_bonsai(size_t count, const void *settings) {
    const Patrol *patrol = settings;
    Crowd crowd = crowd_create(count, patrol);
    void *trees = bonsai_create(crowd.agents, count, later_idle_frames, patrol->is_sentry);
    return new_peer_side((Peer){count, trees, bonsai_frame, bonsai_read, bonsai_destroy}, crowd);
}

static void frame(void *side) {
    Peer *self = side;
    self->frame(self->machines);
}

static uint64_t checksum(void *side) {
    Peer *self = side;
    Crowd crowd = {malloc(self->count * sizeof(Agent)), self->count};
    self->read(self->machines, crowd.agents);
    uint64_t sum = crowd_checksum(&crowd);
    free(crowd.agents);
    return sum;
}

static void destroy(void *side) {
    Peer *self = side;
    self->destroy(self->machines);
    free(self);
}

const Side by_statig = {"statig", create_with_statig, frame, checksum, destroy};
const Side by_bonsai = {"bonsai-bt", create_with_bonsai, frame, checksum, destroy};
