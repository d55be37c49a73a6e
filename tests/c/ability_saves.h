/* Saves and loads one caster. */
#ifndef ABILITY_SAVES_H
#define ABILITY_SAVES_H

#include "harness.h"

/* Replaces the previous save, and clears the story. */
void save_caster(kkr_world world, kkr_caster caster);
/* Notes each change, such as "dropped ability dash". */
void load_caster(kkr_world world, kkr_caster caster);

#endif
