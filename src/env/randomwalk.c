/* The random walk of Examples 6.2, 7.1 and 9.1. The first and last states are terminal. */
#include "env/builtin.h"

enum { STATES, LEFT, RIGHT, JUMP };

typedef struct {
    size_t states, jump;
    double end_reward[2];
} walk;

static void outcomes(void *data, size_t state, size_t rightwards, td_list *list) {
    const walk *w = data;
    if (state == 0 || state > w->states) return;
    const size_t to_end = rightwards ? w->states + 1 - state : state;
    for (size_t length = 1; length <= td_least(w->jump, to_end); length++) {
        const bool ends = length == to_end; /* as do all the longer jumps */
        td_add_outcome(list, (td_outcome){.next = rightwards ? state + length : state - length,
                                          .reward = ends ? w->end_reward[rightwards] : 0,
                                          .probability = (double)(ends ? w->jump - length + 1 : 1) /
                                                         (double)w->jump});
    }
}

static void position(void *data, size_t state, double *point) { *point = (double)state; }

static void action_name(void *data, size_t state, size_t action, char *text) {
    snprintf(text, TD_NAME_SIZE, "%s", action ? "right" : "left");
}

static td_status open_walk(const td_argument *arguments, td_env *env, td_error *error) {
    const walk w = {(size_t)arguments[STATES].number,
                    (size_t)arguments[JUMP].number,
                    {arguments[LEFT].number, arguments[RIGHT].number}};
    if (2 * w.states * td_least(w.jump, w.states) > TD_MAX_OUTCOMES)
        return td_misuse(error,
                         "the walk has more than %d outcomes; use fewer states or a shorter jump",
                         TD_MAX_OUTCOMES);
    *env = (td_env){.states = w.states + 2,
                    .actions = 2,
                    .start = (w.states + 1) / 2,
                    .initial_value = w.end_reward[0] / 2 + w.end_reward[1] / 2,
                    .outcomes = outcomes,
                    .state_name = td_count_from_one,
                    .action_name = action_name,
                    .space = {1, {{0, (double)w.states}}, .of_state = position}};
    return td_keep_data(env, &w, sizeof w, error);
}

const td_env_type td_randomwalk = {
    TD_INTERFACE, "randomwalk", "a walk along a line until it falls off either end (Example 6.2)",
    (const td_parameter[]){
        [STATES] = {"states", TD_WHOLE, "5",
                    "non-terminal states, named from 2: the book's A to E are 2 to 6", 1, 2000000},
        [LEFT] = {"left", TD_REAL, "0", "reward at the left end", -1e100, 1e100},
        [RIGHT] = {"right", TD_REAL, "1", "reward at the right end", -1e100, 1e100},
        [JUMP] = {"jump", TD_WHOLE, "1", "longest jump; all lengths are equally likely", 1, 1e6},
        {0}},
    open_walk};
