/* A puppet that notes its events, for the tests of puppets and worlds. */
#ifndef PUPPETS_H
#define PUPPETS_H

#include "harness.h"

enum { STEP = 1, HIT = 2, AT_START = 3, AT_END = 4, BLADE = 5, DUST = 6 };

/* Clips: idle 2 s; walk 1 s, with STEP at 0.25 and 0.75; run 0.5 s, with STEP at 0.125 and the
 * window DUST from 0.25 to 0.375; spin 1 s, with AT_START and AT_END; slash 0.8 s, with HIT at 0.3
 * and the window BLADE from 0.2 to 0.5; blink 0 s. The blend move: idle 0, walk 1.5, run 4. */
kkr_animset knight_animset(void);
kkr_animset animset_from(const char *text);

/* Notes "cue walk 1", "looped walk x3", "finished slash #1" and so on. */
void note_event(void *user, kkr_puppet puppet, const kkr_puppet_event *event);
kkr_puppet new_puppet(kkr_world world);

/* Such as "walk 0.5 at 0.75, idle 1 at 0.25": clip, time and weight. An overlay's entry ends
 * with "on" and the overlay's index. */
const char *pose_of(kkr_puppet puppet);

kkr_loop_options loop_options(double fade);
kkr_once_options once_options(double fade, double fade_back);

#endif
