/* Makes a scenario from a seed. Few tags, variables and values, so that rules collide often. */
#include "scenario.h"

const char *const scenario_tags[TAGS] = {"hit", "hit.hard", "noise", "jump"};
const char *const scenario_variables[VARIABLES] = {"vars.a", "vars.b", "shared.c"};

static uint64_t generator;

static int below(int bound) { return (int)random_below(&generator, (uint32_t)bound); }
static bool one_in(int chances) { return below(chances) == 0; }

/* Each scenario has far more of a few features than the rest do, so that rare ones meet. */
typedef enum {
    ROUTERS,
    LINKS,
    FINALS,
    REQUIRED_EVENTS,
    COOLDOWNS,
    DELAYS,
    KEPT_EVENTS,
    ASKING,
    WORDS,
    ACTIONS,
    TOKENS,
    FEATURES
} Feature;
static bool is_favoured[FEATURES];

static bool has(Feature feature, int usual_chances) {
    return one_in(is_favoured[feature] ? 2 : usual_chances);
}

#define ANY_OF(...) ((const int[]){__VA_ARGS__})[below(COUNT_OF(((const int[]){__VA_ARGS__})))]

int scenario_link_above(const Scenario *scenario, int state) {
    do {
        state = scenario->states[state].parent;
    } while (state > ROOT && scenario->states[state].type < LINKS_SUBTREE);
    return state > ROOT ? state : ROOT;
}

static bool in_main_file(const Scenario *scenario, int state) {
    while ((state = scenario_link_above(scenario, state)) != ROOT) {
        if (scenario->states[state].type == LINKS_ASSET) {
            return false;
        }
    }
    return true;
}

static int any_state(const Scenario *scenario) { return 1 + below(scenario->state_count - 1); }

/* A state that the text of `from` can name. */
static int state_in_sight(const Scenario *scenario, int from) {
    for (;;) {
        int state = any_state(scenario), link = scenario_link_above(scenario, state);
        if (link == scenario_link_above(scenario, from) ||
            (link == ROOT && in_main_file(scenario, from))) {
            return state;
        }
    }
}

static Priority any_priority(void) { return one_in(2) ? NORMAL : (Priority)below(CRITICAL + 1); }

static Condition any_condition(const Scenario *scenario, int owner, bool owner_is_active) {
    Condition condition = {.subject = below(VARIABLES)};
    condition.value = below(VALUES);
    condition.kind = ANY_OF(VAR_IS, VAR_IS, VAR_IS, VAR_IS_NOT, VAR_IS_NOT, VAR_IS_NOT, VAR_IS_NOT,
                            FIELD_IS, HAS_EVENT, IS_ACTIVE, STAYED_FOR);
    if (condition.kind == HAS_EVENT) {
        condition.subject = below(TAGS);
    } else if (condition.kind == IS_ACTIVE) {
        condition.subject = state_in_sight(scenario, owner);
    } else if (condition.kind == STAYED_FOR) {
        condition.kind = owner_is_active ? STAYED_FOR : VAR_IS_NOT;
        condition.value += owner_is_active ? below(5) : 0;
    }
    return condition;
}

static Message any_message(void) {
    Message message = {.tag = below(TAGS)};
    message.field = below(VALUES);
    message.keep = has(KEPT_EVENTS, 6) ? 1 + below(8) : 0;
    return message;
}

static Request any_request(int state) {
    Request request = {.state = state};
    request.priority = any_priority();
    request.falls_back = one_in(3);
    return request;
}

static Task any_task(const Scenario *scenario, int owner) {
    Task task = {.kind = ANY_OF(WAIT, WAIT, WAIT, WAIT, WAIT, FINISH, FINISH, WAIT_EVENT, SET, SET,
                                COPY_FIELD, SEND, SEND)};
    task.kind = has(ASKING, 16) ? ASK : task.kind;
    task.when = task.kind == ASK ? below(3) : task.kind >= SET && one_in(3) ? AT_EXIT : AT_ENTER;
    task.counts = task.kind <= WAIT_EVENT && !one_in(8);
    task.fails = one_in(2);
    task.consume = one_in(2);
    task.duration = below(7);
    task.variable = below(VARIABLES);
    task.value = below(VALUES);
    task.message = any_message();
    task.request = any_request(state_in_sight(scenario, owner));
    return task;
}

