/* The floor for any plugin: a shared library that calls a function per agent, with no checks. */
#ifndef BARE_H
#define BARE_H

#include <stddef.h>

typedef struct Bare Bare;
typedef void (*BareUpdate)(void *user, Bare *bare, double dt);

struct Bare {
    BareUpdate update;
    void *user;
    const BareUpdate *updates;
    int state, requested;
};

void bare_request(Bare *bare, int state);
void bare_update_all(Bare *all, size_t count, double dt);
/* Takes one atomic lock. */
void bare_update_one(Bare *bare, double dt);

#endif
