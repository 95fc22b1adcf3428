/* The sparse table of a numbered environment: its states, their actions, and what can follow. */
#ifndef TD_MODEL_MODEL_H
#define TD_MODEL_MODEL_H

#include "base/names.h"
#include "model/alias.h"

#include <tdpredict/env.h>

enum { TD_MAX_STATES = 10000000, TD_MAX_OUTCOMES = 50000000 };

/* How far from 1 a sum of probabilities may be; enough for 0.333333 three times. */
#define TD_PROBABILITY_SLACK 1e-5

/* A pair is a state with one of its actions. A terminal state has none. */
typedef struct {
    const td_env *env;
    size_t states, pairs, most_actions;
    uint32_t *first_pair;           /* [states + 1] */
    uint32_t *state_of, *action_of; /* [pairs] */

    /* The rest is empty if the environment does not list its outcomes. */
    uint32_t *first_edge; /* [pairs + 1] */
    td_edge *edges;
    td_edge *starts;
    size_t start_count;
    bool deterministic;
    bool starts_anywhere; /* with exploring starts, whatever `starts` says */
} td_model;

td_status td_build_model(td_arena *arena, const td_env *env, td_model *model, td_error *error);

/* Builds the alias tables. Call it before drawing a start or an outcome; solving does not need
 * it. */
td_status td_ready_draws(const td_model *model, td_error *error);

/* Checks what an environment's callback gave. */
td_status td_check_outcome(const td_model *model, size_t state, size_t action, td_outcome outcome,
                           td_error *error);

/* Gives a list the room that a callback asked for, before the callback is called again. */
td_status td_grow_list(td_arena *arena, td_list *list, size_t item_size, td_error *error);

/* Has `call` fill `list`, and calls it again if the list was too short. */
#define FILL_LIST(arena, list, item_size, call)                                                    \
    do {                                                                                           \
        (list).count = 0;                                                                          \
        call;                                                                                      \
        if ((list).count <= (list).room) break;                                                    \
        TRY(td_grow_list(arena, &(list), item_size, error));                                       \
    } while (true)

typedef struct {
    char text[TD_NAME_SIZE];
} td_label;

static inline bool td_is_continuous(const td_env *env) { return env->space.step; }

/* For reports, a continuous problem's numbered states are points on an even lattice. */
size_t td_lattice_size(const td_space *space);
void td_lattice_point(const td_space *space, size_t state, double *point);
td_label td_point_label(const td_space *space, const double *point);
/* Reads a name such as 7, 13,2 or (0.5, -1). Gives how many numbers it is, or 0 if it is not. */
size_t td_read_point(const char *name, double point[TD_MAX_DIMENSIONS]);

/* A name such as 13,2,ace as its first two numbers, if it has two, and its other parts. */
typedef struct {
    bool has_coordinates;
    double coordinates[2];
    td_label rest;
} td_split;
td_split td_split_name(const char *name);

td_label td_state_label(const td_env *env, size_t state);
/* Empty for the state after an ending that leads nowhere. */
static inline td_label td_next_state_label(const td_env *env, size_t state) {
    return state < env->states ? td_state_label(env, state) : (td_label){""};
}
td_label td_action_label(const td_env *env, size_t state, size_t action);

static inline size_t td_action_count(const td_model *model, size_t state) {
    return model->first_pair[state + 1] - model->first_pair[state];
}

/* One more than the highest number that an action has. */
size_t td_count_action_numbers(const td_model *model);

static inline const td_edge *td_edges_begin(const td_model *model, size_t pair) {
    return model->edges + model->first_edge[pair];
}

static inline const td_edge *td_edges_end(const td_model *model, size_t pair) {
    return td_edges_begin(model, pair + 1);
}

#define EACH_EDGE(edge, model, pair)                                                               \
    for (const td_edge *(edge) = td_edges_begin(model, pair); (edge) < td_edges_end(model, pair);  \
         (edge)++)

static inline size_t td_draw_start(const td_model *model, td_rng *rng) {
    if (model->start_count == 1) return model->starts->next;
    return td_draw_edge(model->starts, model->start_count, td_random_bits(rng))->next;
}

/* The outcome of a pair that a random word picks. */
static inline const td_edge *td_pick_outcome(const td_model *model, size_t pair, uint64_t word) {
    return td_draw_edge(td_edges_begin(model, pair),
                        model->first_edge[pair + 1] - model->first_edge[pair], word);
}

static inline const td_edge *td_draw_outcome(const td_model *model, size_t pair, td_rng *rng) {
    return model->deterministic ? &model->edges[pair]
                                : td_pick_outcome(model, pair, td_random_bits(rng));
}

#endif
