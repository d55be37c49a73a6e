/* One round of the model's transitions: find every candidate, and let the best win. */
#include "model.h"

enum { MAX_RANKED = MAX_STATES * MAX_TRANSITIONS };

typedef struct {
    Ranked transition;
    enum { TRIGGERED, EXPIRED } cause;
    int event;
    /* REJECTED for a candidate that is no move. */
    Plan plan;
} Candidate;

typedef struct {
    /* By rank. */
    Candidate candidates[MAX_RANKED];
    int count;
    /* The tick transitions so far that hold their ground. */
    struct {
        int owner, target;
    } grounds[MAX_RANKED];
    int ground_count;
    /* The tick transition to @none that blocks the rest, if its `is` is set. */
    Ranked blocker;
} Round;

static Timer *timer_of(Model *model, Ranked transition) {
    return &model->stays[transition.owner].timers[transition.index];
}

static int active_transitions(const Model *model, Ranked *ranked) {
    int count = 0;
    for (int state = model->leaf; state != NOWHERE; state = model->states[state].parent) {
        count = model_rank(model, state, ranked, count);
    }
    return count;
}

static bool condition_holds(const Model *model, Ranked transition, int event) {
    int owner = transition.owner;
    return model_holds(model, transition.is->condition, owner,
                       transition.is->on == ON_EVENT ? event : model->stays[owner].event);
}

void model_start_timer(Model *model, Ranked transition, int event) {
    Timer *timer = timer_of(model, transition);
    if (!model_met("a running timer is triggered again", timer->running)) {
        *timer = (Timer){true, model->now + transition.is->delay, event, {false}};
        model_met_kind("delayed trigger", transition.is->on);
    }
}

static void drop_timer(Model *model, Timer *timer) {
    for (int state = 0; state < MAX_STATES; state++) {
        if (model_met("a completion is looked at again", timer->completions[state])) {
            model->stays[state].completion_handled = false;
        }
    }
    *timer = (Timer){.running = false};
}

void model_test_holds(Model *model) {
    Ranked ranked[MAX_RANKED];
    for (int at = 0, count = active_transitions(model, ranked); at < count; at++) {
        Timer *timer = timer_of(model, ranked[at]);
        if (model_met("hold drops a timer",
                      timer->running && ranked[at].is->hold &&
                          !condition_holds(model, ranked[at], timer->event))) {
            drop_timer(model, timer);
        }
    }
}

int model_final_state(const Model *model) {
    int state = model->leaf;
    while (state != NOWHERE && !model->states[state].final) {
        state = model->states[state].parent;
    }
    return state;
}

static Plan unless_final(const Model *model, int source, Plan plan) {
    int final = model_final_state(model);
    if (final != NOWHERE && plan.kind != REJECTED && !model_is_within(model, source, final) &&
        model_met("a final state is not left", model_would_leave(model, &plan, final))) {
        plan.kind = REJECTED;
    }
    return plan;
}

static bool is_already_there(const Model *model, Ranked transition, const Plan *plan) {
    return transition.is->on == ON_TICK && plan->kind == ENTERS && model->stays[plan->aim].active &&
           !model_met("a tick transition reenters", transition.is->reenter);
}

static bool reenters_a_cooldown(const Model *model, const Plan *plan) {
    bool reenters = false;
    for (int state = plan->leaf; state != NOWHERE; state = model->states[state].parent) {
        reenters |= model->stays[state].active && model->states[state].cooldown > 0 &&
                    model_would_leave(model, plan, state);
    }
    return reenters;
}

static Plan select_target(const Model *model, Ranked transition, int event) {
    if (transition.is->on == ON_TICK && !transition.is->reenter) {
        Plan plan = model_plan_staying(model, transition.owner, transition.is->to);
        if (plan.kind != ENTERS || !reenters_a_cooldown(model, &plan) ||
            model_met("a tick transition stays in a state with a cooldown",
                      is_already_there(model, transition, &plan))) {
            return plan;
        }
    }
    return model_plan(model, transition.owner, transition.is->to, event);
}

