/* The model's start and tick, and the life of its events and requests. */
#include "model.h"

static void start(Model *model) {
    for (int state = 0; state < MAX_STATES; state++) {
        model->left_at[state] = NEVER;
        model->remembered_child[state] = NOWHERE;
    }
    Plan plan = model_plan(model, ROOT, (Target){TO_ROOT, NOWHERE}, NO_EVENT);
    if (model_met("nothing can be selected at the start", plan.kind == REJECTED)) {
        model->status = FAILED;
    } else {
        model_move(model, &plan, NO_EVENT);
    }
    for (int index = 0; index < model->request_count; index++) {
        model->requests[index].from_move = false;
    }
}

static void apply(Model *model, const Input *input) {
    if (input->kind == HOST_SETS) {
        model->variables[input->variable] = input->value;
    } else if (input->kind == RIVAL_TAKES || input->kind == RIVAL_RETURNS) {
        bool has_token = false;
        for (int state = 0; state < MAX_STATES; state++) {
            has_token |= model->stays[state].active && model->states[state].needs_token;
        }
        model->rival_has_token =
            input->kind == RIVAL_TAKES && !model_met("the rival finds the token taken", has_token);
    } else if (model->status != RUNNING) {
        return;
    } else if (input->kind == HOST_SENDS) {
        model_send(model, input->message);
    } else if (input->kind == HOST_REQUESTS) {
        model_request(model, input->request, NOWHERE, false);
    } else {
        model_send(model, (Message){.tag = NO_TAG});
    }
}

static void deliver_events(Model *model) {
    for (Event *event = model->events; event < model->events + model->event_count; event++) {
        bool is_kept = model->now <= event->sent_at + event->message.keep;
        if (event->phase == FOR_NEXT_TICK || (event->phase != GONE && is_kept)) {
            event->phase = PRESENT;
        } else if (model_met("a kept event expires", event->phase == PRESENT)) {
            event->phase = GONE;
        }
    }
}

static void drop_what_is_left(Model *model, bool cut_short) {
    for (int index = 0; index < model->event_count; index++) {
        Event *event = &model->events[index];
        bool is_kept = model->now < event->sent_at + event->message.keep;
        if (event->phase == PRESENT || event->phase == CARRIED) {
            event->phase = cut_short && index > model->oldest_taken ? CARRIED
                           : is_kept                                ? PRESENT
                                                                    : GONE;
        }
    }
    for (int index = 0; index < model->request_count; index++) {
        PendingRequest *made = &model->requests[index];
        bool is_carried = cut_short && made->request.priority >= model->floor;
        made->pending = model_met("a request waits for the next tick",
                                  made->pending && (made->from_move || is_carried));
        made->from_move = false;
    }
}

static void tick(Model *model) {
    deliver_events(model);
    model_tick_tasks(model);

    model->moves = 0;
    model->has_blocker_acted = false;
    model->floor = LOW;
    model->oldest_taken = MAX_EVENTS;
    model_test_holds(model);
    bool cut_short = false;
    while (model->status == RUNNING && !cut_short &&
           (model_take_candidate(model) || model_handle_completion(model))) {
        cut_short = model_met("the limit ends a tick", model->moves == model->scenario->move_limit);
    }
    drop_what_is_left(model, cut_short);
}

void play_on_model(const Scenario *scenario, Page *trace) {
    static const char *const statuses[] = {"running", "succeeded", "failed"};
    static Event events[MAX_EVENTS];
    static PendingRequest requests[MAX_REQUESTS];
    Model model = {.scenario = scenario,
                   .states = scenario->states,
                   .trace = trace,
                   .leaf = NOWHERE,
                   .events = events,
                   .requests = requests};
    for (int frame = 0; frame <= scenario->frames; frame++) {
        page_add(trace, "%d:", frame);
        for (int index = 0; index < scenario->input_count; index++) {
            if (scenario->inputs[index].frame == frame) {
                apply(&model, &scenario->inputs[index]);
            }
        }
        model.now += scenario->dt[frame];
        if (frame == 0) {
            start(&model);
        } else if (model.status == RUNNING) {
            tick(&model);
        }
        /* A start takes no transition, so an outer tree ends in its first tick at the soonest. */
        Result status = frame == 0 && scenario->in_parallel ? RUNNING : model.status;
        page_add(trace, " %s %d %d %d\n", statuses[status], model.variables[0], model.variables[1],
                 model.variables[2]);
    }
}
