/* A step of control is a long chain in which each result waits for the last. Cut into stages, and
 * with each stage done for every run in turn, the waits overlap. */
#include "drive/lanes/control.h"

#include <float.h>

/* What stands for an action that a state lacks, and the least that a real one can be worth. */
static const double NO_ACTION = -DBL_MAX, ANY_ACTION = -DBL_MAX / 2;

/* What is known when a loop is compiled. */
typedef struct {
    size_t width;     /* even, and at least the most actions in a state */
    bool is_simplest; /* every state has `width` actions, and no run may diverge */
    bool egreedy, deterministic, all_busy;
} form;

INLINE void take_actions(td_control_lanes *e, size_t q, form f) {
    const void *taken[4];
    UNROLL
    for (size_t i = 0; i < 4; i++) {
        const size_t key = e->key[q][i];
        taken[i] =
            e->moves + (f.deterministic
                            ? key
                            : (size_t)(td_pick_outcome(e->model, key - 1, e->outcome_words[q][i]) -
                                       e->model->edges));
    }
    quad link;
    quad_gather(taken, &e->round->reward[q], &link);
    e->link[q] = (quad_bits)link;
    e->next_row[q] = ((quad_bits)link & UINT32_MAX) + e->lanes.offsets[q];
    e->lanes.rewards[q] += e->round->reward[q];
}

INLINE quad_bits next_count(const td_control_lanes *e, size_t q) {
    return e->link[q] >> 32 & UINT16_MAX;
}

INLINE void gather_two(const double *vector, const quad_bits *row, size_t a, quad *two) {
    const uint64_t *at = (const uint64_t *)row;
    quad_gather((const void *[]){vector + at[0] + a, vector + at[1] + a, vector + at[2] + a,
                                 vector + at[3] + a},
                &two[0], &two[1]);
}

/* Writes a quad of values for each of the next state's actions, and returns the largest. */
INLINE quad value_next_actions(td_control_lanes *e, size_t q, form f, quad *values) {
    const td_weights *ws = e->lanes.weights;
    const bool has_traces = !f.is_simplest && ws->z;
    quad best = {0};
    UNROLL
    for (size_t a = 0; a < f.width; a += 2) {
        quad traces[2] = {{0}};
        gather_two(ws->w, &e->next_row[q], a, values + a);
        if (has_traces) gather_two(ws->z, &e->next_row[q], a, traces);
        UNROLL
        for (size_t i = a; i < a + 2; i++) {
            if (has_traces)
                values[i] += traces[i - a] * ((const quad *)ws->owed)[q]; /* see values/linear.h */
            if (!f.is_simplest && e->may_diverge)
                e->largest[q] = quad_larger(quad_larger(values[i], -values[i]), e->largest[q]);
            if (!f.is_simplest && i)
                values[i] = quad_select((quad_flags)next_count(e, q) > (int64_t)i, values[i],
                                        NO_ACTION + (quad){0});
        }
        const quad larger = quad_larger(values[a], values[a + 1]);
        best = a ? quad_larger(best, larger) : larger;
    }
    return best;
}

/* One lane of those values, as the functions of policy/choose.h take them. */
INLINE const double *values_in_lane(const quad *values, size_t i, size_t count, double *row) {
    for (size_t a = 0; a < count; a++) row[a] = values[a][i];
    return row;
}

