#include "drive/learners.h"

#include "methods/setting.h"
#include "values/least_squares.h"

/* Step sizes share lanes only while their weights number fewer than this, to spare memory. */
enum { MOST_WEIGHTS_IN_LANES = 1 << 25 };

#define EACH_METHOD(m, l)                                                                          \
    for (td_method_state * (m) = (l)->methods.items;                                               \
         (m) < (l)->methods.items + (l)->methods.count; (m)++)
#define EACH_GROUP(g, l)                                                                           \
    for (td_learner_group * (g) = (l)->groups.items; (g) < (l)->groups.items + (l)->groups.count;  \
         (g)++)

static size_t count_weights(const td_learning *learning) {
    return learning->features ? td_weight_count(learning->features) : learning->keys;
}

static bool has_ratios(const td_learning *learning, const td_setting *s) {
    return learning->has_ratios || td_method_of(s)->off_policy == TD_NEEDS_RATIOS;
}

/* A vector that decays by 1 - alpha is rescaled about once in 200 / alpha steps, in all lanes and
 * at all their weights. Where that costs more than the steps do, a setting keeps to a single lane.
 */
static bool fades_fast(const td_learning *learning, const td_setting *s) {
    return td_method_of(s)->own[0].kind == TD_FADING_CORRECTION &&
           s->alpha.size * (double)count_weights(learning) > 200;
}

size_t td_settings_in_lanes(const td_learning *learning, size_t first) {
    const td_setting *settings = learning->settings + first;
    const size_t widest = learning->features || has_ratios(learning, settings)
                              ? TD_MOST_STEP_SIZES
                              : TD_PLAIN_STEP_SIZES,
                 most = count_weights(learning) * widest > MOST_WEIGHTS_IN_LANES
                            ? 1
                            : td_least(widest, learning->count - first);
    size_t lanes = 0;
    while (lanes < most && !fades_fast(learning, &settings[lanes]) &&
           settings[lanes].update == TD_ONLINE && !settings[lanes].alpha.averages &&
           td_differs_only_in_alpha(settings, &settings[lanes]))
        lanes++;
    return td_most(lanes, 1);
}

td_weights_shape td_shape_for(const td_setting *s, const td_learning *learning, td_lane_use lanes,
                              size_t lanes_used) {
    const td_method_type *method = td_method_of(s);
    const bool has_sums = td_needs_sums(s, learning->features, learning->has_ratios);
    return (td_weights_shape){.lanes = lanes,
                              .count = count_weights(learning),
                              .features = learning->features,
                              .gauge = learning->gauge,
                              .has_traces = s->update == TD_BATCH ? has_sums : method->has_traces,
                              .has_ratios = has_ratios(learning, s),
                              .waits = s->update == TD_PER_EPISODE,
                              .is_solved = s->update == TD_BATCH,
                              .has_sums = has_sums,
                              .alpha = td_whole_alpha(s->alpha),
                              .own = {method->own[0], method->own[1]},
                              .lanes_used = lanes_used};
}

static bool has_returns(const td_learner_group *g) { return g->returns.target > TD_NEXT_ACTIONS; }

static void learn_in_group(void *group, const td_steps *steps) {
    const td_learner_group *g = group;
    for (td_method_state *m = g->first; m < g->end; m++) {
        if (!m->batch) m->learn(m->weights, 0, steps, &m->parameters);
        m->has_new_sums = m->weights->sums && !m->weights->error_sums;

        for (const td_step *s = steps->steps; m->batch && s < steps->steps + steps->count; s++)
            if (m->batch_has_traces)
                td_batch_trace(m->batch, s->x, s->reward, s->next);
            else if (s->x != TD_END)
                td_batch_add(m->batch, s->x, s->reward, steps->gamma, s->next);
    }
}

