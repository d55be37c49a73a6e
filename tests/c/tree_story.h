/* Tells the story of one tree, a second to a frame: "0: +A, 3: -A, +B, hello, failed" has its
 * enters, exits, logs and final status, each frame's after that frame's number. */
#ifndef TREE_STORY_H
#define TREE_STORY_H

#include "trees.h"

extern kkr_world the_world;
extern kkr_tree the_tree;

/* Has these nodes, none of which counts for completion:
 * - ask_at_enter, ask_at_exit and ask_at_tick request `state`, with `priority` and `falls_back`;
 *   the last does so in its first tick
 * - bell has the delegate `rung`
 * - counted(result) is a condition that adds to `tests_made` */
kkr_schema story_schema(void);
extern long tests_made;

/* Begins a new story, in a new world, with a tree that has not started. */
void prepare_asset(kkr_tree_asset asset);
void prepare(const char *text, const char *const *files);
/* The same, and starts the tree. */
void begin(const char *text);
void begin_with(const char *text, const char *const *files);

void ticks(int count);
#define CHECK_TICKS(count, expected) (ticks(count), CHECK_STORY(expected))

void set_int(const char *variable, int value);
void request(const char *target);
void send_event(const char *tag);
/* These give the event a field `n`. */
void send_n(const char *tag, int n);
void send_kept(const char *tag, int n, double keep);
kkr_result send_kept_to(kkr_tree tree, const char *tag, int n, double keep);

/* Of this story so far. */
int warning_count(void);
const char *warnings(void);
const char *whole_trace(void);

/* The text under `key` in a line of a trace. Valid until the next call. */
const char *trace_field(const char *line, const char *key);

#endif
