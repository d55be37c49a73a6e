/* What the animset tests share. */
#ifndef ANIMSET_H
#define ANIMSET_H

#include "harness.h"

#define KNIGHT_FOLDER "tests/fixtures/animset/v1/"

/* Options that note each fault as "LINE:COLUMN code", then " -> suggestion" if it has one. A
 * warning begins "warning", and a fault in a named file begins with its path. `files` is a path, a
 * text, and so on, up to a null; with no list, files come from the checkout. */
kkr_load_options noting_options(const char *const *files);

/* Loads with those options. A load with errors gives the null handle. */
kkr_animset load_noting(const char *text, const char *const *files);
kkr_animset load_knight(const char *path);

/* "CLIP through ANCESTOR". Valid until the next call. */
const char *resolution(kkr_animset animset, const char *intent);

/* Plays a clip once at 60 Hz, and notes each cue and each end of a window as "FRAME flag name". */
void note_cues(kkr_animset animset, const char *clip);

/* Checks all that the version 1 fixture says. */
void check_knight(kkr_animset animset);

#endif
