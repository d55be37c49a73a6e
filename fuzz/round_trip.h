/* The round-trip check of an asset that has loaded: the asset is run, rolled back, saved, loaded
 * and reloaded. */
#ifndef ROUND_TRIP_H
#define ROUND_TRIP_H

#include "driver.h"

typedef struct {
    kkr_world world;
    kkr_save_key keys[3];
    size_t count;
} Scene;

typedef struct {
    /* Creates the instances, of the edited asset or of the first. False if they cannot be made. */
    bool (*create)(Scene *scene, bool is_edited);
    void (*start)(Scene *scene);
    /* One call, which depends only on what it draws. */
    void (*act)(Scene *scene);
    /* Loads an edited asset. False if that has errors. */
    bool (*edit)(void);
    void (*reload)(Scene *scene);
} Subject;

void check_round_trips(const Subject *subject);

#endif