static Target any_target(const Scenario *scenario, int owner) {
    Target target = {TO_STATE, state_in_sight(scenario, owner)};
    if (one_in(3) || has(WORDS, 8)) {
        target.kind = one_in(5) ? TO_NONE : 1 + below(TARGET_KINDS - 1);
    }
    bool ends_tree = (target.kind == TO_SUCCEEDED || target.kind == TO_FAILED) &&
                     scenario_link_above(scenario, owner) == ROOT;
    bool needs_parent = target.kind >= TO_PARENT && target.kind <= TO_NEXT_SELECTABLE_PARENT;
    if ((ends_tree && !one_in(4)) || (needs_parent && owner == ROOT)) {
        target.kind = TO_STATE;
    }
    return target;
}

static Transition any_transition(const Scenario *scenario, int owner) {
    bool routes = scenario->states[owner].select == TRANSITIONS;
    Transition transition = {.to = any_target(scenario, owner)};
    transition.on = routes ? ANY_OF(ON_TICK, ON_TICK, ON_EVENT)
                           : ANY_OF(ON_SUCCEEDED, ON_FAILED, ON_COMPLETED, ON_TICK, ON_TICK,
                                    ON_TICK, ON_EVENT, ON_EVENT, ON_EVENT, ON_DELEGATE);
    if (transition.on == ON_DELEGATE && !in_main_file(scenario, owner)) {
        transition.on = ON_EVENT;
    }
    transition.tag = below(TAGS);
    if (transition.on == ON_TICK ? !one_in(6) : one_in(3)) {
        transition.condition = any_condition(scenario, owner, !routes);
    }
    transition.priority = any_priority();
    transition.delay =
        !routes && transition.to.kind != TO_NONE && has(DELAYS, 5) ? 1 + below(6) : 0;
    transition.hold = transition.delay > 0 && transition.condition.kind != ALWAYS && one_in(2);
    transition.consume = transition.on != ON_EVENT || !one_in(4);
    transition.reenter = transition.on == ON_TICK && !routes && one_in(8);
    transition.disabled = one_in(30);
    while (transition.action_count < MAX_ACTIONS && has(ACTIONS, 8)) {
        Task *action = &transition.actions[transition.action_count++];
        *action = any_task(scenario, owner);
        action->kind = ANY_OF(SET, SET, COPY_FIELD, SEND);
        action->when = AT_ENTER;
    }
    return transition;
}

static void choose_type_and_selection(Scenario *scenario, int index) {
    State *state = &scenario->states[index];
    int children = 0;
    for (int other = index + 1; other < scenario->state_count; other++) {
        children += scenario->states[other].parent == index;
    }
    if (children > 0 && one_in(2)) {
        state->select = ANY_OF(ENTER, RANDOM, UTILITY, UTILITY, WEIGHTED, HISTORY, HISTORY, HISTORY,
                               SEQUENCE, SEQUENCE, SEQUENCE);
    }
    if (index != ROOT && (children > 0 ? one_in(30) : has(ROUTERS, 10))) {
        state->select = one_in(4) ? NOT_SELECTABLE : TRANSITIONS;
    } else if (index != ROOT && children > 0 && has(LINKS, 4)) {
        state->type = ANY_OF(GROUP, LINKS_SUBTREE, LINKS_ASSET);
    }
}

