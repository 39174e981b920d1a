/* Turns a call graph into a tree, on gprof's assumption that all calls of a function are alike. Each
 * function's calls, and those between each two functions, add up exactly. */
#ifndef CLI_READ_GMON_GRAPH_H
#define CLI_READ_GMON_GRAPH_H

#include "cli/model/model.h"

typedef struct call_graph CallGraph;

struct call_graph *call_graph_new(struct profile *profile);
void call_graph_free(struct call_graph *graph);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CallGraph, call_graph_free)

void call_graph_add_calls(struct call_graph *graph, struct function *caller, struct function *callee,
                          uint64_t calls);

/* It goes to the outermost function of its place. */
void call_graph_add_sample(struct call_graph *graph, const struct sample *sample);

/* Adds the contexts, call sites and samples to the profile, and their sums to thread. */
void call_graph_unfold(struct call_graph *graph, struct thread *thread);

#endif
