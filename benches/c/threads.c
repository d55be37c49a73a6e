/* Two worlds that share their assets: on one thread, and on two. This one needs the wall clock, and
 * two idle cores. */
#define _POSIX_C_SOURCE 200809L
#include "fight.h"

#include <pthread.h>
#include <time.h>

enum { FIGHTERS = 2000, FRAMES = 60, ROUNDS = 5 * BEST_OF };

static pthread_barrier_t barrier;

static double wall_clock(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void run_beside_the_other(Fight *fight) {
    pthread_barrier_wait(&barrier);
    fight_run(fight, FRAMES);
    pthread_barrier_wait(&barrier);
}

static void *second_thread(void *fight) {
    for (int round = 0; round < ROUNDS; round++) {
        run_beside_the_other(fight);
    }
    return NULL;
}

BENCHMARK(threads) {
    FightAssets assets = fight_load();
    Fight *alone = fight_create(assets, FIGHTERS), *first = fight_create(assets, FIGHTERS),
          *second = fight_create(assets, FIGHTERS);
    pthread_t thread;
    expect(pthread_barrier_init(&barrier, NULL, 2) == 0 &&
               pthread_create(&thread, NULL, second_thread, second) == 0,
           "a thread can start");
    double one = 0, two = 0;
    for (int round = 0; round < ROUNDS; round++) {
        double start = wall_clock();
        fight_run(alone, FRAMES);
        double middle = wall_clock();
        run_beside_the_other(first);
        /* At first nobody has struck yet, and a frame is cheaper. */
        if (round >= BEST_OF) {
            keep_best(&two, wall_clock() - middle);
            keep_best(&one, middle - start);
        }
    }
    pthread_join(thread, NULL);
    pthread_barrier_destroy(&barrier);
    uint64_t hash = kkr_world_hash(alone->world);
    expect(kkr_world_hash(first->world) == hash && kkr_world_hash(second->world) == hash,
           "all three worlds do the same");

    printf("\nThreads, %d fighters in each world\n  %-40s %9s %9s\n", FIGHTERS, "", "us/frame",
           "work");
    printf("  %-40s %9.1f %9.2f\n", "one world", one / FRAMES / 1000, 1.0);
    printf("  %-40s %9.1f %9.2f\n", "two worlds on two threads", two / FRAMES / 1000,
           2 * one / two);
    target("time per world, of two / alone", two / 2 / one, 1 / 1.8);
    fight_destroy(alone), fight_destroy(first), fight_destroy(second);
    fight_release(assets);
}