/* td_choose, with epsilon-greedy in vectors. */
INLINE void choose(td_control_lanes *e, size_t q, form f) {
    quad values[TD_MOST_LANE_ACTIONS];
    quad_flags so_far[TD_MOST_LANE_ACTIONS], open = {0}, action = {0};
    const quad best = value_next_actions(e, q, f, values);
    for (size_t i = 0; !f.egreedy && i < 4; i++) {
        double row[TD_MOST_LANE_ACTIONS], work[TD_MOST_LANE_ACTIONS];
        const size_t count = next_count(e, q)[i];
        action[i] =
            (int64_t)td_choose(&e->choosers[4 * q + i], values_in_lane(values, i, count, row),
                               count, e->words[q][i], work);
    }
    if (f.egreedy) {
        const quad bar =
            quad_select((quad_flags)(e->words[q] >> 32) < (quad_flags)e->explore_below[q],
                        ANY_ACTION + (quad){0}, best);
        UNROLL
        for (size_t a = 0; a < f.width; a++) so_far[a] = open -= values[a] >= bar;
        const quad_flags rank = (quad_flags)quad_scale_draw(e->words[q], (quad_bits)open);
        UNROLL
        for (size_t a = 0; a + 1 < f.width; a++) action += so_far[a] > rank;
        action += (int64_t)f.width - 1;
        if (!f.is_simplest) action &= (quad_flags)next_count(e, q) > action; /* if they diverge */
    }
    e->next_key[q] = (e->link[q] & UINT32_MAX) + (quad_bits)action;
}

/* td_probabilities, likewise. */
INLINE void find_probabilities(td_control_lanes *e, size_t q, form f, quad best) {
    const quad *values = e->actions.values[q], one = 1 + (quad){0};
    quad *shares = e->actions.shares[q], count = {0}, ties = {0};
    for (size_t i = 0; !f.egreedy && i < 4; i++) {
        double row[TD_MOST_LANE_ACTIONS], work[TD_MOST_LANE_ACTIONS];
        const size_t actions = next_count(e, q)[i];
        td_probabilities(&e->choosers[4 * q + i], values_in_lane(values, i, actions, row), actions,
                         work);
        for (size_t a = 0; a < f.width; a++) shares[a][i] = a < actions ? work[a] : 0;
    }
    if (!f.egreedy) return;
    UNROLL
    for (size_t a = 0; a < f.width; a++) {
        count += (quad)((quad_flags)one & (values[a] > NO_ACTION));
        ties += (quad)((quad_flags)one & (values[a] >= best));
    }
    const quad exploring = e->epsilon[q] / count, greedy = (1 - e->epsilon[q]) / ties;
    UNROLL
    for (size_t a = 0; a < f.width; a++)
        shares[a] = (quad)((quad_flags)exploring & (values[a] > NO_ACTION)) +
                    (quad)((quad_flags)greedy & (values[a] >= best));
}

INLINE void put_keys(td_control_lanes *e, size_t q, quad_bits x, quad_bits next) {
    const quad_bits offsets = e->lanes.offsets[q];
    e->round[0].keys[q] = x + offsets;
    e->round[1].keys[q] = (next + offsets) << 32;
}

INLINE quad_bits unless_ended(const td_control_lanes *e, size_t q, quad_bits word) {
    return (quad_bits)quad_select((quad_flags)e->link[q] < 0, (quad){0}, (quad)word);
}

INLINE void list_next_actions(td_control_lanes *e, size_t q, form f) {
    const quad best = value_next_actions(e, q, f, e->actions.values[q]);
    if (e->lanes.method->needs_probabilities) find_probabilities(e, q, f, best);
    e->actions.count[q] = next_count(e, q);
    e->discounts[0][q] =
        (quad)unless_ended(e, q, (quad_bits)(e->lanes.parameters.gamma + (quad){0}));
    put_keys(e, q, e->key[q], e->link[q] & UINT32_MAX);
}

#define EACH_QUAD(q)                                                                               \
    UNROLL                                                                                         \
    for (size_t q = 0; (q) < TD_QUADS; (q)++)                                                      \
        if (f.all_busy || (q) < e->rounds.quads)

/* Turns the round's steps into the n-step returns that they complete. A lane whose episode is
 * younger than that gets an empty step. */