static td_status add_method(td_arena *arena, td_learners *l, const td_setting *s, size_t lanes,
                            td_error *error) {
    const td_method_type *method = td_method_of(s);
    const td_steps_kernels *kernels =
        lanes > 1 ? FASTEST(&td_step_size_kernels) : &td_one_lane_kernels;
    td_method_state *m = &l->methods.items[l->methods.count++];
    *m = (td_method_state){.parameters = td_parameters_of(s, l->learning.gamma, l->learning.xi),
                           .kernels = kernels,
                           .learn = kernels->learn[method->number],
                           .is_lstd = method->batch == TD_ALWAYS_BATCH,
                           .settings = lanes};
    TRY(td_create_weights(
        arena,
        td_shape_for(s, &l->learning, lanes > 1 ? TD_STEP_SIZES_IN_LANES : TD_ONE_LANE, lanes),
        &m->weights, error));
    for (size_t lane = 0; lane < lanes; lane++) m->weights->alpha[lane] = td_first_alpha(&s[lane]);
    if (m->weights->z || m->weights->pending) m->end_episode = kernels->end_episode;

    td_target target = method->target;
    /* The lambda-return has the same fixed point as TD(lambda). */
    if (s->update == TD_BATCH && target == TD_LAMBDA_WEIGHTED) target = TD_NEXT_VALUE;
    if (m->weights->sums) {
        m->learn = kernels->learn[lstd_number];
    } else if (s->update == TD_BATCH) {
        m->batch_has_traces = s->lambda > 0 || method->target == TD_LAMBDA_WEIGHTED;
        TRY(td_create_batch(arena, l->learning.gamma, s->lambda, s->trace == TD_REPLACING,
                            &m->batch, error));
        TRY(td_batch_reserve(m->batch, l->learning.keys, error));
    }
    l->has_batch |= s->update == TD_BATCH;
    l->needs_single_episodes |= m->end_episode || m->batch_has_traces ||
                                target == TD_N_STEP_RETURN || target == TD_LAMBDA_WEIGHTED;

    if (target == TD_N_STEP_RETURN && !l->last_returns) ALLOCATE(arena, l->last_returns, 1);
    td_learner_group *g = &l->groups.items[l->groups.count - (l->groups.count > 0)];
    if (l->groups.count && g->returns.target == target && g->returns.n == s->n_step &&
        g->returns.lambda == s->lambda) {
        g->end++;
        return TD_OK;
    }
    g = &l->groups.items[l->groups.count++];
    *g = (td_learner_group){m,
                            m + 1,
                            {arena, target, s->n_step, l->learning.gamma, s->lambda,
                             .sink = {learn_in_group, g}, .shared = l->last_returns,
                             .has_ratios = l->learning.has_ratios}};
    return td_open_returns(&g->returns, l->learning.keys, error);
}

td_status td_create_learners(td_arena *arena, td_learning learning, td_learners *l,
                             td_error *error) {
    *l = (td_learners){.learning = learning, .endless = SIZE_MAX};
    RESERVE(arena, l->methods, learning.count);
    RESERVE(arena, l->groups, learning.count);
    for (size_t first = 0, lanes = 0; first < learning.count; first += lanes) {
        lanes = td_settings_in_lanes(&learning, first);
        TRY(add_method(arena, l, learning.settings + first, lanes, error));
    }
    if (learning.count > 1) return TD_OK;
    td_learner_group *only = l->groups.items;
    if (!has_returns(only) && learning.settings->update != TD_BATCH)
        l->at_once = td_step_kernel_for(td_method_of(learning.settings), only->first->weights);
    if (only->returns.target >= TD_RETURN && !learning.has_ratios) l->waiting = &only->returns;
    return TD_OK;
}

void td_reset_learners(td_learners *l, const td_start *start) {
    EACH_METHOD (m, l) {
        td_reset_run(m->weights, 0, start);
        if (m->batch) td_batch_forget(m->batch);
        m->has_new_sums = m->is_unsolved = false;
    }
    EACH_GROUP (g, l) td_reset_returns(&g->returns);
    l->is_between_episodes = true;
}

td_status td_add_key(td_learners *l, double value, td_error *error) {
    const td_method_state *m = l->methods.items;
    l->learning.keys++;
    if (m->batch) TRY(td_batch_reserve(m->batch, l->learning.keys, error));
    TRY(td_reserve_keys(&l->groups.items->returns, l->learning.keys, error));
    return td_add_weight(m->weights, value, error);
}

td_status td_reserve_feature_keys(td_learners *l, size_t keys, td_error *error) {
    EACH_GROUP (g, l) TRY(td_reserve_keys(&g->returns, keys, error));
    return TD_OK;
}

void td_set_alpha(td_learners *l, double alpha) {
    EACH_METHOD (m, l)
        for (size_t lane = 0; lane < m->settings; lane++) m->weights->alpha[lane] = alpha;
}

void td_weigh_steps(td_learners *l, double weight) {
    EACH_METHOD (m, l) {
        m->weights->repeats = weight;
        if (m->batch) td_batch_weigh(m->batch, weight);
    }
}

void td_sum_errors(td_learners *l, double *sums) {
    const td_method_state *m = l->methods.items;
    m->weights->error_sums = sums;
    if (m->batch) td_batch_sum_errors(m->batch, m->weights->w, sums);
}

static td_status learn_in_all_groups(td_learners *l, td_steps steps, bool cut, td_error *error) {
    if (l->last_returns) l->last_returns->known = 0;
    EACH_GROUP (g, l) {
        if (has_returns(g))
            TRY(td_take_steps(&g->returns, steps.steps, steps.ratios, steps.count, cut, error));
        else
            learn_in_group(g, &steps);
    }
    l->is_between_episodes = cut || steps.steps[steps.count - 1].next == TD_END;
    if (!l->is_between_episodes || !l->needs_single_episodes) return TD_OK;
    EACH_METHOD (m, l) {
        if (m->end_episode) m->end_episode(m->weights, 0);
        if (m->batch_has_traces) td_batch_end_episode(m->batch);
    }
    return TD_OK;
}

