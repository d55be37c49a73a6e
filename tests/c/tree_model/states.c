/* The model's states: entering and leaving them, and their tasks. */
#include "model.h"

void model_send(Model *model, Message message) {
    for (Event *event = model->events; event < model->events + model->event_count; event++) {
        if (model_met("a kept event is replaced", event->phase != GONE && event->message.keep > 0 &&
                                                      event->message.tag == message.tag)) {
            event->phase = GONE;
        }
    }
    if (CHECK(model->event_count < MAX_EVENTS)) {
        model->events[model->event_count++] =
            (Event){.message = message, .sent_at = model->now, .phase = FOR_NEXT_TICK};
    }
}

void model_request(Model *model, Request request, int source, bool from_move) {
    if (CHECK(model->request_count < MAX_REQUESTS)) {
        model->requests[model->request_count++] =
            (PendingRequest){request, source, from_move, true};
    }
}

static void act_on(Model *model, int state, const Task *task, int event) {
    if (task->kind == SET) {
        model->variables[task->variable] = task->value;
    } else if (model_met("a task reads the entering event",
                         task->kind == COPY_FIELD && event != NO_EVENT)) {
        model->variables[task->variable] = model->events[event].message.field;
    } else if (model_met("a task sends", task->kind == SEND)) {
        model_send(model, task->message);
    } else if (task->kind == ASK) {
        model_request(model, task->request, state, task->when != AT_FIRST_TICK);
    }
}

static void act(Model *model, int state, const Task *task) {
    act_on(model, state, task, model->stays[state].event);
}

void model_run_actions(Model *model, const Transition *transition, int event) {
    for (int at = 0; at < transition->action_count; at++) {
        model_met_kind("trigger with actions", transition->on);
        model_met("actions run with no move", transition->to.kind == TO_NONE);
        act_on(model, NOWHERE, &transition->actions[at], event);
    }
}

static void complete(Model *model, int state, Result result) {
    if (model_can_complete(model, state)) {
        model->stays[state].completion = result;
    }
}

static void complete_by_tasks(Model *model, int index) {
    const State *state = &model->states[index];
    int with[3] = {0};
    for (int task = 0; task < state->task_count; task++) {
        with[model->stays[index].tasks[task]] += state->tasks[task].counts;
    }
    if (with[FAILED] > 0) {
        model_met("a failure beats a success", with[SUCCEEDED] > 0);
        complete(model, index, FAILED);
    } else if (with[SUCCEEDED] > 0 && !model_met("a state waits for all its tasks",
                                                 state->needs_all_tasks && with[RUNNING] > 0)) {
        complete(model, index, SUCCEEDED);
    }
}

static Result tick_task(Model *model, int state, const Task *task) {
    const Stay *stay = &model->stays[state];
    if (task->kind == WAIT) {
        return model->now - stay->entered_at >= task->duration ? SUCCEEDED : RUNNING;
    }
    int event = model_oldest_event(model, task->message.tag, true);
    if (model_met("a task waits for an event", task->kind == WAIT_EVENT && event != NO_EVENT)) {
        model->events[event].phase = task->consume ? GONE : model->events[event].phase;
        return SUCCEEDED;
    }
    if (task->when == AT_FIRST_TICK && !stay->has_ticked) {
        act(model, state, task);
    }
    return RUNNING;
}

void model_tick_tasks(Model *model) {
    for (int state = ROOT; state <= model->leaf; state++) {
        Stay *stay = &model->stays[state];
        if (stay->active) {
            for (int task = 0; task < model->states[state].task_count; task++) {
                if (stay->tasks[task] == RUNNING) {
                    stay->tasks[task] = tick_task(model, state, &model->states[state].tasks[task]);
                }
            }
            stay->has_ticked = true;
            complete_by_tasks(model, state);
        }
    }
}

static void enter(Model *model, int index, int event) {
    const State *state = &model->states[index];
    model->stays[index] = (Stay){.active = true, .entered_at = model->now, .event = event};
    model->leaf = index;
    model_met_kind("type of state", state->type);
    if (index != ROOT) {
        model->remembered_child[state->parent] = index;
    }
    if (state->type != GROUP) {
        page_add(model->trace, " +S%d", index);
    }
    for (int at = 0; at < state->task_count; at++) {
        const Task *task = &state->tasks[at];
        if (task->kind == FINISH) {
            model->stays[index].tasks[at] = task->fails ? FAILED : SUCCEEDED;
        } else if (task->when == AT_ENTER) {
            act(model, index, task);
        }
    }
    complete_by_tasks(model, index);
}

static void exit_leaf(Model *model) {
    int index = model->leaf;
    const State *state = &model->states[index];
    for (int at = 0; at < model->request_count; at++) {
        model->requests[at].pending &= model->requests[at].source != index;
    }
    for (int at = state->task_count - 1; at >= 0; at--) {
        if (state->tasks[at].when == AT_EXIT) {
            act(model, index, &state->tasks[at]);
        }
    }
    if (state->type != GROUP) {
        page_add(model->trace, " -S%d", index);
    }
    model->stays[index] = (Stay){.active = false};
    model->left_at[index] = model->now;
    model->leaf = state->parent;
    for (int above = model->leaf; above != NOWHERE; above = model->states[above].parent) {
        for (int at = 0; at < MAX_TRANSITIONS; at++) {
            model->stays[above].timers[at].completions[index] = false;
        }
    }
}

static void drop_events_before(Model *model, int newer) {
    for (Event *event = model->events; event < model->events + newer; event++) {
        bool is_offered = event->phase == PRESENT || event->phase == CARRIED;
        if (model_met("a move drops an older event",
                      is_offered && event->message.tag != NO_TAG && event->message.keep == 0)) {
            event->phase = GONE;
        }
    }
}

void model_move(Model *model, const Plan *plan, int event) {
    int newest_required = NO_EVENT;
    model->moves++;
    bool ends_link = plan->kind == ENDS && plan->ended != ROOT;
    while (!ends_link && model->leaf != NOWHERE && model_would_leave(model, plan, model->leaf)) {
        exit_leaf(model);
    }
    for (int at = plan->followed_count - 1; at >= 0; at--) {
        model_met("a routing state has actions",
                  at < plan->followed_count - 1 && plan->followed[at].transition->action_count > 0);
        model_run_actions(model, plan->followed[at].transition, plan->followed[at].event);
    }
    if (plan->kind == ENTERS) {
        if (plan->routed_event != NO_EVENT) {
            model->events[newest_required = plan->routed_event].phase = GONE;
        }
        for (int state = ROOT; state <= plan->leaf; state++) {
            if (model_is_within(model, plan->leaf, state) && !model->stays[state].active) {
                if (model_met("entering consumes a required event", plan->consumes[state])) {
                    model->events[plan->events[state]].phase = GONE;
                    newest_required = plan->events[state] > newest_required ? plan->events[state]
                                                                            : newest_required;
                }
                enter(model, state, plan->events[state]);
            }
        }
    } else if (model_met("a link ends", ends_link)) {
        complete(model, plan->ended, plan->result);
    } else {
        model->status = plan->result;
    }
    event = plan->first_event == NO_EVENT ? newest_required : event;
    if (event != NO_EVENT) {
        drop_events_before(model, event);
    }
    model_test_holds(model);
}