static Plan plan_of(const Model *model, Ranked transition, int event) {
    return unless_final(model, transition.owner, select_target(model, transition, event));
}

static void consider_expired(Model *model, Round *round, Ranked transition) {
    Timer *timer = timer_of(model, transition);
    if (!timer->running || model->now < timer->ends_at) {
        return;
    }
    Plan plan = plan_of(model, transition, timer->event);
    if (model_met("an expired timer is dropped",
                  plan.kind == REJECTED || is_already_there(model, transition, &plan))) {
        drop_timer(model, timer);
    } else {
        round->candidates[round->count++] = (Candidate){transition, EXPIRED, timer->event, plan};
    }
}

static bool meets_held_ground(const Model *model, const Round *round, const Plan *plan) {
    for (int at = 0; at < round->ground_count; at++) {
        if (model_would_leave(model, plan, round->grounds[at].target) &&
            !model_would_leave(model, plan, round->grounds[at].owner)) {
            return true;
        }
    }
    return false;
}

static void consider_tick(Model *model, Round *round, Ranked transition) {
    if (model->moves > 0 || !condition_holds(model, transition, NO_EVENT)) {
        return;
    }
    Plan plan = select_target(model, transition, NO_EVENT);
    if (model_met("a tick target is already active", is_already_there(model, transition, &plan))) {
        if (transition.is->delay == 0) {
            round->grounds[round->ground_count].owner = transition.owner;
            round->grounds[round->ground_count++].target = plan.aim;
        }
    } else if (transition.is->delay > 0) {
        model_start_timer(model, transition, NO_EVENT);
    } else if (unless_final(model, transition.owner, plan).kind != REJECTED &&
               !model_met("a tick transition holds its ground",
                          meets_held_ground(model, round, &plan))) {
        round->candidates[round->count++] = (Candidate){transition, TRIGGERED, NO_EVENT, plan};
    }
}

static int selecting_event(Ranked transition, int event) {
    return transition.is->on == ON_EVENT ? event : NO_EVENT;
}

static bool consider_trigger(Model *model, Round *round, Ranked transition, int event) {
    if (!condition_holds(model, transition, event)) {
        return false;
    }
    Plan plan = {.kind = REJECTED};
    if (transition.is->delay == 0 && transition.is->to.kind != TO_NONE &&
        (plan = plan_of(model, transition, selecting_event(transition, event))).kind == REJECTED) {
        return false;
    }
    round->candidates[round->count++] = (Candidate){transition, TRIGGERED, event, plan};
    return true;
}

static void consider_events(Model *model, Round *round, Ranked transition) {
    int tag = transition.is->on == ON_EVENT ? transition.is->tag : NO_TAG;
    for (int index = 0; index < model->event_count; index++) {
        const Event *event = &model->events[index];
        if ((event->phase == PRESENT || event->phase == CARRIED) &&
            model_hears(model, tag, index) &&
            !model_met("an event is taken once",
                       event->taken_by[transition.owner][transition.index]) &&
            consider_trigger(model, round, transition, index)) {
            return;
        }
    }
}

static void find_candidates(Model *model, Round *round) {
    Ranked ranked[MAX_RANKED];
    for (int at = 0, count = active_transitions(model, ranked); at < count; at++) {
        Ranked transition = ranked[at];
        if (model_met("a transition is below the floor", transition.is->priority < model->floor)) {
            return;
        }
        if (transition.is->on == ON_TICK && transition.is->to.kind == TO_NONE) {
            if (model_met("@none blocks", condition_holds(model, transition, NO_EVENT))) {
                round->blocker = transition;
                return;
            }
            continue;
        }
        consider_expired(model, round, transition);
        if (transition.is->on == ON_TICK) {
            consider_tick(model, round, transition);
        } else if (transition.is->on == ON_EVENT || transition.is->on == ON_DELEGATE) {
            consider_events(model, round, transition);
        }
    }
}

