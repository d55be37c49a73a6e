/* Two towns share their assets, and each has a world and a thread of its own. The main thread rings
 * their bells meanwhile, by posting. */
#include "karakuri.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { TOWNS = 2, GUARDS = 1000 };

static const char TREE[] = "[[state]]\n"
                           "path = 'Asleep'\n"
                           "transitions = [{ on = 'event', event = 'bell', to = 'Salute' }]\n"
                           "[[state]]\n"
                           "path = 'Salute'\n"
                           "tasks = [{ task = 'play', clip = 'salute' }]\n"
                           "transitions = [{ on = 'succeeded', to = 'Ready' }]\n"
                           "[[state]]\n"
                           "path = 'Ready'\n";

static const char ANIMSET[] = "clips = { salute = 0.5 }\n"
                              "cue = [{ clip = 'salute', time = 0.25, flag = 1 }]\n";

typedef struct {
    const char *name;
    kkr_world world;
    kkr_tree guards[GUARDS];
    pthread_t thread;
    size_t salutes, ready;
} Town;

static void check(kkr_result result) {
    if (result < 0) {
        fprintf(stderr, "%s\n", kkr_last_error());
        exit(EXIT_FAILURE);
    }
}

static void count_salutes(void *town, kkr_puppet puppet, const kkr_puppet_event *event) {
    (void)puppet;
    ((Town *)town)->salutes += event->kind == KKR_PUPPET_CUE;
}

static void build(Town *town, kkr_tree_asset tree, kkr_animset animset) {
    static kkr_puppet puppets[GUARDS];
    static void *users[GUARDS];
    for (size_t at = 0; at < GUARDS; at++) {
        users[at] = town;
    }
    check(kkr_world_create(NULL, &town->world));
    check(kkr_tree_create_many(town->world, tree, NULL, GUARDS, NULL, town->guards));
    check(kkr_puppet_create_many(town->world, animset, GUARDS, users, puppets));
    for (size_t at = 0; at < GUARDS; at++) {
        check(kkr_puppet_listen(puppets[at], count_salutes));
        check(kkr_tree_set_puppet(town->guards[at], NULL, puppets[at]));
        check(kkr_tree_start(town->guards[at], at));
    }
}

/* Only this thread enters the town's world, so nothing here needs a lock. */
static void *run(void *user) {
    Town *town = user;
    while (town->ready < GUARDS) {
        check(kkr_world_update(town->world, 1.0 / 60));
        check(kkr_world_trees_in(town->world, (kkr_tree_asset){0}, "Ready", NULL, 0, 0,
                                 &town->ready));
        sched_yield();
    }
    return NULL;
}

int main(void) {
    static Town towns[TOWNS] = {{.name = "Northgate"}, {.name = "Southgate"}};
    kkr_tree_asset tree;
    kkr_animset animset;
    check(kkr_tree_asset_load(TREE, strlen(TREE), NULL, &tree));
    check(kkr_animset_load(ANIMSET, strlen(ANIMSET), NULL, &animset));

    for (Town *town = towns; town < towns + TOWNS; town++) {
        build(town, tree, animset);
        if (pthread_create(&town->thread, NULL, run, town) != 0) {
            fprintf(stderr, "could not start a thread\n");
            return EXIT_FAILURE;
        }
    }
    for (size_t at = 0; at < GUARDS; at++) {
        for (Town *town = towns; town < towns + TOWNS; town++) {
            check(kkr_tree_post_event(town->guards[at], "bell", NULL));
        }
    }
    for (Town *town = towns; town < towns + TOWNS; town++) {
        pthread_join(town->thread, NULL);
        printf("%s: %d bells, %zu salutes, %zu guards ready\n", town->name, GUARDS, town->salutes,
               town->ready);
        check(kkr_world_destroy(town->world));
    }
    check(kkr_tree_asset_release(tree));
    check(kkr_animset_release(animset));
    return EXIT_SUCCESS;
}
