#include "sim.h"

#include <stdarg.h>

typedef struct {
    const char *file;
    const char *name;
    uint32_t weight;
    void (*run)(void);
    bool is_used;
} Operation;

Sim sim;

static Operation operations[256];
static size_t operation_count;
static uint32_t total_weight;

static Actor *calling_back;
static bool may_destroy_world;

static char *record;
static size_t record_length, record_capacity;

void register_operation(const char *file, const char *name, uint32_t weight, void (*run)(void)) {
    operations[operation_count++] = (Operation){file, name, weight, run, false};
}

uint32_t sim_random(uint32_t bound) { return random_below(&sim.host.random, bound); }

bool sim_chance(uint32_t percent) { return sim_random(100) < percent; }

double sim_seconds(void) {
    switch (sim_random(12)) {
    case 0:
        return 0;
    case 1:
        return sim_random(3000) / 997.0;
    case 2:
        return sim_random(100) / 997.0;
    default:
        return (1 + sim_random(8)) * FRAME;
    }
}

static bool exists(const Actor *actor) {
    return kkr_instance_exists((kkr_instance){actor->handle});
}

static void check_nothing_is_owed(const Actor *actor) {
    for (size_t at = 0; at < COUNT_OF(actor->owed); at++) {
        if (!CHECK_INT(actor->owed[at], 0)) {
            printf("  owed[%zu] of %s %d\n", at, actor->part, sim_number(actor));
        }
    }
}

static Actor *any_actor(void) { return &sim.host.actors[sim_random(COUNT_OF(sim.host.actors))]; }

Actor *sim_new_actor(const char *part) {
    Actor *actor = any_actor();
    if (exists(actor)) {
        return NULL;
    }
    check_nothing_is_owed(actor);
    *actor = (Actor){.part = part};
    return actor;
}

Actor *sim_pick(const char *part) {
    static Actor nobody;
    for (int attempt = 0; attempt < 12; attempt++) {
        Actor *actor = attempt == 0 && calling_back && sim_chance(60) ? calling_back : any_actor();
        if (actor->part && (!part || strcmp(actor->part, part) == 0) &&
            (exists(actor) || sim_chance(10))) {
            return actor;
        }
    }
    nobody = (Actor){0};
    return &nobody;
}

int sim_number(const Actor *actor) {
    return actor && actor->part ? (int)(actor - sim.host.actors) : -1;
}

void sim_record(const char *format, ...) {
    enum { LONGEST_LINE = 1024 };
    if (record_length + LONGEST_LINE + 2 > record_capacity) {
        record_capacity = 2 * record_capacity + 16 * LONGEST_LINE;
        record = realloc(record, record_capacity);
    }
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(record + record_length, LONGEST_LINE, format, arguments);
    va_end(arguments);
    record_length += strlen(record + record_length);
    record[record_length++] = '\n';
    record[record_length] = '\0';
}

char *sim_take_record(void) {
    sim_record("end");
    char *taken = record;
    record = NULL;
    record_length = record_capacity = 0;
    return taken;
}

static void run_operation(void) {
    uint32_t draw = sim_random(total_weight);
    for (Operation *operation = operations;; operation++) {
        if (operation->is_used && draw < operation->weight) {
            operation->run();
            return;
        }
        draw -= operation->is_used ? operation->weight : 0;
    }
}

void sim_call_back_in(Actor *self) {
    Actor *outer = calling_back;
    calling_back = self;
    sim.depth++;
    while (sim.depth < 4 && sim_chance(22)) {
        run_operation();
    }
    if (may_destroy_world && sim_chance(10)) {
        kkr_world_destroy(sim.world);
    }
    sim.depth--;
    calling_back = outer;
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const Operation *)a)->name, ((const Operation *)b)->name);
}

void sim_begin(uint64_t seed, bool visit_sleepers, const char *const *parts) {
    sim = (Sim){.host.random = seed};
    may_destroy_world = false;
    total_weight = 0;
    qsort(operations, operation_count, sizeof *operations, by_name);
    for (Operation *operation = operations; operation < operations + operation_count; operation++) {
        operation->is_used = !parts;
        for (const char *const *part = parts; part && *part; part++) {
            operation->is_used |= strstr(operation->file, *part) != NULL;
        }
        total_weight += operation->is_used ? operation->weight : 0;
        if (operation->is_used && operation->weight == 0) {
            operation->run();
        }
    }
    kkr_world_options options;
    kkr_world_options_init(&options, sizeof options);
    options.seed = seed;
    options.visit_sleepers = visit_sleepers;
    OK(kkr_world_create(&options, &sim.world));
    for (int count = 0; count < 150; count++) {
        run_operation();
    }
}

void sim_frame(void) {
    /* Quiet frames are those in which instances fall asleep. */
    for (uint32_t count = sim_chance(50) ? sim_random(10) : 0; count > 0; count--) {
        run_operation();
    }
    RECORD_RESULT(kkr_world_update(sim.world, sim_chance(80) ? FRAME : sim_seconds()));
    sim_record("hash %016llx", (unsigned long long)kkr_world_hash(sim.world));
}

void sim_end(void) {
    may_destroy_world = true;
    kkr_world_update(sim.world, FRAME);
    kkr_world_destroy(sim.world);
    for (size_t at = 0; at < COUNT_OF(sim.host.actors); at++) {
        check_nothing_is_owed(&sim.host.actors[at]);
    }
    free(sim_take_record());
    OK(kkr_shutdown());
}
