/* Hot reload: gives a running arena its files again when they change. */
#ifndef WATCH_H
#define WATCH_H

#include "arena.h"

typedef struct {
    /* Where the files are, such as "examples/arena". */
    const char *folder;
    /* A hash of their texts at the last look, or 0 before the first. */
    uint64_t seen;
} Watch;

/* Call it now and then, between steps. The first call only takes note of the files. */
void arena_watch(Arena *arena, Watch *watch);

#endif
