/* How the time to load a tree grows with its states. */
#include "bench.h"

enum { GROUP = 10, PASSES = 7 };

/* Each of these is given a state's group, its number, and then the same of another state. */
static const char toml_state[] =
    "[[state]]\npath = 'G%d/S%d'\nenter_if = 'vars.alarm < 3 and params.rest > 0'\n"
    "tasks = [{ task = 'wait', seconds = { bind = 'params.rest' } }]\n"
    "transitions = [{ on = 'succeeded', to = 'G%d/S%d' },\n"
    "  { on = 'event', event = 'noise', if = 'event.volume > 0.5', to = '@root' }]\n";
static const char json_state[] =
    "{\"path\": \"G%d/S%d\", \"enter_if\": \"vars.alarm < 3 and params.rest > 0\", "
    "\"tasks\": [{\"task\": \"wait\", \"seconds\": {\"bind\": \"params.rest\"}}], "
    "\"transitions\": [{\"on\": \"succeeded\", \"to\": \"G%d/S%d\"}, {\"on\": \"event\", "
    "\"event\": \"noise\", \"if\": \"event.volume > 0.5\", \"to\": \"@root\"}]},";
static const char misspelt_state[] =
    "[[state]]\npath = 'G%d/S%d'\ntransitions = [{ on = 'tick', to = 'G%d/T%d' }]\n";

#define TOML_HEAD "params.rest = 1.0\nvars.alarm = 0\n"
#define TOML_GROUP "[[state]]\npath = 'G%d'\n"

typedef struct {
    const char *name, *head, *group, *state, *tail;
    kkr_result result;
} Shape;

static size_t write_tree(char *text, const Shape *shape, int states) {
    char *end = text + sprintf(text, "%s", shape->head);
    for (int state = 0; state < states; state++) {
        int other = (int)(hash_of((size_t)state) % (uint32_t)states) | 1;
        end += state % GROUP == 0
                   ? sprintf(end, shape->group, state / GROUP)
                   : sprintf(end, shape->state, state / GROUP, state, other / GROUP, other);
    }
    return (size_t)(end - text + sprintf(end, "%s", shape->tail));
}

static double milliseconds_to_load(const Shape *shape, int states) {
    char *text = malloc((size_t)states * 512);
    size_t size = write_tree(text, shape, states);
    double best = 1e300;
    for (int pass = 0; pass < PASSES; pass++) {
        kkr_tree_asset asset;
        double before = now();
        kkr_result result = kkr_tree_asset_load(text, size, NULL, &asset);
        double taken = now() - before;
        best = taken < best ? taken : best;
        if (result != shape->result) {
            printf("%s: the load gave %d. %s\n", shape->name, result, kkr_last_error());
            exit(1);
        }
        if (result == KKR_OK) {
            check(kkr_tree_asset_release(asset));
        }
    }
    free(text);
    return best / 1e6;
}

BENCHMARK(tree_load) {
    static const Shape shapes[] = {
        {"TOML", TOML_HEAD, TOML_GROUP, toml_state, "", KKR_OK},
        {"JSON on one line", "{\"params\": {\"rest\": 1.0}, \"vars\": {\"alarm\": 0}, \"state\": [",
         "{\"path\": \"G%d\"},", json_state, "]}", KKR_OK},
        {"TOML, every target misspelt", TOML_HEAD, TOML_GROUP, misspelt_state, "", KKR_ERR_LOAD},
    };
    printf("\nLoading a tree\n");
    for (const Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        double small = milliseconds_to_load(shape, 1000),
               large = milliseconds_to_load(shape, 10000);
        printf("  %s: 1,000 states in %.1f ms, 10,000 in %.1f ms\n", shape->name, small, large);
        target("10,000 states / 1,000", large / small, 15);
    }
}
