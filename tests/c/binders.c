#include "binders.h"

static void follow(Script *script, Moment moment, kkr_binder binder, int32_t state) {
    static const char *const words[] = {"enter", "update", "exit"};
    const char *name = script && script->name ? script->name : "";
    note("%s%s%s %d", name, *name ? " " : "", words[moment], state);
    if (script && script->act && script->moment == moment && script->state == state) {
        void (*act)(kkr_binder) = script->act;
        script->act = NULL;
        act(binder);
    }
}

void note_enter(void *script, kkr_binder binder, int32_t state) {
    follow(script, ON_ENTER, binder, state);
}

void note_update(void *script, kkr_binder binder, int32_t state, double dt) {
    (void)dt;
    follow(script, ON_UPDATE, binder, state);
}

void note_exit(void *script, kkr_binder binder, int32_t state) {
    follow(script, ON_EXIT, binder, state);
}

kkr_binder new_binder(kkr_world world, Script *script) {
    kkr_binder binder;
    OK(kkr_binder_create(world, 3, script, &binder));
    for (int32_t state = 0; state < 3; state++) {
        OK(kkr_binder_bind(binder, state, note_enter, note_update, note_exit));
    }
    return binder;
}
