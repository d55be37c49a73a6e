/* Makes a failing scenario small enough to read. */
#include "scenario.h"

typedef struct {
    Scenario *scenario;
    Scenario before;
    bool (*still_fails)(const Scenario *);
    bool shrank;
} Shrinker;

/* Keeps the change just made if the scenario still fails, and else undoes it. */
static void settle(Shrinker *shrinker) {
    if (memcmp(shrinker->scenario, &shrinker->before, sizeof(Scenario)) != 0 &&
        shrinker->still_fails(shrinker->scenario)) {
        memcpy(&shrinker->before, shrinker->scenario, sizeof(Scenario));
        shrinker->shrank = true;
    }
    memcpy(shrinker->scenario, &shrinker->before, sizeof(Scenario));
}

#define TRY(change) ((change), settle(shrinker))
#define TRY_WITHOUT_EACH(array, count)                                                             \
    for (int at = (count)-1; at >= 0; at--) {                                                      \
        TRY(memmove((array) + at, (array) + at + 1, (size_t)(--(count)-at) * sizeof *(array)));    \
    }

/* Where a path is in the text, the loader says so. Requests name theirs only when they run. */
static bool is_requested(const Scenario *scenario, int state) {
    bool requested = false;
    for (int index = 0; index < scenario->input_count; index++) {
        const Input *input = &scenario->inputs[index];
        requested |= input->kind == HOST_REQUESTS && input->request.state == state;
    }
    for (const State *any = scenario->states; any < scenario->states + MAX_STATES; any++) {
        for (const Task *task = any->tasks; task < any->tasks + any->task_count; task++) {
            requested |= task->kind == ASK && task->request.state == state;
        }
    }
    return requested;
}

static bool has_children(const Scenario *scenario, int state) {
    for (int other = state + 1; other < scenario->state_count; other++) {
        if (scenario->states[other].parent == state && !scenario->states[other].absent) {
            return true;
        }
    }
    return false;
}

static void shrink_state(Shrinker *shrinker, int index) {
    Scenario *scenario = shrinker->scenario;
    State *state = &scenario->states[index];
    TRY_WITHOUT_EACH(state->transitions, state->transition_count)
    TRY_WITHOUT_EACH(state->tasks, state->task_count)
    for (int at = 0; at < state->transition_count; at++) {
        Transition *transition = &state->transitions[at];
        TRY(transition->action_count = 0);
        TRY(transition->hold = false);
        TRY(transition->condition.kind = ALWAYS);
        TRY(transition->priority = NORMAL);
        TRY(transition->delay = 0);
        TRY(transition->consume = true);
        TRY(transition->reenter = false);
    }
    TRY(state->type = PLAIN);
    TRY(state->select = IN_ORDER);
    TRY(state->required_tag = NO_TAG);
    TRY(state->cooldown = 0);
    TRY(state->needs_token = false);
    TRY(state->needs_all_tasks = false);
    TRY(state->final = false);
    if (index != ROOT && scenario->states[state->parent].select != RANDOM) {
        TRY(state->enter_if.kind = ALWAYS);
    }
    if (index != ROOT && !has_children(scenario, index) && !is_requested(scenario, index)) {
        TRY(state->absent = true);
    }
}

void scenario_shrink(Scenario *scenario, bool (*still_fails)(const Scenario *)) {
    Shrinker *shrinker = &(Shrinker){.scenario = scenario, .still_fails = still_fails};
    memcpy(&shrinker->before, scenario, sizeof *scenario);
    do {
        shrinker->shrank = false;
        for (int frames = 0; frames < scenario->frames; frames++) {
            TRY(scenario->frames = frames);
        }
        for (int frame = 1; frame <= scenario->frames; frame++) {
            TRY(scenario->dt[frame] = 2);
        }
        TRY(scenario->move_limit = 8);
        TRY(scenario->ticked = BY_HAND);
        TRY(scenario->in_parallel = false);
        TRY_WITHOUT_EACH(scenario->inputs, scenario->input_count)
        for (int index = scenario->state_count - 1; index >= ROOT; index--) {
            shrink_state(shrinker, index);
        }
    } while (shrinker->shrank);
}