INLINE void complete_returns(td_control_lanes *e, form f) {
    const size_t n = e->n, phase = e->phase, oldest = phase + 1 < n ? phase + 1 : 0;
    const double gamma = e->lanes.parameters.gamma, *powers = e->tails.powers.items;
    td_past_round *past = e->past;
    EACH_QUAD (q) {
        past[phase].x[q] = e->key[q];
        past[phase].reward[q] = e->round->reward[q];
        e->prefix[q] = oldest ? e->prefix[q] + powers[phase] * e->round->reward[q] : (quad){0};
    }
    quad suffix[TD_QUADS] = {{0}};
    for (size_t i = n; !oldest && i-- > 0;) {
        EACH_QUAD (q) past[i].suffix[q] = suffix[q] = past[i].reward[q] + gamma * suffix[q];
    }
    EACH_QUAD (q) {
        const quad_bits is_due =
            (quad_bits)((quad_flags)(e->now + 2 - e->episode_began[q]) > (int64_t)n);
        const quad g = past[oldest].suffix[q] + powers[n - oldest] * e->prefix[q];
        e->round->reward[q] = (quad)((quad_bits)g & is_due);
        put_keys(e, q, past[oldest].x[q] & is_due, unless_ended(e, q, e->next_key[q]) & is_due);
    }
    e->phase = oldest;
}

/* SARSA chooses its next action before it learns. A method that looks at all the next actions
 * learns first, and its choice is then part of the next step. */
INLINE void take_round(td_control_lanes *e, form f) {
    td_lanes *all = &e->lanes;
    const bool lists_actions = all->method->target == TD_NEXT_ACTIONS,
               anneals = !f.all_busy && e->anneals && all->plan->by_steps;
    if (anneals) td_follow_step_schedules(e, 0);
    if (!f.deterministic) td_draw_words(e->rng, e->outcome_words);
    if (!f.all_busy && all->method->needs_coin) {
        td_draw_words(e->rng, e->words);
        EACH_QUAD (q) e->actions.coin[q] = (quad_flags)e->words[q] < 0; /* as td_toss */
    }
    td_draw_words(e->rng, e->words);
    EACH_QUAD (q) take_actions(e, q, f);
    KEEP_ORDER;
    if (lists_actions) {
        EACH_QUAD (q) list_next_actions(e, q, f);
        all->kernel(all->weights, &e->rounds, &all->parameters);
        if (anneals) td_follow_step_schedules(e, 1);
    }
    EACH_QUAD (q) choose(e, q, f);
    if (e->past) {
        complete_returns(e, f);
    } else if (!lists_actions) {
        EACH_QUAD (q) put_keys(e, q, e->key[q], unless_ended(e, q, e->next_key[q]));
    }
    if (!lists_actions) all->kernel(all->weights, &e->rounds, &all->parameters);

    unsigned ended = 0;
    EACH_QUAD (q) {
        e->last_key[q] = e->key[q];
        e->key[q] = e->next_key[q];
        ended |= quad_signs(e->link[q]) << 4 * q;
    }
    e->now++;
    for (ended &= all->busy; ended; ended &= ended - 1)
        td_terminate_episode(e, (size_t)__builtin_ctz(ended));
}

INLINE void take_rounds(td_control_lanes *e, form f) {
    while (e->now < e->next_stop) take_round(e, f);
}

/* The usual kinds of problem get loops of their own, with the other kinds' branches left out. */
void VARIANT(td_take_rounds)(td_control_lanes *e) {
    const bool egreedy = e->choosers->policy == TD_EGREEDY, deterministic = e->model->deterministic;
    const bool is_usual = egreedy && e->actions.width == TD_USUAL_WIDTH &&
                          !e->lanes.method->needs_coin && !(e->anneals && e->lanes.plan->by_steps);
    if (is_usual) e->rounds.quads = TD_QUADS; /* idle lanes cost less than skipping them would */
    if (is_usual && deterministic && e->has_full_rows && !e->may_diverge)
        take_rounds(e, (form){TD_USUAL_WIDTH, true, true, true, true});
    else if (is_usual)
        take_rounds(e, (form){TD_USUAL_WIDTH, false, true, deterministic, true});
    else
        take_rounds(e, (form){e->actions.width, false, egreedy, deterministic, false});
}
