/* Writes a scenario's tree as TOML, and its inputs for a person to read. */
#include "scenario.h"

#include <stdarg.h>

static const char *const priorities[] = {"low", "normal", "medium", "high", "critical"};

void page_add(Page *page, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t room = sizeof page->text - page->length;
    size_t wanted = (size_t)vsnprintf(page->text + page->length, room, format, arguments);
    va_end(arguments);
    page->length += CHECK(wanted < room) ? wanted : 0;
}

void scenario_write_path(Page *page, const Scenario *scenario, int state) {
    if (scenario->states[state].parent != ROOT) {
        scenario_write_path(page, scenario, scenario->states[state].parent);
        page_add(page, "/");
    }
    page_add(page, "S%d", state);
}

/* The state's path in the file that holds it. */
static void write_name(Page *page, const Scenario *scenario, int state) {
    int parent = scenario->states[state].parent;
    if (scenario->states[parent].type == LINKS_SUBTREE) {
        page_add(page, "Sub%d/", parent);
    } else if (parent != ROOT && scenario->states[parent].type != LINKS_ASSET) {
        write_name(page, scenario, parent);
        page_add(page, "/");
    }
    page_add(page, "S%d", state);
}

static void write_condition(Page *page, const Scenario *scenario, Condition condition) {
    page_add(page, "\"");
    if (condition.kind == VAR_IS || condition.kind == VAR_IS_NOT) {
        page_add(page, "%s %s %d", scenario_variables[condition.subject],
                 condition.kind == VAR_IS ? "==" : "!=", condition.value);
    } else if (condition.kind == FIELD_IS) {
        page_add(page, "event.n == %d", condition.value);
    } else if (condition.kind == HAS_EVENT) {
        page_add(page, "has_event('%s')", scenario_tags[condition.subject]);
    } else if (condition.kind == IS_ACTIVE) {
        page_add(page, "is_active('");
        write_name(page, scenario, condition.subject);
        page_add(page, "')");
    } else {
        page_add(page, "time_in_state() >= %g", SECONDS(condition.value));
    }
    page_add(page, "\"");
}

static void write_task(Page *page, const Scenario *scenario, const Task *task) {
    static const char *const moments[] = {"enter", "exit", "tick"};
    const char *variable = scenario_variables[task->variable];
    const char *tag = scenario_tags[task->message.tag];
    page_add(page, "  { task = ");
    switch (task->kind) {
    case WAIT:
        page_add(page, "\"wait\", seconds = %g", SECONDS(task->duration));
        break;
    case FINISH:
        page_add(page, "\"finish\", result = \"%s\"", task->fails ? "failed" : "succeeded");
        break;
    case WAIT_EVENT:
        page_add(page, "\"wait_event\", event = \"%s\"%s", tag,
                 task->consume ? ", consume = true" : "");
        break;
    case SET:
        page_add(page, "\"set\", var = \"%s\", value = %d", variable, task->value);
        break;
    case COPY_FIELD:
        page_add(page, "\"set\", var = \"%s\", value = { bind = \"event.n\" }", variable);
        break;
    case SEND:
        page_add(page, "\"send\", event = \"%s\", payload = { n = %d }, keep = %g", tag,
                 task->message.field, SECONDS(task->message.keep));
        break;
    case ASK:
        page_add(page, "\"ask_at_%s\", state = \"", moments[task->when]);
        write_name(page, scenario, task->request.state);
        page_add(page, "\", priority = %d, falls_back = %s", task->request.priority,
                 task->request.falls_back ? "true" : "false");
        break;
    }
    page_add(page, "%s%s },\n", task->kind != ASK && task->when ? ", when = \"exit\"" : "",
             task->kind <= WAIT_EVENT && !task->counts ? ", counts = false" : "");
}

static void write_transition(Page *page, const Scenario *scenario, const Transition *transition) {
    static const char *const triggers[] = {"succeeded", "failed", "completed",
                                           "tick",      "event",  "delegate"};
    static const char *const targets[] = {"",
                                          "@root",
                                          "@parent",
                                          "@next",
                                          "@next_selectable",
                                          "@next_parent",
                                          "@next_selectable_parent",
                                          "@succeeded",
                                          "@failed",
                                          "@none"};
    page_add(page, "  { on = \"%s\"", triggers[transition->on]);
    if (transition->on == ON_EVENT) {
        page_add(page, ", event = \"%s\"", scenario_tags[transition->tag]);
    } else if (transition->on == ON_DELEGATE) {
        page_add(page, ", delegate = \"bell.rung\"");
    }
    if (transition->condition.kind != ALWAYS) {
        page_add(page, ", if = ");
        write_condition(page, scenario, transition->condition);
    }
    page_add(page, ", to = \"%s", targets[transition->to.kind]);
    if (transition->to.kind == TO_STATE) {
        write_name(page, scenario, transition->to.state);
    }
    page_add(page, "\"");
    for (int at = 0; at < transition->action_count; at++) {
        page_add(page, "%s", at == 0 ? ", do = [\n" : "");
        write_task(page, scenario, &transition->actions[at]);
        page_add(page, "%s", at + 1 == transition->action_count ? "  ]" : "");
    }
    if (transition->priority != NORMAL) {
        page_add(page, ", priority = \"%s\"", priorities[transition->priority]);
    }
    if (transition->delay > 0) {
        page_add(page, ", delay = %g%s", SECONDS(transition->delay),
                 transition->hold ? ", hold = true" : "");
    }
    page_add(page, "%s%s%s },\n", transition->consume ? "" : ", consume = false",
             transition->reenter ? ", reenter = true" : "",
             transition->disabled ? ", enabled = false" : "");
}

