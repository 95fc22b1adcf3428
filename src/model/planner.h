/* Policy iteration (Sutton and Barto, 4.3) for any rewards on a model's pairs. The optimal policy
 * takes three such searches: for the rewards, for the advantages, and for the soonest end. */
#ifndef TD_MODEL_PLANNER_H
#define TD_MODEL_PLANNER_H

#include "model/reach.h"

#include <math.h>

typedef struct {
    const td_model *model;
    td_entries entries;
    /* A compact copy of the model's edges, as memory limits a sweep's speed. Endings have chance
     * 0. */
    uint32_t *next;
    double *chance;

    double gamma;
    double *reward;   /* [pairs]; -INFINITY bars a pair */
    double *slack;    /* [pairs] or NULL: the error in `reward`, which a gain must exceed */
    bool *planned;    /* [states], those whose action is to be chosen */
    bool *needed;     /* [states], those for which having no value is an error */
    uint32_t *choice; /* [states], a pair */
    double *policy;   /* [pairs], the choices as of the last evaluation */
    double *v;        /* [states], 0 where not planned */
} td_planner;

/* Fills in what follows from the model alone. */
td_status td_open_planner(td_arena *arena, const td_model *model, td_planner *p, td_error *error);

/* Whether the pair may be chosen. */
static inline bool td_is_open(const td_planner *p, size_t pair) {
    return p->planned[p->model->state_of[pair]] && isfinite(p->reward[pair]);
}

/* Writes `choice` into `policy`. */
void td_write_policy(const td_planner *p);

/* A copy of the planner with its own choices and values, for trying another policy. */
td_status td_start_trial(td_arena *arena, const td_planner *p, td_planner *trial, td_error *error);

/* Finds `policy` and `v` for the present choices. `endless` is as in td_evaluate_rewards. */
td_status td_solve_choices(const td_planner *p, size_t *endless, td_error *error);
/* The same, but states that can be paid for ever stop being planned, or fail if they are needed. */
td_status td_evaluate_choices(const td_planner *p, td_error *error);

/* With gamma below 1, makes choices that are likely to be the best, if that is quick. */
td_status td_guess_choices(const td_planner *p, td_error *error);

/* Improves the choices, which must have finite values, until no gain is more than rounding. */
td_status td_iterate_policy(const td_planner *p, td_error *error);

/* Whether the pair is as good as its state's choice, within rounding. */
bool td_is_tied(const td_planner *p, size_t pair);

#endif
