/* Binders that note their callbacks, for the tests of binders and worlds. */
#ifndef BINDERS_H
#define BINDERS_H

#include "harness.h"

typedef enum { ON_ENTER, ON_UPDATE, ON_EXIT } Moment;

/* Notes "NAME enter 0" and so on. At one moment of one state it then acts, once. */
typedef struct {
    const char *name;
    Moment moment;
    int32_t state;
    void (*act)(kkr_binder binder);
} Script;

/* Three states, all bound. `script` must outlive it; null is a nameless one that never acts. */
kkr_binder new_binder(kkr_world world, Script *script);

void note_enter(void *script, kkr_binder binder, int32_t state);
void note_update(void *script, kkr_binder binder, int32_t state, double dt);
void note_exit(void *script, kkr_binder binder, int32_t state);

#endif