static bool takes_event(const Candidate *candidate) {
    return candidate->cause == TRIGGERED && candidate->transition.is->on == ON_EVENT;
}

static const Candidate *best_candidate(const Round *round) {
    const Candidate *first = round->candidates, *end = first;
    int oldest = MAX_EVENTS;
    for (; end < first + round->count &&
           end->transition.is->priority == first->transition.is->priority;
         end++) {
        oldest = takes_event(end) && end->event < oldest ? end->event : oldest;
    }
    for (; first < end; first++) {
        if (!model_met("an older event beats a better rank",
                       takes_event(first) && first->event != oldest)) {
            return first;
        }
    }
    return NULL;
}

static bool take_request(Model *model, Priority at_least) {
    for (int priority = CRITICAL; priority >= (int)at_least; priority--) {
        for (int at = 0; at < model->request_count; at++) {
            PendingRequest *made = &model->requests[at];
            if (!made->pending || (int)made->request.priority != priority) {
                continue;
            }
            made->pending = false;
            Plan plan = model_plan_request(model, made->request);
            plan = made->source == NOWHERE ? plan : unless_final(model, made->source, plan);
            if (plan.kind != REJECTED) {
                model_met("the host's request wins", made->source == NOWHERE);
                model_met("a task's request wins", made->source != NOWHERE);
                model->floor = made->request.priority;
                model_move(model, &plan, NO_EVENT);
                return true;
            }
        }
    }
    return false;
}

static void take(Model *model, const Candidate *winner) {
    Ranked transition = winner->transition;
    if (winner->cause == EXPIRED) {
        *timer_of(model, transition) = (Timer){.running = false};
        model_met("an expired timer wins", true);
    } else if (takes_event(winner)) {
        Event *event = &model->events[winner->event];
        model_met("a kept event is taken late",
                  event->message.keep && event->sent_at + 3 < model->now);
        model_met("a carried event is taken", event->phase == CARRIED);
        event->taken_by[transition.owner][transition.index] = true;
        event->phase = transition.is->consume ? GONE : event->phase;
        if (winner->event < model->oldest_taken) {
            model->oldest_taken = winner->event;
        }
    } else if (transition.is->on == ON_DELEGATE) {
        model->events[winner->event].taken_by[transition.owner][transition.index] = true;
    }
    int event =
        transition.is->on == ON_EVENT ? winner->event : model->stays[transition.owner].event;
    model_met_kind("trigger", transition.is->on);
    model_met_kind("target", transition.is->to.kind);
    model_met_kind("priority", transition.is->priority);
    if (winner->plan.kind != REJECTED) {
        model_met("a further round moves", model->moves > 0);
        model->floor = transition.is->priority;
        Plan plan = model_led_by(winner->plan, transition.is, event);
        model_move(model, &plan, takes_event(winner) ? winner->event : NO_EVENT);
    } else if (transition.is->delay > 0) {
        model_start_timer(model, transition, selecting_event(transition, winner->event));
    } else {
        model_run_actions(model, transition.is, event);
    }
}

bool model_take_candidate(Model *model) {
    static Round round;
    round.count = round.ground_count = 0;
    round.blocker.is = NULL;
    find_candidates(model, &round);
    const Candidate *winner = best_candidate(&round);
    if (take_request(model, winner ? winner->transition.is->priority : model->floor)) {
        return true;
    }
    if (winner) {
        take(model, winner);
    } else if (model_met("a blocking transition acts",
                         round.blocker.is && round.blocker.is->action_count > 0 &&
                             model->moves == 0 && !model->has_blocker_acted)) {
        model->has_blocker_acted = true;
        model_run_actions(model, round.blocker.is, model->stays[round.blocker.owner].event);
        return true;
    }
    return winner != NULL;
}