/* Chance cannot be foretold, so under a parent that draws, one child at most is ever eligible. */
static void leave_nothing_to_chance(Scenario *scenario, int index) {
    State *state = &scenario->states[index];
    Condition only_this_child = {VAR_IS, state->parent % VARIABLES, 0};
    for (int other = 1; other < index; other++) {
        only_this_child.value += scenario->states[other].parent == state->parent;
    }
    if (scenario->states[state->parent].select == RANDOM) {
        state->enter_if = only_this_child;
    } else if (scenario->states[state->parent].select == WEIGHTED) {
        state->scores_if = only_this_child;
        state->bonus = 0;
    }
}

static void fill_state(Scenario *scenario, int index) {
    State *state = &scenario->states[index];
    state->required_tag = NO_TAG;
    if (index != ROOT) {
        state->enter_if = one_in(4) ? any_condition(scenario, index, false) : state->enter_if;
        state->required_tag = has(REQUIRED_EVENTS, 20) ? below(TAGS) : NO_TAG;
        state->cooldown = has(COOLDOWNS, 10) ? 1 + below(10) : 0;
        state->scores_if = (Condition){VAR_IS, below(VARIABLES), 0};
        state->scores_if.value = below(VALUES);
        state->bonus = below(2);
        state->final = state->select != TRANSITIONS && has(FINALS, 40);
        state->needs_token = has(TOKENS, 20);
        state->disabled = one_in(50);
        leave_nothing_to_chance(scenario, index);
    }
    state->needs_all_tasks = one_in(3);
    if (state->type != GROUP && state->select != TRANSITIONS && (index != ROOT || one_in(4))) {
        state->task_count = below(MAX_TASKS + 1);
    }
    for (int task = 0; task < state->task_count; task++) {
        state->tasks[task] = any_task(scenario, index);
    }
    state->transition_count = below(MAX_TRANSITIONS + 1);
    for (int transition = 0; transition < state->transition_count; transition++) {
        state->transitions[transition] = any_transition(scenario, index);
    }
}

static void add_inputs(Scenario *scenario, int frame) {
    for (int left = ANY_OF(0, 0, 0, 1, 1, 1, 2, 4); left > 0; left--) {
        Input *input = &scenario->inputs[scenario->input_count++];
        input->frame = frame;
        input->kind = one_in(6)   ? ANY_OF(HOST_REQUESTS, HOST_BROADCASTS)
                      : one_in(3) ? HOST_SETS
                                  : HOST_SENDS;
        if (input->kind == HOST_REQUESTS && scenario->in_parallel) {
            input->kind = HOST_SENDS;
        }
        if (is_favoured[TOKENS] && one_in(3)) {
            input->kind = ANY_OF(RIVAL_TAKES, RIVAL_RETURNS);
        }
        input->variable = below(VARIABLES);
        input->value = below(VALUES);
        input->message = any_message();
        input->request = any_request(any_state(scenario));
    }
}

void scenario_generate(Scenario *scenario, uint64_t seed) {
    generator = seed;
    *scenario = (Scenario){.seed = seed, .frames = FRAMES, .ticked = seed % WAYS_TO_TICK};
    scenario->in_parallel = seed % 4 == 0;
    for (int feature = 0; feature < FEATURES; feature++) {
        is_favoured[feature] = one_in(5);
    }
    scenario->move_limit = one_in(3) ? 1 + below(3) : 8;
    scenario->state_count = 3 + below(one_in(4) ? MAX_STATES - 2 : 5);
    scenario->states[ROOT].parent = NOWHERE;
    for (int index = 1; index < scenario->state_count; index++) {
        int earlier = below(index);
        scenario->states[index].parent =
            earlier != ROOT && one_in(2) ? scenario->states[earlier].parent : earlier;
    }
    for (int index = 0; index < scenario->state_count; index++) {
        choose_type_and_selection(scenario, index);
    }
    for (int index = 0; index < scenario->state_count; index++) {
        fill_state(scenario, index);
    }
    for (int frame = 1; frame <= FRAMES; frame++) {
        scenario->dt[frame] = ANY_OF(2, 2, 2, 1, 3);
        add_inputs(scenario, frame);
    }
}
