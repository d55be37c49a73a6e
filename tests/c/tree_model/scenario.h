/* A scenario is a random tree and what a host does to it, frame by frame. The model and the
 * runtime each play it and write down what happened. Times are in eighths of a second. */
#ifndef SCENARIO_H
#define SCENARIO_H

#include "../harness.h"

enum { ROOT = 0, NOWHERE = -1 };
enum {
    MAX_STATES = 14,
    MAX_TASKS = 3,
    MAX_TRANSITIONS = 4,
    MAX_ACTIONS = 2,
    MAX_INPUTS = 96,
    FRAMES = 24
};
enum { VARIABLES = 3, VALUES = 3, TAGS = 4, NO_TAG = -1 };
#define SECONDS(eighths) ((eighths) / 8.0)

extern const char *const scenario_tags[TAGS];
/* As expressions name them. The last is the squad's, which the host sets through the rival. */
extern const char *const scenario_variables[VARIABLES];

typedef enum { LOW, NORMAL, MEDIUM, HIGH, CRITICAL } Priority;

typedef struct {
    enum { ALWAYS, VAR_IS, VAR_IS_NOT, FIELD_IS, HAS_EVENT, IS_ACTIVE, STAYED_FOR } kind;
    /* A variable, a tag or a state. */
    int subject;
    int value;
} Condition;

typedef struct {
    enum {
        TO_STATE,
        TO_ROOT,
        TO_PARENT,
        TO_NEXT,
        TO_NEXT_SELECTABLE,
        TO_NEXT_PARENT,
        TO_NEXT_SELECTABLE_PARENT,
        TO_SUCCEEDED,
        TO_FAILED,
        TO_NONE,
        TARGET_KINDS
    } kind;
    int state;
} Target;

typedef struct {
    int tag, field, keep;
} Message;

typedef struct {
    int state;
    Priority priority;
    bool falls_back;
} Request;

typedef struct {
    /* ASK is a task of the host's, which requests a transition. */
    enum { WAIT, FINISH, WAIT_EVENT, SET, COPY_FIELD, SEND, ASK } kind;
    enum { AT_ENTER, AT_EXIT, AT_FIRST_TICK } when;
    bool counts, fails, consume;
    int duration, variable, value;
    Message message;
    Request request;
} Task;

typedef struct {
    enum { ON_SUCCEEDED, ON_FAILED, ON_COMPLETED, ON_TICK, ON_EVENT, ON_DELEGATE, TRIGGERS } on;
    int tag;
    Condition condition;
    Target to;
    Priority priority;
    int delay;
    bool hold, consume, reenter, disabled;
    /* Each is SET, COPY_FIELD or SEND. */
    Task actions[MAX_ACTIONS];
    int action_count;
} Transition;

typedef enum {
    IN_ORDER,
    NOT_SELECTABLE,
    ENTER,
    RANDOM,
    UTILITY,
    WEIGHTED,
    TRANSITIONS,
    HISTORY,
    SEQUENCE,
    SELECTIONS
} Selection;

typedef struct {
    /* A parent stands before its children, and siblings in their order. */
    int parent;
    /* The children of a linking state are written in a subtree, or in a file of their own. */
    enum { PLAIN, GROUP, LINKS_SUBTREE, LINKS_ASSET } type;
    Selection select;
    Condition enter_if;
    int required_tag, cooldown;
    /* It has the squad's one token, which a rival tree also takes. */
    bool needs_token;
    /* The score is 1 while this holds and else 0, plus the bonus. */
    Condition scores_if;
    int bonus;
    bool needs_all_tasks, final, disabled;
    /* Taken out while a failing scenario was made smaller. */
    bool absent;
    Task tasks[MAX_TASKS];
    int task_count;
    Transition transitions[MAX_TRANSITIONS];
    int transition_count;
} State;

/* What the host does just before a frame's tick. */
typedef struct {
    int frame;
    enum { HOST_SETS, HOST_SENDS, HOST_REQUESTS, HOST_BROADCASTS, RIVAL_TAKES, RIVAL_RETURNS } kind;
    int variable, value;
    Message message;
    Request request;
} Input;

typedef struct {
    uint64_t seed;
    State states[MAX_STATES];
    int state_count;
    Input inputs[MAX_INPUTS];
    int input_count;
    /* Frame 0 is the start. */
    int frames, dt[FRAMES + 1];
    int move_limit;
    enum { BY_HAND, IN_HALVES, BY_THE_WORLD, WAYS_TO_TICK } ticked;
    /* It is run by a tree that does nothing else, and ends as it does. */
    bool in_parallel;
} Scenario;

typedef struct {
    char text[1 << 14];
    size_t length;
} Page;

__attribute__((format(printf, 2, 3))) void page_add(Page *page, const char *format, ...);

void scenario_generate(Scenario *scenario, uint64_t seed);
/* The nearest linking state above this one, or ROOT. */
int scenario_link_above(const Scenario *scenario, int state);
/* The state's path in a running tree. */
void scenario_write_path(Page *page, const Scenario *scenario, int state);
/* The main file for ROOT, or the file of a state that links an asset, named "S<number>.toml". */
void scenario_write_file(Page *page, const Scenario *scenario, int owner);
void scenario_write_inputs(Page *page, const Scenario *scenario);
/* Takes out all that `still_fails` can do without. */
void scenario_shrink(Scenario *scenario, bool (*still_fails)(const Scenario *));

/* Both write a line per frame: "3: -S1 +S2 running 0 2 1", ending in status and variables. A
 * task in each state writes its enters and exits, so those of a group do not show. */
void play_on_model(const Scenario *scenario, Page *trace);
void prepare_the_runtime(void);
/* False, with the faults as its trace, if the tree does not load. */
bool play_on_runtime(const Scenario *scenario, Page *trace);

/* Checks that the model has met each of its rules at least `times` times. */
void check_model_met_every_rule(int times);

#endif
