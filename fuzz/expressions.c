/* One expression, in each place of a tree that takes one. */
#include "tree_round_trip.h"

static const char DATA[] =
    "evaluators = [{ evaluator = 'senses' }]\n"
    "params = { rest = 0.5, most = 9223372036854775807 }\n"
    "[vars]\n"
    "alarm = 3\nspeed = 1.5\nawake = true\nword = 'hit'\nspot = [1, 2]\nhome = [1, 2, 3]\n"
    "marks = ['wet.feet']\nfoe = { type = 'object' }\naim = { type = 'targets' }\n"
    "mood = { type = 'Mood', value = 'calm' }\nwhat = { type = 'any' }\n"
    "route = { type = 'list<vec3>', value = [[0, 0, 0]] }\n"
    "[root]\nselect = 'utility'\n"
    "transitions = [{ on = 'event', event = 'hit', to = 'Calm' }]\n"
    "[[state]]\npath = 'Fight'\n"
    "[[state]]\npath = 'Calm'\n";

/* The first takes any type, so most expressions that parse get to run. */
static const char *const PLACES[][2] = {
    {"score = 1\ntasks = [{ task = 'log', text = { bind = ", " } }]"},
    {"score = 1\ntasks = [{ task = 'set', var = 'what', value = { bind = ", " } }]"},
    {"score = 1\ntasks = [{ task = 'wait', seconds = { bind = ", " } }]"},
    {"score = 1\ntasks = [{ task = 'loop', clip = 'walk', rate = { bind = ", " } }]"},
    {"score = 1\ntransitions = [{ on = 'tick', to = 'Fight', if = ", " }]"},
    {"score = 1\ntransitions = [{ on = 'event', event = 'hit', to = 'Fight', if = ", " }]"},
    {"score = 1\nenter_if = ", ""},
    {"score = ", ""},
};

void try_input(const uint8_t *bytes, size_t size) {
    static char text[1 << 14];
    for (int round = 0; round < 2; round++) {
        const char *const *place = round == 0 ? PLACES[0] : PLACES[1 + draw(COUNT_OF(PLACES) - 1)];
        snprintf(text, sizeof text, "%s%s\"\"\"%.*s\"\"\"%s", DATA, place[0], (int)size, bytes,
                 place[1]);
        try_tree(open_bundle((const uint8_t *)text, strlen(text)));
    }
}
