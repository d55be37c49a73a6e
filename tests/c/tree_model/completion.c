/* How the model handles a state that has completed. */
#include "model.h"

/* The completed state nearest the root. None counts that is at or above a final state. */
static int completed_state(const Model *model) {
    int found = NOWHERE, final = model_final_state(model);
    for (int state = model->leaf; state != final; state = model->states[state].parent) {
        const Stay *stay = &model->stays[state];
        found = stay->completion != RUNNING && !stay->completion_handled ? state : found;
    }
    return found;
}

static bool matches(const Transition *transition, Result result) {
    return transition->on == ON_COMPLETED ||
           transition->on == (result == SUCCEEDED ? ON_SUCCEEDED : ON_FAILED);
}

static bool handle_at(Model *model, int state, int completed, Result result) {
    Ranked ranked[MAX_TRANSITIONS];
    for (int at = 0, count = model_rank(model, state, ranked, 0); at < count; at++) {
        const Transition *transition = ranked[at].is;
        if (!matches(transition, result) ||
            !model_holds(model, transition->condition, state, model->stays[state].event)) {
            continue;
        }
        if (model_met("@none handles a completion", transition->to.kind == TO_NONE)) {
            model_run_actions(model, transition, model->stays[state].event);
            return true;
        }
        Plan plan = model_plan(model, state, transition->to, NO_EVENT);
        if (plan.kind == REJECTED) {
            continue;
        }
        model_met("an ancestor handles a completion", state != completed);
        if (transition->delay > 0) {
            model_start_timer(model, ranked[at], NO_EVENT);
            model->stays[state].timers[ranked[at].index].completions[completed] = true;
        } else {
            model_met_kind("trigger", transition->on);
            plan = model_led_by(plan, transition, model->stays[state].event);
            model_move(model, &plan, NO_EVENT);
        }
        return true;
    }
    return false;
}

/* Moves on to the step after `step`, or says in `result` how the sequence has ended. */
static bool continue_sequence(Model *model, int step, Result *result) {
    if (*result == FAILED || model_next_sibling(model, step) == NOWHERE) {
        return false;
    }
    Plan plan = model_plan(model, step, (Target){TO_NEXT, NOWHERE}, NO_EVENT);
    if (model_met("a step of a sequence cannot be selected", plan.kind == REJECTED)) {
        *result = FAILED;
        return false;
    }
    model_move(model, &plan, NO_EVENT);
    return model_met("a sequence goes on", true);
}

bool model_handle_completion(Model *model) {
    int completed = completed_state(model), final = model_final_state(model);
    if (completed == NOWHERE) {
        return false;
    }
    model->stays[completed].completion_handled = true;
    Result result = model->stays[completed].completion;
    for (int state = completed; state != final; state = model->states[state].parent) {
        if (handle_at(model, state, completed, result)) {
            return true;
        }
        int parent = model->states[state].parent;
        if (parent != NOWHERE) {
            model_met("history forgets", model->states[parent].select == HISTORY);
            model->remembered_child[parent] = NOWHERE;
            if (model->states[parent].select == SEQUENCE &&
                continue_sequence(model, state, &result)) {
                return true;
            }
        }
    }
    if (!model_met("a completion stops under a final state", final != NOWHERE)) {
        Plan plan = model_plan(model, ROOT, (Target){TO_ROOT, NOWHERE}, NO_EVENT);
        if (model_met("the root cannot be selected again", plan.kind == REJECTED)) {
            plan = (Plan){.kind = ENDS, .ended = ROOT, .result = FAILED};
        }
        model_move(model, &plan, NO_EVENT);
    }
    return true;
}
