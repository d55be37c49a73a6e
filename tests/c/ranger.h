/* A character that uses overlays, 2D blends, smoothing, sync groups and ping-pong clips. */
#ifndef RANGER_H
#define RANGER_H

#include "puppets.h"

/* Clips: idle 2 s, with no cues; forward 1 s, with STEP at 0.2 and 0.7 and the window DUST from 0.3
 * to 0.45; right 0.8 s, with STEP at 0.2 and 0.6 and DUST from 0.32 to 0.48; left 1 s, with STEP at
 * 0.1 and 0.6; slash 0.8 s, with HIT at 0.3 and the window BLADE from 0.2 to 0.5; aim 1 s; sway 1 s
 * and ping-pong, with AT_START at 0, HIT at 0.25 and AT_END at 1.
 *
 * Blends: strafe, with idle at (0, 0), forward at (0, 2), right at (2, 0) and left at (-2, 0);
 * glide, the same with a smoothing time of 0.4 s; turn, with forward at 0, right at 1 and sway
 * at 2. Overlays: upper, and above it flinch. */
extern const char RANGER[];

/* A ranger that notes its events. */
kkr_puppet new_ranger(kkr_world world);

void loop_on(kkr_puppet puppet, const char *overlay, const char *clip, double fade);
void once_on(kkr_puppet puppet, const char *overlay, const char *clip, double fade);

/* Makes one random call. Puppets that are given the same number get the same call. Returns whether
 * the call has started a one-shot. */
bool direct_ranger(kkr_puppet puppet, uint64_t random, bool may_restart);

/* The last advance's root motion, such as "forward 0.9 to 0.1 in 1 laps at 0.5". */
const char *root_motion_of(kkr_puppet puppet);

#endif