static void write_selection(Page *page, const State *state) {
    static const char *const selections[] = {"in_order",    "none",    "enter",
                                             "random",      "utility", "weighted",
                                             "transitions", "history", "sequence"};
    if (state->select != IN_ORDER) {
        page_add(page, "select = \"%s\"\n", selections[state->select]);
    }
}

static void write_requirements(Page *page, const Scenario *scenario, const State *state) {
    if (state->enter_if.kind != ALWAYS) {
        page_add(page, "enter_if = ");
        write_condition(page, scenario, state->enter_if);
        page_add(page, "\n");
    }
    if (state->required_tag != NO_TAG) {
        page_add(page, "requires_event = \"%s\"\n", scenario_tags[state->required_tag]);
    }
    if (state->cooldown > 0) {
        page_add(page, "cooldown = %g\n", SECONDS(state->cooldown));
    }
    if (state->needs_token) {
        page_add(page, "max_active = 1\nslot = \"token\"\n");
    }
    Selection among_siblings = scenario->states[state->parent].select;
    if (among_siblings == UTILITY || among_siblings == WEIGHTED) {
        page_add(page, "score = \"max(0, 1 - abs(%s - %d)) + %d\"\n",
                 scenario_variables[state->scores_if.subject], state->scores_if.value,
                 state->bonus);
    }
}

static void write_behaviour(Page *page, const Scenario *scenario, const State *state) {
    page_add(page, "%s%s%s", state->needs_all_tasks ? "complete_on = \"all\"\n" : "",
             state->final ? "final = true\n" : "", state->disabled ? "enabled = false\n" : "");
    if (state->type != GROUP && state->select != TRANSITIONS) {
        page_add(page, "tasks = [{ task = \"mark\", n = %d },\n", (int)(state - scenario->states));
        for (int index = 0; index < state->task_count; index++) {
            write_task(page, scenario, &state->tasks[index]);
        }
        page_add(page, "]\n");
    }
    for (int index = 0; index < state->transition_count; index++) {
        page_add(page, "%s", index == 0 ? "transitions = [\n" : "");
        write_transition(page, scenario, &state->transitions[index]);
        page_add(page, "%s", index + 1 == state->transition_count ? "]\n" : "");
    }
}

static void write_children(Page *page, const Scenario *scenario, int parent) {
    for (int index = parent + 1; index < scenario->state_count; index++) {
        const State *state = &scenario->states[index];
        if (state->parent != parent || state->absent) {
            continue;
        }
        page_add(page, "[[state]]\npath = \"");
        write_name(page, scenario, index);
        page_add(page, "\"\n%s", state->type == GROUP ? "type = \"group\"\n" : "");
        write_requirements(page, scenario, state);
        write_behaviour(page, scenario, state);
        if (state->type == LINKS_ASSET) {
            page_add(page, "asset = \"S%d.toml\"\n", index);
            continue;
        }
        if (state->type == LINKS_SUBTREE) {
            page_add(page, "link = \"Sub%d\"\n[[state]]\npath = \"Sub%d\"\ntype = \"subtree\"\n",
                     index, index);
        }
        write_selection(page, state);
        write_children(page, scenario, index);
    }
}

void scenario_write_file(Page *page, const Scenario *scenario, int owner) {
    page_add(page, "vars = { a = 0, b = 0 }\nshared.c = 0\n%s[root]\n",
             owner == ROOT ? "tasks = [{ task = \"bell\" }]\n" : "");
    write_selection(page, &scenario->states[owner]);
    if (owner == ROOT) {
        write_behaviour(page, scenario, &scenario->states[ROOT]);
    }
    write_children(page, scenario, owner);
}

void scenario_write_inputs(Page *page, const Scenario *scenario) {
    static const char *const ways[] = {"by hand", "in halves", "by the world"};
    page_add(page, "at most %d moves a tick, ticked %s%s, with dt", scenario->move_limit,
             ways[scenario->ticked], scenario->in_parallel ? ", in parallel" : "");
    for (int frame = 1; frame <= scenario->frames; frame++) {
        page_add(page, " %g", SECONDS(scenario->dt[frame]));
    }
    for (int index = 0; index < scenario->input_count; index++) {
        const Input *input = &scenario->inputs[index];
        page_add(page, "\nbefore %d: ", input->frame);
        if (input->kind == HOST_SETS) {
            page_add(page, "set %s = %d", scenario_variables[input->variable], input->value);
        } else if (input->kind == HOST_SENDS) {
            page_add(page, "send %s, n = %d, keep %g", scenario_tags[input->message.tag],
                     input->message.field, SECONDS(input->message.keep));
        } else if (input->kind == HOST_REQUESTS) {
            page_add(page, "request S%d, %s%s", input->request.state,
                     priorities[input->request.priority],
                     input->request.falls_back ? ", or a later sibling" : "");
        } else if (input->kind != HOST_BROADCASTS) {
            page_add(page, "the rival %s the token",
                     input->kind == RIVAL_TAKES ? "takes" : "returns");
        } else {
            page_add(page, "broadcast bell.rung");
        }
    }
}
