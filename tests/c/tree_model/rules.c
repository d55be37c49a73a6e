/* Counts how often each rule decides something, so that agreement is never for want of cases. */
#include "model.h"

/* The calls of `model_met`. One that is never reached would otherwise go unnoticed. */
enum { RULE_COUNT = 53 };

/* Rules are told apart by the address of their text. */
static struct {
    const char *rule;
    int times;
} rules[512];

static struct {
    const char *what;
    int count, unmet;
    int times[16];
} kinds[] = {
    {"type of state", LINKS_ASSET + 1, NOWHERE, {0}},
    {"selection", SELECTIONS, NOT_SELECTABLE, {0}},
    {"trigger", TRIGGERS, NOWHERE, {0}},
    {"delayed trigger", TRIGGERS, NOWHERE, {0}},
    {"target", TARGET_KINDS, NOWHERE, {0}},
    {"trigger with actions", TRIGGERS, NOWHERE, {0}},
    {"priority", CRITICAL + 1, NOWHERE, {0}},
};

bool model_met(const char *rule, bool applies) {
    size_t at = (uintptr_t)rule % COUNT_OF(rules);
    while (rules[at].rule && rules[at].rule != rule) {
        at = (at + 1) % COUNT_OF(rules);
    }
    rules[at].rule = rule;
    rules[at].times += applies;
    return applies;
}

void model_met_kind(const char *what, int kind) {
    for (size_t at = 0; at < COUNT_OF(kinds); at++) {
        kinds[at].times[kind] += strcmp(kinds[at].what, what) == 0;
    }
}

void check_model_met_every_rule(int times) {
    int reached = 0;
    for (size_t at = 0; at < COUNT_OF(rules); at++) {
        reached += rules[at].rule != NULL;
        if (rules[at].rule && !CHECK(rules[at].times >= times)) {
            printf("  met only %d times: %s\n", rules[at].times, rules[at].rule);
        }
    }
    CHECK_INT(reached, RULE_COUNT);
    for (size_t at = 0; at < COUNT_OF(kinds); at++) {
        for (int kind = 0; kind < kinds[at].count; kind++) {
            if (kind != kinds[at].unmet && !CHECK(kinds[at].times[kind] >= times)) {
                printf("  met only %d times: %s %d\n", kinds[at].times[kind], kinds[at].what, kind);
            }
        }
    }
}