td_status td_learn_steps(td_learners *l, const td_step *steps, const td_ratio *ratios, size_t count,
                         bool cut, const td_successors *successors, td_error *error) {
    if (!count && (!cut || l->is_between_episodes)) return TD_OK;
    td_steps rest = {steps, count, l->learning.gamma, successors, ratios};
    for (size_t t = 0; l->needs_single_episodes && t + 1 < count; t++) {
        if (steps[t].next != TD_END) continue;
        rest.count = (size_t)(steps + t + 1 - rest.steps);
        TRY(learn_in_all_groups(l, rest, false, error));
        rest.steps = steps + t + 1;
        rest.count = count - t - 1;
        if (ratios) rest.ratios = ratios + t + 1;
    }
    return learn_in_all_groups(l, rest, cut, error);
}

static td_status solve(td_learners *l, bool is_patient, td_error *error) {
    EACH_METHOD (m, l) {
        bool is_solved = !m->is_unsolved;
        if (m->has_new_sums) TRY(td_solve_sums(m->weights, &is_solved, error));
        m->has_new_sums = false;
        if (m->batch) {
            const td_status status =
                td_batch_solve(m->batch, m->weights->w, l->learning.keys, &l->endless, error);
            is_solved = l->endless == SIZE_MAX;
            if (is_solved) TRY(status);
        }
        m->is_unsolved = !is_solved;
        if (is_solved || (is_patient && m->is_lstd)) continue;
        return td_fail(error, m->batch
                                  ? "the episodes so far hold a loop that pays for ever, so at "
                                    "gamma 1 there is no batch fixed point; use a --gamma below 1"
                                  : "these features and episodes have no batch fixed point; use a "
                                    "smaller --gamma, or learn online by td");
    }
    return TD_OK;
}

td_status td_solve_batches(td_learners *l, td_error *error) { return solve(l, false, error); }
td_status td_solve_what_can_be(td_learners *l, td_error *error) { return solve(l, true, error); }

void td_read_all(const td_learners *l, bool weights, double *out, size_t stride) {
    const size_t count = weights ? count_weights(&l->learning) : l->learning.keys;
    EACH_METHOD (m, l)
        for (size_t lane = 0; lane < m->settings; lane++, out += stride)
            for (size_t i = 0; i < count; i++)
                out[i] =
                    m->is_unsolved ? NAN : (weights ? td_weight : td_value)(m->weights, lane, i);
}

void td_measure_errors(td_learners *l, double *out, size_t stride) {
    EACH_METHOD (m, l) {
        m->kernels->measure(m->weights, m->settings, out, stride);
        if (m->is_unsolved) *out = NAN;
        out += m->settings * stride;
    }
}

td_status td_take_weights(td_arena *arena, td_learners *l, td_saved *saved, td_error *error) {
    TRY(td_solve_batches(l, error));
    const td_weights *ws = l->methods.items->weights;
    const size_t count = ws->shape.count;
    for (size_t i = 0; i < count; i++) PUSH(arena, saved->weights, td_weight(ws, 0, i));
    if (ws->visits) saved->visits = (td_doubles){ws->visits, count, count};
    if (ws->sums) saved->sums = (td_doubles){ws->sums, .count = td_sum_count(count)};
    for (size_t k = 0; k < TD_MOST_OWN_VECTORS; k++) {
        if (!ws->own[k] || ws->shape.own[k].kind == TD_SECOND_TRACE) continue;
        td_named_vector *vector = &saved->vectors[saved->vector_count++];
        *vector = (td_named_vector){.name = ws->shape.own[k].name};
        for (size_t i = 0; i < count; i++) PUSH(arena, vector->numbers, td_own_weight(ws, k, i));
    }
    return TD_OK;
}

td_status td_check_resumes(const td_saved *saved, const td_setting *s, double gamma,
                           const char *path, td_error *error) {
    /* With no counts to go on from, the first step would be 1/1 and replace each value. */
    REFUSE_IF(!saved->visits.count && s->alpha.averages && s->alpha.prior == 0,
              "%s was saved without visit counts, so --alpha 1/n would wipe its training; use "
              "--alpha '1/(n+K)' to count its values as K visits, or a constant step",
              path);
    REFUSE_IF(saved->sums.count && s->update == TD_BATCH && gamma != saved->gamma,
              "%s holds sums for gamma %g, which cannot go on under another; leave out --gamma",
              path, saved->gamma);
    REFUSE_IF(!saved->sums.count && s->update == TD_BATCH,
              "%s was not trained by least squares, which would wipe its training; go on online, "
              "with --method td",
              path);
    return TD_OK;
}

td_start td_start_from_saved(const td_saved *saved, const td_method_type *method) {
    td_start start = {saved->weights.items, saved->visits.items, .sums = saved->sums.items};
    for (size_t i = 0; i < TD_MOST_OWN_VECTORS && method->own[i].kind; i++)
        for (size_t k = 0; k < saved->vector_count; k++)
            if (strcmp(saved->vectors[k].name, method->own[i].name) == 0)
                start.own[i] = saved->vectors[k].numbers.items;
    return start;
}
