/* The soldier with bonsai-bt. */
#include "peers.h"
#include "soldier.h"

typedef struct {
    Army army;
    void *trees;
} WithBonsai;

static void *create(size_t count, const void *settings) {
    (void)settings;
    WithBonsai *self = malloc(sizeof *self);
    self->army = army_create(count);
    self->trees = bonsai_soldiers_create(self->army.soldiers, count);
    return self;
}

static void frame(void *side) {
    WithBonsai *self = side;
    army_surprise(&self->army, army_store_event);
    bonsai_soldiers_frame(self->trees, self->army.soldiers);
}

static void destroy(void *side) {
    WithBonsai *self = side;
    bonsai_soldiers_destroy(self->trees);
    free(self->army.soldiers);
    free(self);
}

const Side soldiers_by_bonsai = {"bonsai-bt", create, frame, army_checksum, destroy};
