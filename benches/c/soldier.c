/* The soldier's game, and the benchmark of its frames. */
#include "soldier.h"

#include <string.h>

enum { SOLDIERS_PER_SURPRISE = 300 };

Army army_create(size_t count) {
    Army army = {calloc(count, sizeof(Soldier)), count, 0};
    for (size_t at = 0; at < count; at++) {
        army.soldiers[at] = (Soldier){.foe = 30, .health = 1};
    }
    return army;
}

uint64_t army_checksum(void *side) {
    Army *army = side;
    uint64_t sum = 0, bits;
    for (size_t at = 0; at < army->count; at++) {
        memcpy(&bits, &army->soldiers[at].walked, sizeof bits);
        sum = sum * 1000003 + bits;
    }
    return sum;
}

void army_surprise(Army *army, void (*tell)(Army *army, size_t index, uint32_t event)) {
    for (size_t first = 0; first < army->count; first += SOLDIERS_PER_SURPRISE) {
        uint32_t random = hash_of(army->surprises++);
        size_t index = first + random % SOLDIERS_PER_SURPRISE;
        uint32_t kind = random >> 29;
        if (index >= army->count) {
            continue;
        }
        if (kind < 6) {
            army->soldiers[index].foe = kind < 2 ? 1 + (random >> 16) % 10 : 30;
        } else {
            tell(army, index, kind == 6 ? NOISE : HURT);
        }
    }
}

void army_store_event(Army *army, size_t index, uint32_t event) {
    army->soldiers[index].event = event;
}

BENCHMARK(soldier) {
    const Workload workload = {"Soldier", 10000, NULL, 900, 100, sizeof(Soldier)};
    const Side *sides[] = {&soldiers_by_hand, &soldiers_by_bonsai, &soldiers_by_trees};
    Figures figures[COUNT_OF(sides)];
    compare(&workload, sides, COUNT_OF(sides), figures);
    target("trees / bonsai-bt", figures[2].nanoseconds / figures[1].nanoseconds, 1);
    target("trees / hand-written C", figures[2].nanoseconds / figures[0].nanoseconds, 4);
    target("bytes of a tree and a puppet", figures[2].bytes, 1100);
}
