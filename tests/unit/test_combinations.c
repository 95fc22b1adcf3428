/* Random combinations of options on random problems, held to the book's agents.
 *
 * TDPREDICT_CASES sets the number of cases, and TDPREDICT_FIRST_CASE the one to begin with. */
#include "unit/support.h"
#include "unit/textbook_agent.h"

#include <stdlib.h>

enum { DEFAULT_CASES = 1200, STATES = 8, LONGEST_LIST = 28, MOST_RUNS = 35, COLUMNS_CHECKED = 2 };

/* Beyond this, learning is diverging, and rounding errors grow with it. */
static const double LARGEST_WEIGHT = 1e4;

typedef enum { TABLE, GROUPS, OWN_FEATURES, FEATURES_FILE, FOURIER, POLYNOMIAL, TILES } basis_kind;

typedef struct {
    size_t number;
    td_rng rng;
    const char *policy_path, *behavior_path, *features_path, *learner_path;

    size_t actions;
    bool ends_anywhere, is_simulated, controls;
    textbook_problem problem;
    td_env env;

    basis_kind basis;
    size_t order, tilings; /* the order is also the number of groups, features or tiles */
    double state_features[STATES][MOST_FEATURES];
    double target[STATES][MOST_ACTIONS], behavior[STATES][MOST_ACTIONS];
    double initial_weights[MOST_ENTRIES];

    /* The options, and what they point to. */
    td_options o;
    td_method methods[2];
    td_alpha alphas[LONGEST_LIST], falling_epsilon;
    double lambdas[2], n_steps[2], gammas[2], epsilons[2], etas[2], followons[2], plannings[2],
        groups[2], schedules[3][4];
    char basis_name[TD_NAME_SIZE], init[STATES * 32], measured[TD_NAME_SIZE];

    textbook_experiment shared; /* what all the settings have in common */
} combination;

/* ---- Draws */

static size_t between(combination *c, size_t least, size_t most) {
    return least + td_random_below(&c->rng, most - least + 1);
}

static bool one_in(combination *c, size_t count) { return between(c, 1, count) == 1; }

static double one_of(combination *c, td_numbers choices) {
    return choices.items[td_random_below(&c->rng, choices.count)];
}

/* One of the choices, or two that differ. */
static td_numbers list_of(combination *c, double *items, td_numbers choices) {
    items[0] = one_of(c, choices);
    items[1] = one_of(c, choices);
    return (td_numbers){items, items[0] != items[1] && one_in(c, 3) ? 2 : 1};
}

static td_numbers schedule_of(combination *c, double *points, td_numbers choices) {
    points[0] = (double)between(c, 0, 5);
    points[1] = one_of(c, choices);
    points[2] = (double)between(c, 6, 40);
    points[3] = one_of(c, choices);
    return (td_numbers){points, 4};
}

static td_alpha falling_step(combination *c) {
    if (one_in(c, 3)) return (td_alpha){.averages = true, .numerator = 1, .power = 1};
    return (td_alpha){.averages = true,
                      .prior = one_of(c, TD_NUMBERS(0, 2, 9)),
                      .numerator = one_of(c, TD_NUMBERS(0.5, 1, 1.5)),
                      .power = one_of(c, TD_NUMBERS(0.7, 1))};
}

static bool has_method(const combination *c, td_method method) {
    return c->methods[0] == method || c->methods[c->o.method_count - 1] == method;
}

/* ---- The problem */

static void list_outcomes(void *data, size_t state, size_t action, td_list *list) {
    const textbook_problem *p = data;
    for (size_t i = 0; action < p->actions[state] && i < p->outcome_count; i++)
        td_add_outcome(list, p->outcomes[state][action][i]);
}

static double start_weight(void *data, size_t state) {
    return state < ((const textbook_problem *)data)->start_count;
}

/* Each state's first outcome leads to the next state, and the last state's to the end. So all
 * states are reached, and episodes can always end. Every step costs, so no loop pays. With an
 * average reward, the end leads back to state 0. */
static td_outcome draw_outcome(combination *c, size_t state, size_t action, size_t i) {
    const textbook_problem *p = &c->problem;
    const size_t next = !action && !i                ? state + 1
                        : c->ends_anywhere && i == 1 ? p->states
                                                     : between(c, 0, p->states);
    return (td_outcome){next % p->states, -0.1 - td_random_unit(&c->rng),
                        1 / (double)p->outcome_count,
                        next < p->states || c->o.average ? TD_RUNNING : TD_TERMINATED};
}

static size_t draw_count(combination *c, size_t most) {
    /* The book's agent can follow a walk through listed outcomes only with powers of two. */
    size_t count = between(c, 1, most);
    while (!c->controls && !c->is_simulated && (count & (count - 1))) count--;
    return count;
}

static void draw_problem(combination *c, size_t most_states, size_t most_actions) {
    textbook_problem *p = &c->problem;
    const bool looks_ahead = c->controls && c->o.values != TD_ACTION_VALUES;
    c->is_simulated = !looks_ahead && one_in(c, 3);
    const bool is_ragged = (c->controls || c->is_simulated) && one_in(c, 3);
    p->states = between(c, 2, most_states);
    c->actions = draw_count(c, most_actions);
    p->outcome_count = looks_ahead ? 1 : draw_count(c, MOST_OUTCOMES);
    p->start_count = draw_count(c, p->states);
    c->ends_anywhere = p->outcome_count > 1 && one_in(c, 2);
    for (size_t state = 0; state < p->states; state++) {
        p->starts[state] = state;
        p->actions[state] = is_ragged && state ? between(c, 1, c->actions) : c->actions;
        for (size_t action = 0; action < p->actions[state]; action++)
            for (size_t i = 0; i < p->outcome_count; i++)
                p->outcomes[state][action][i] = draw_outcome(c, state, action, i);
    }
    c->env = c->is_simulated ? textbook_simulator(p)
                             : (td_env){.data = p,
                                        .states = p->states,
                                        .outcomes = list_outcomes,
                                        .start_weight = start_weight};
    c->env.actions = c->actions;
    c->env.thread_safe = true;
}

/* ---- Features */

static void list_features(void *problem, size_t state, td_list *list) {
    const combination *c = (void *)((char *)problem - offsetof(combination, problem));
    for (size_t i = 0; i < c->order; i++) td_add_feature(list, i, c->state_features[state][i]);
}

static void write_features(const combination *c) {
    FILE *file = fopen(c->features_path, "w");
    assert_non_null(file);
    fputs("state", file);
    for (size_t i = 0; i < c->order; i++) fprintf(file, ",x%zu", i);
    for (size_t state = 0; state < c->problem.states; state++) {
        fprintf(file, "\n%zu", state);
        for (size_t i = 0; i < c->order; i++) fprintf(file, ",%.17g", c->state_features[state][i]);
    }
    fputs("\n", file);
    assert_int_equal(fclose(file), 0);
}

/* Gives the number of features. Sections 9.3 and 9.5. */
static size_t describe_state(const combination *c, size_t groups, size_t state, double *x) {
    const size_t last = c->problem.states - 1, tiles = c->order + (c->tilings > 1);
    const double u = (double)state / (double)last;
    switch (c->basis) {
    case TABLE: x[state] = 1; return c->problem.states;
    case GROUPS: x[state * groups / c->problem.states] = 1; return groups;
    case FOURIER:
    case POLYNOMIAL:
        for (size_t i = 0; i <= c->order; i++)
            x[i] = c->basis == FOURIER ? cos(M_PI * (double)i * u) : pow(u, (double)i);
        return c->order + 1;
    case TILES:
        for (size_t tiling = 0; tiling < c->tilings; tiling++) {
            /* Whole numbers, so that a state on an edge is exactly there, in the lower tile. */
            const size_t place = state * c->order * c->tilings + tiling * last;
            x[tiling * tiles + (place ? (place - 1) / (c->tilings * last) : 0)] = 1;
        }
        return c->tilings * tiles;
    default: memcpy(x, c->state_features[state], c->order * sizeof *x); return c->order;
    }
}

/* With action values, each action has its own copy of the state's features. */
static void describe_entries(const combination *c, size_t groups, double (*rows)[MOST_FEATURES],
                             textbook_experiment *x) {
    const size_t copies = x->values == TD_ACTION_VALUES ? c->actions : 1;
    for (size_t state = 0; state < c->problem.states; state++) {
        double features[MOST_FEATURES] = {0};
        const size_t count = describe_state(c, groups, state, features);
        for (size_t action = 0; action < copies; action++)
            memcpy(rows[textbook_entry(x, state, action)] + action * count, features,
                   count * sizeof *features);
        x->features = copies * count;
    }
    x->x = (const double(*)[MOST_FEATURES])rows;
}

/* Cosines are 0 or cancel only up to rounding, which would then decide ties and counts of visits.
 * So they are never drawn with a greedy choice, or with a step that falls. */
static void draw_basis(combination *c, bool is_small) {
    c->basis = one_in(c, 2) ? TABLE : (basis_kind)between(c, GROUPS, TILES);
    if (c->basis == FOURIER && has_method(c, TD_DOUBLE_Q)) c->basis = POLYNOMIAL;
    c->order = is_small && c->basis == TILES ? 1 : between(c, 1, 3);
    c->tilings = between(c, 1, is_small ? 2 : 3);
    for (size_t state = 0; state < c->problem.states; state++)
        for (size_t i = 0; i < c->order; i++)
            c->state_features[state][i] = state && one_in(c, 3) ? 0 : td_random_unit(&c->rng) - 0.2;
    if (c->basis == GROUPS)
        c->o.group_counts = list_of(c, c->groups, TD_NUMBERS(1, 2, (double)c->problem.states - 1));
    if (c->basis == OWN_FEATURES) {
        c->env.feature_count = c->order;
        c->env.features = list_features;
        c->o.features = true;
    }
    if (c->basis == FEATURES_FILE) write_features(c);
    if (c->basis == TILES)
        snprintf(c->basis_name, sizeof c->basis_name, "tiles:%zux%zu", c->tilings, c->order);
    else
        snprintf(c->basis_name, sizeof c->basis_name, "%s:%zu",
                 c->basis == FOURIER ? "fourier" : "polynomial", c->order);
    if (c->basis >= FEATURES_FILE)
        c->o.basis = c->basis == FEATURES_FILE ? c->features_path : c->basis_name;
}

static void draw_initial_values(combination *c) {
    c->o.init = c->init;
    c->shared.initial_value = one_of(c, TD_NUMBERS(0, -0.5, 2));
    snprintf(c->init, sizeof c->init, "%g", c->shared.initial_value);
    if (c->o.values == TD_ACTION_VALUES || c->basis == GROUPS || !one_in(c, 3)) return;
    const size_t count = describe_state(c, 0, 0, (double[MOST_FEATURES]){0});
    for (size_t i = 0, length = 0; i < count; i++) {
        c->initial_weights[i] = (double)between(c, 0, 16) / 8 - 1;
        length += (size_t)sprintf(c->init + length, "%s", i ? "," : "");
        if (c->basis == TABLE) length += (size_t)sprintf(c->init + length, "%zu=", i);
        length += (size_t)sprintf(c->init + length, "%g", c->initial_weights[i]);
    }
    c->shared.initial_weights = c->initial_weights;
}

/* ---- Methods */

static bool has_dense_method(const combination *c) {
    return textbook_is_dense(c->methods[0]) || textbook_is_dense(c->methods[c->o.method_count - 1]);
}

static bool waits_for_ending(td_method method) {
    return method >= TD_MC && method <= TD_LAMBDA_RETURN;
}

static bool suits(const combination *c, td_method method) {
    const bool of_actions = method >= TD_SARSA && method <= TD_Q_LEARNING,
               of_pairs = method == TD_DOUBLE_Q || method == TD_DYNA_Q;
    if (c->o.average && (waits_for_ending(method) || method == TD_LSTD)) return false;
    if (of_pairs && c->o.values != TD_ACTION_VALUES) return false;
    if (of_actions && c->o.values == TD_STATE_VALUES) return false;
    if (c->controls) return method != TD_LSTD && method != TD_TREE_BACKUP && method != TD_ABTD;
    return !of_pairs && method != TD_Q_LEARNING;
}

static td_method draw_method(combination *c) {
    for (;;) {
        const td_method method = (td_method)between(c, 0, one_in(c, 2) ? TD_DYNA_Q : TD_Q_LEARNING);
        if (suits(c, method)) return one_in(c, 5) ? TD_TD : method;
    }
}

static void draw_parameters(combination *c) {
    td_options *o = &c->o;
    const bool looks_further = has_method(c, TD_TD) || has_method(c, TD_SARSA);
    const bool takes_lambda = looks_further || has_dense_method(c) || has_method(c, TD_LSTD);
    if (has_method(c, TD_LAMBDA_RETURN) || (takes_lambda && one_in(c, 2)))
        o->lambda = list_of(c, c->lambdas, TD_NUMBERS(0, 0.05, 0.4, 0.9, 1));
    else if (looks_further && !o->average && one_in(c, 2))
        o->n_step = list_of(c, c->n_steps, TD_NUMBERS(1, 2, 3, 7, 50));
    if (looks_further && o->lambda.count) o->trace = (td_trace)between(c, 0, TD_TRUE_ONLINE);
    if (has_method(c, TD_TDC) || has_method(c, TD_GTD2) || has_method(c, TD_PROXIMAL_GTD2) ||
        has_method(c, TD_HTD))
        o->eta = list_of(c, c->etas, TD_NUMBERS(0.25, 1, 2));
    if (has_method(c, TD_EMPHATIC) && (o->average || one_in(c, 2)))
        o->followon = list_of(c, c->followons, TD_NUMBERS(0, 0.4, o->average ? 0.8 : 1));
    if (has_method(c, TD_DYNA_Q)) o->planning = list_of(c, c->plannings, TD_NUMBERS(0, 1, 4));
    c->gammas[0] = 1;
    c->shared.beta = one_of(c, TD_NUMBERS(0.01, 0.1));
    if (o->average)
        o->beta = (td_numbers){&c->shared.beta, 1};
    else
        o->gamma = list_of(c, c->gammas, TD_NUMBERS(0, 0.3, 0.9, 0.95, 1));
}

static void draw_step_sizes(combination *c) {
    td_options *o = &c->o;
    const bool can_wait =
        !has_dense_method(c) && !has_method(c, TD_DOUBLE_Q) && o->trace != TD_TRUE_ONLINE;
    const bool can_batch =
        !c->controls && !o->average && can_wait && !has_method(c, TD_EXPECTED_SARSA);
    if (has_method(c, TD_LSTD) || (can_batch && one_in(c, 6))) {
        o->update = TD_BATCH;
        return;
    }
    if (can_wait && !o->average && !has_method(c, TD_DYNA_Q) && one_in(c, 4))
        o->update = TD_PER_EPISODE;
    if (one_in(c, 5)) {
        o->anneal_alpha = schedule_of(c, c->schedules[0], TD_NUMBERS(0, 0.02, 0.2));
        return;
    }
    o->alphas = c->alphas;
    o->alpha_count = one_in(c, 2) ? 1 : between(c, 2, one_in(c, 2) ? 4 : LONGEST_LIST);
    const bool some_fall =
        can_wait && o->update == TD_ONLINE && c->basis != FOURIER && one_in(c, 2);
    for (size_t i = 0; i < o->alpha_count; i++)
        c->alphas[i] = some_fall && !one_in(c, 3)
                           ? falling_step(c)
                           : (td_alpha){.size = (double)between(c, 1, 50) / 256};
}

/* ---- Policies */

/* The first action always has a chance, so that episodes can end. */
static void draw_chances(combination *c, double (*chances)[MOST_ACTIONS], size_t least,
                         const char *path) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs("state,action,probability\n", file);
    for (size_t state = 0; state < c->problem.states; state++) {
        double *row = chances[state], total = 0;
        for (size_t action = 0; action < c->problem.actions[state]; action++)
            total += row[action] = (double)between(c, action ? least : 2, 4);
        for (size_t action = 0; action < c->problem.actions[state]; action++)
            fprintf(file, "%zu,%zu,%.17g\n", state, action, row[action] /= total);
    }
    assert_int_equal(fclose(file), 0);
}

static void draw_fixed_policies(combination *c) {
    td_options *o = &c->o;
    const bool is_off_policy = o->trace != TD_TRUE_ONLINE && !o->average &&
                               !has_method(c, TD_LAMBDA_RETURN) && one_in(c, 2),
               has_target = is_off_policy || (c->is_simulated && one_in(c, 2));
    c->shared.policy = TD_UNIFORM;
    if (has_target) {
        draw_chances(c, c->target, !is_off_policy, o->policy_file = c->policy_path);
        c->shared.target = (const double(*)[MOST_ACTIONS])c->target;
    }
    if (is_off_policy && (has_method(c, TD_MC) || has_method(c, TD_FIRST_VISIT_MC)))
        o->sampling = (td_sampling)between(c, 0, o->update == TD_BATCH ? TD_WEIGHTED : TD_ORDINARY);
    if (is_off_policy) o->behavior = TD_BEHAVE_UNIFORMLY;
    if (!c->is_simulated) return;

    /* Each of the other behaviors is the target, with some share of random actions. */
    double epsilon = is_off_policy || !has_target;
    c->shared.fixed = (const double(*)[MOST_ACTIONS])c->behavior;
    if (is_off_policy && one_in(c, 3)) {
        o->behavior = TD_DEFAULT_BEHAVIOR;
        draw_chances(c, c->behavior, 1, o->behavior_file = c->behavior_path);
        return;
    }
    if (is_off_policy && one_in(c, 2)) {
        o->behavior = TD_BEHAVE_EGREEDILY;
        epsilon = c->epsilons[0] = one_of(c, TD_NUMBERS(0.2, 0.7));
        o->epsilon = (td_numbers){c->epsilons, 1};
    }
    for (size_t state = 0; state < c->problem.states; state++)
        for (size_t action = 0; action < c->problem.actions[state]; action++)
            c->behavior[state][action] = (1 - epsilon) * c->target[state][action] +
                                         epsilon / (double)c->problem.actions[state];
}

static void draw_control_policy(combination *c) {
    td_options *o = &c->o;
    const bool of_pairs = o->values == TD_ACTION_VALUES;
    /* At gamma 1, a gradient correction cancels on a step that stays put, but for its rounding. */
    const bool rounding_breaks_ties =
        c->basis == FOURIER || (has_dense_method(c) && (c->gammas[0] == 1 || c->gammas[1] == 1));
    o->policy = c->shared.policy = rounding_breaks_ties || one_in(c, 4) ? TD_SOFTMAX
                                   : one_in(c, 8)                       ? TD_LINEAR
                                                                        : TD_EGREEDY;
    o->exploring_starts = c->shared.exploring_starts = of_pairs && !c->is_simulated && one_in(c, 6);
    c->shared.temperature = one_of(c, TD_NUMBERS(0.3, 2));
    if (o->policy == TD_SOFTMAX && one_in(c, 3))
        o->anneal_temperature = schedule_of(c, c->schedules[1], TD_NUMBERS(0.3, 1, 3));
    else if (o->policy == TD_SOFTMAX)
        o->temperature = (td_numbers){&c->shared.temperature, 1};
    if (o->policy != TD_EGREEDY) return;
    if (one_in(c, 5)) {
        o->anneal_epsilon = schedule_of(c, c->schedules[2], TD_NUMBERS(0, 0.125, 1));
        return;
    }
    c->falling_epsilon = falling_step(c);
    o->falling_epsilons = &c->falling_epsilon;
    o->falling_epsilon_count = of_pairs && one_in(c, 4);
    if (!o->falling_epsilon_count || one_in(c, 2))
        o->epsilon = list_of(c, c->epsilons, TD_NUMBERS(0, 0.1, 0.1, 0.5, 1));
}

/* ---- Runs and reports */

static void draw_runs(combination *c) {
    td_options *o = &c->o;
    textbook_experiment *x = &c->shared;
    const bool is_batch = o->update == TD_BATCH;
    x->by_steps = o->average || (!is_batch && one_in(c, 3));
    x->budget = between(c, is_batch ? 20 : 1, x->by_steps ? MOST_TIME : 30);
    *(x->by_steps ? &o->steps : &o->episodes) = x->budget;
    const bool can_loop = c->controls && !c->ends_anywhere && !x->by_steps;
    if (can_loop || one_in(c, 3)) o->max_steps = x->max_steps = between(c, 1, 20);
    o->runs = is_batch ? 1 : between(c, 1, one_in(c, 3) ? MOST_RUNS : 3);
    o->seed = x->seed = between(c, 0, 1000000);
    o->threads = one_in(c, 4) ? between(c, 2, 3) : 1;
    o->se = o->runs > 1 && one_in(c, 3);
}

static void draw_report(combination *c) {
    td_options *o = &c->o;
    textbook_experiment *x = &c->shared;
    if (o->update == TD_BATCH && c->basis == GROUPS) o->group_counts.count = 1;
    if (o->update == TD_BATCH || one_in(c, 3)) {
        const bool has_weights = c->basis != TABLE && o->group_counts.count < 2;
        o->report = has_weights && (o->update == TD_BATCH || one_in(c, 2)) ? TD_REPORT_WEIGHTS
                                                                           : TD_REPORT_VALUES;
        return;
    }
    td_measure measures[8] = {TD_MEASURE_VALUE, x->by_steps ? TD_MEASURE_REWARD : TD_MEASURE_RETURN,
                              x->by_steps ? TD_MEASURE_EPISODES : TD_MEASURE_LENGTH};
    size_t count = 3;
    if (c->controls && o->values == TD_ACTION_VALUES) measures[count++] = TD_MEASURE_ACTION;
    if (o->average) measures[count++] = TD_MEASURE_AVERAGE_REWARD;
    if (o->values != TD_AFTERSTATE_VALUES && o->method_count == 1 && !o->n_step.count &&
        !waits_for_ending(c->methods[0]))
        measures[count++] = TD_MEASURE_TD_ERROR;
    if (!c->is_simulated && !o->average) {
        measures[count++] = TD_MEASURE_RMS;
        measures[count++] = TD_MEASURE_MSE;
        measures[count++] = c->controls ? TD_MEASURE_RMS : TD_MEASURE_RMSVE;
    }
    o->report = TD_REPORT_CURVE;
    o->measure = measures[between(c, 0, count - 1)];
    o->every = one_in(c, 2) ? 1 : between(c, 1, x->budget);
    x->measured_state = between(c, 0, c->problem.states - 1);
    x->measured_action = between(c, 0, c->problem.actions[x->measured_state] - 1);
    if (o->measure == TD_MEASURE_ACTION)
        snprintf(c->measured, sizeof c->measured, "%zu:%zu", x->measured_state, x->measured_action);
    else
        snprintf(c->measured, sizeof c->measured, "%zu", x->measured_state);
    if (o->measure >= TD_MEASURE_VALUE && o->measure <= TD_MEASURE_ACTION)
        o->measured_state = c->measured;
}

/* A saved learner is of one setting. */
static void keep_first_setting(td_options *o) {
    size_t *counts[] = {&o->method_count,      &o->alpha_count,   &o->lambda.count,
                        &o->n_step.count,      &o->gamma.count,   &o->eta.count,
                        &o->followon.count,    &o->epsilon.count, &o->planning.count,
                        &o->group_counts.count};
    for (size_t i = 0; i < COUNT_OF(counts); i++) *counts[i] = *counts[i] > 0;
    if (o->falling_epsilon_count) o->epsilon.count = 0;
}

static void draw_combination(combination *c) {
    td_options *o = &c->o;
    const bool resumes = one_in(c, 5);
    c->controls = one_in(c, 2);
    o->values = one_in(c, c->controls ? 4 : 2) ? TD_STATE_VALUES : TD_ACTION_VALUES;
    if (c->controls && one_in(c, 8)) o->values = TD_AFTERSTATE_VALUES;
    o->average = c->shared.is_average =
        (!c->controls || o->values == TD_ACTION_VALUES) && one_in(c, 10);
    o->methods = c->methods;
    c->methods[0] = draw_method(c);
    c->methods[1] = draw_method(c);
    o->method_count = !resumes && c->methods[0] != c->methods[1] && one_in(c, 3) ? 2 : 1;
    if (has_method(c, TD_LSTD)) o->method_count = 1; /* it takes no step size */
    const bool is_small = has_dense_method(c) && o->values == TD_ACTION_VALUES;
    draw_problem(c, is_small ? DENSE / 2 : STATES, is_small ? 2 : MOST_ACTIONS);
    draw_basis(c, has_dense_method(c));
    draw_initial_values(c);
    draw_parameters(c);
    draw_step_sizes(c);
    (c->controls ? draw_control_policy : draw_fixed_policies)(c);
    draw_runs(c);
    draw_report(c);
    if (resumes) keep_first_setting(o);
    if (resumes && o->update != TD_BATCH) c->shared.trained = between(c, 1, 20);
    c->shared.problem = &c->problem;
    c->shared.values = o->values;
    c->shared.anneal_alpha = o->anneal_alpha;
    c->shared.anneal_epsilon = o->anneal_epsilon;
    c->shared.anneal_temperature = o->anneal_temperature;
}

/* ---- From a column's heading to its experiment */

static const char *const METHOD_NAMES[] = {
    "td",         "mc",       "first-visit-mc", "lambda-return", "sarsa",  "expected-sarsa",
    "q-learning", "double-q", "lstd",           "tdc",           "gtd2",   "proximal-gtd2",
    "tdrc",       "htd",      "emphatic",       "tree-backup",   "vtrace", "abtd",
    "dyna-q"};

static const char *text_after(const char *heading, const char *key) {
    const char *found = strstr(heading, key);
    return found ? found + strlen(key) : NULL;
}

static double number_after(const char *heading, const char *key, double otherwise) {
    const char *text = text_after(heading, key);
    return text ? strtod(text, NULL) : otherwise;
}

/* A number, or A/(n+B)^P with any of its parts left out. */
static td_alpha step_after(const char *heading, const char *key) {
    const char *text = text_after(heading, key);
    char word[40];
    if (!text) return (td_alpha){0};
    snprintf(word, sizeof word, "%.*s", (int)strcspn(text, " "), text);
    if (!strchr(word, '/')) return (td_alpha){.size = strtod(word, NULL)};
    return (td_alpha){0, true, number_after(word, "+", 0), strtod(word, NULL),
                      number_after(word, "^", 1)};
}

static td_method method_of(const char *heading) {
    const size_t length = strcspn(heading, " ");
    for (size_t m = 0; m < COUNT_OF(METHOD_NAMES); m++)
        if (strlen(METHOD_NAMES[m]) == length && strncmp(heading, METHOD_NAMES[m], length) == 0)
            return (td_method)m;
    fail_msg("'%s' names no method", heading);
    return TD_TD;
}

static textbook_experiment experiment_of(const combination *c, const char *heading,
                                         double (*rows)[MOST_FEATURES]) {
    textbook_experiment x = c->shared;
    const td_method method = method_of(heading);
    x.falling_epsilon = step_after(heading, " epsilon=");
    x.setting = (td_setting){.method = method == TD_LSTD ? TD_TD : method,
                             .alpha = step_after(heading, " alpha="),
                             .lambda = number_after(heading, " lambda=", 0),
                             .trace = method == TD_TD || method == TD_SARSA ? c->o.trace : 0,
                             .n_step = (size_t)number_after(heading, " n=", 0),
                             .update = c->o.update,
                             .epsilon = x.falling_epsilon.size,
                             .eta = number_after(heading, " eta=", 0),
                             .has_followon = text_after(heading, " followon="),
                             .followon = number_after(heading, " followon=", 0),
                             .sampling = c->o.sampling};
    x.gamma = number_after(heading, " gamma=", c->gammas[0]);
    x.planning = (size_t)number_after(heading, " planning=", 0);
    describe_entries(c, (size_t)number_after(heading, " groups=", c->groups[0]), rows, &x);
    return x;
}

/* ---- Comparing */

typedef struct {
    const combination *c;
    const td_table *table;
    size_t column;
} series;

static size_t numbers_compared;

static void assert_agrees(series s, size_t row, double actual, double expected, double tolerance) {
    numbers_compared++;
    if (!(fabs(actual - expected) <= tolerance))
        fail_msg("case %zu, '%s', row %zu: %.17g, and the book has %.17g", s.c->number,
                 td_table_heading(s.table, s.column), row, actual, expected);
}

/* The cell is the mean of a number from each run, and the next cell may be its standard error. */
static void assert_mean(series s, size_t row, const double *of_run) {
    const double runs = (double)s.c->o.runs;
    double mean = 0, squares = 0;
    for (size_t run = 0; run < s.c->o.runs; run++) mean += of_run[run] / runs;
    for (size_t run = 0; run < s.c->o.runs; run++) squares += pow(of_run[run] - mean, 2);
    const double tolerance = 1e-7 * (1 + fabs(mean) + sqrt(squares));
    assert_agrees(s, row, td_table_number(s.table, row, s.column), mean, tolerance);
    if (s.c->o.se)
        assert_agrees(s, row, td_table_number(s.table, row, s.column + 1),
                      sqrt(squares / (runs - 1) / runs), tolerance);
}

static double sum_since(const double *by_time, size_t before, size_t time) {
    double sum = 0;
    for (size_t t = before + 1; t <= time; t++) sum += by_time[t];
    return sum;
}

static double point_of_curve(td_measure measure, const textbook_results *r, size_t before,
                             size_t time) {
    const double steps = sum_since(r->length, before, time);
    switch (measure) {
    case TD_MEASURE_RMS: return r->rms[time];
    case TD_MEASURE_RMSVE: return r->rmsve[time];
    case TD_MEASURE_VALUE: return r->value[time];
    case TD_MEASURE_MSE: return r->mse[time];
    case TD_MEASURE_ACTION: return r->chance[time];
    case TD_MEASURE_EPISODES: return r->episodes[time];
    case TD_MEASURE_AVERAGE_REWARD: return r->average[time];
    case TD_MEASURE_TD_ERROR: return sqrt(sum_since(r->squared_deltas, before, time) / steps);
    case TD_MEASURE_LENGTH: return steps / (double)(time - before);
    default: return sum_since(r->rewards, before, time) / (double)(time - before);
    }
}

static void assert_curve(series s, const textbook_experiment *x, const textbook_results *each) {
    size_t time = 0;
    for (size_t row = 0; row < td_table_rows(s.table); row++) {
        const size_t before = time;
        double of_run[MOST_RUNS] = {0};
        time = (size_t)td_table_number(s.table, row, 0) - x->trained;
        assert_true(time <= x->budget && time <= before + s.c->o.every);
        for (size_t run = 0; run < s.c->o.runs; run++)
            of_run[run] = point_of_curve(s.c->o.measure, each + run, before, time);
        assert_mean(s, row, of_run);
    }
    assert_int_equal(time, x->budget);
}

static size_t entry_in(const td_table *table, size_t row, const textbook_experiment *x) {
    const char *action = x->values == TD_ACTION_VALUES ? td_table_text(table, row, 1) : "0";
    return textbook_entry(x, strtoul(td_table_text(table, row, 0), NULL, 10),
                          strtoul(action, NULL, 10));
}

/* A weight is named FEATURE or FEATURE:ACTION. A file's features here are x0, x1 and so on. */
static size_t weight_in(series s, size_t row, const textbook_experiment *x) {
    const char *name = td_table_text(s.table, row, 0);
    const size_t feature = *name == 'x' ? strtoul(name + 1, NULL, 10) : strtoul(name, NULL, 10) - 1;
    return (size_t)number_after(name, ":", 0) * x->features / s.c->actions + feature;
}

/* What no run visited may be left out, or shown as unknown. */
static void assert_values(series s, const textbook_experiment *x, const textbook_results *each) {
    bool shown[MOST_ENTRIES] = {0};
    for (size_t row = 0; row < td_table_rows(s.table); row++) {
        const size_t entry = entry_in(s.table, row, x);
        double of_run[MOST_RUNS] = {0};
        shown[entry] = !isnan(td_table_number(s.table, row, s.column));
        for (size_t run = 0; run < s.c->o.runs; run++) of_run[run] = each[run].Q[entry];
        if (shown[entry]) assert_mean(s, row, of_run);
    }
    for (size_t run = 0; run < s.c->o.runs; run++)
        for (size_t entry = 0; entry < MOST_ENTRIES; entry++)
            if (each[run].visited[entry] && !shown[entry])
                fail_msg("case %zu: entry %zu has no value", s.c->number, entry);
}

static void assert_weights(series s, const textbook_experiment *x, const textbook_results *each) {
    assert_int_equal(td_table_rows(s.table), x->features);
    for (size_t row = 0; row < x->features; row++) {
        double of_run[MOST_RUNS] = {0};
        for (size_t run = 0; run < s.c->o.runs; run++)
            of_run[run] = each[run].w[weight_in(s, row, x)];
        assert_mean(s, row, of_run);
    }
}

/* At a batch fixed point, the updates from all the episodes sum to 0. Section 6.3. */
static bool check_fixed_point(series s, textbook_experiment x, textbook_results *book) {
    double w[MOST_ENTRIES] = {0}, size = 1;
    const bool is_table = s.c->basis == TABLE;
    for (size_t i = 0; i < x.features; i++) /* a state that was never left may have no row */
        w[i] = x.initial_weights ? x.initial_weights[i] : x.initial_value;
    for (size_t row = 0; row < td_table_rows(s.table); row++) {
        const double value = td_table_number(s.table, row, s.column);
        size_t i = is_table ? 0 : weight_in(s, row, &x);
        while (is_table && x.x[entry_in(s.table, row, &x)][i] == 0) i++;
        if (isnan(value)) return false; /* cut episodes may leave it with none */
        size += fabs(w[i] = value);
    }
    x.initial_weights = w;
    x.setting.alpha.size = 1;
    textbook_run(&x, 1, book);
    for (size_t i = 0; i < x.features; i++) assert_agrees(s, i, book->summed[i], 0, 1e-6 * size);
    return true;
}

/* Gives false where there is nothing to compare. */
static bool check_series(series s, textbook_results *each) {
    double rows[STATES * MOST_ACTIONS][MOST_FEATURES] = {{0}};
    const textbook_experiment x = experiment_of(s.c, td_table_heading(s.table, s.column), rows);
    if (x.setting.update == TD_BATCH) return check_fixed_point(s, x, each);
    textbook_run_each(&x, s.c->o.runs, each);
    for (size_t run = 0; run < s.c->o.runs; run++)
        if (each[run].largest > LARGEST_WEIGHT) return false;
    (s.c->o.report == TD_REPORT_CURVE    ? assert_curve
     : s.c->o.report == TD_REPORT_VALUES ? assert_values
                                         : assert_weights)(s, &x, each);
    return true;
}

static td_status run_library(const combination *c, td_table **table) {
    library_call *call = c->controls ? td_control : td_predict;
    td_options o = c->o, first = o;
    if (c->shared.trained) {
        *(o.steps ? &first.steps : &first.episodes) = c->shared.trained;
        first.runs = 1;
        first.se = false;
        first.every = first.every > 0;
        o.load = first.save = c->learner_path;
        remove(c->learner_path);
        const td_status status = call(&c->env, &first, table, &test_error);
        if (status != TD_OK) return status;
        td_table_free(*table);
        o.init = o.basis = NULL; /* the learner brings them */
    }
    return call(&c->env, &o, table, &test_error);
}

static size_t from_environment(const char *name, size_t otherwise) {
    const char *text = getenv(name);
    return text ? strtoul(text, NULL, 10) : otherwise;
}

TEST(every_combination_is_the_books) {
    const size_t first = from_environment("TDPREDICT_FIRST_CASE", 0),
                 cases = from_environment("TDPREDICT_CASES", DEFAULT_CASES);
    const char *paths[] = {scratch_path(), scratch_path(), scratch_path(), scratch_path()};
    combination *c = new_zeros(1, sizeof *c);
    textbook_results *each = new_zeros(MOST_RUNS, sizeof *each);
    size_t refused = 0, compared = 0, skipped = 0;
    for (size_t n = first; n < first + cases; n++) {
        *c = (combination){n,        td_random_stream(0, n),  paths[0], paths[1],
                           paths[2], .learner_path = paths[3]};
        draw_combination(c);
        td_table *table = NULL;
        if (run_library(c, &table) != TD_OK) {
            if (!strstr(test_error.message, "have no batch fixed point"))
                fail_msg("case %zu: %s", n, test_error.message);
            refused++;
            continue;
        }
        const size_t stride = c->o.se ? 2 : 1;
        size_t labels = 1;
        while (strcmp(td_table_heading(table, labels), "action") == 0 ||
               strncmp(td_table_heading(table, labels), "exact", 5) == 0)
            labels++;
        /* The last setting has the most neighbours before it that could disturb it. */
        const size_t settings = (td_table_columns(table) - labels) / stride;
        for (size_t i = 0; i < td_least(settings, COLUMNS_CHECKED); i++) {
            const series s = {c, table,
                              labels + stride * (i ? between(c, 0, settings - 2) : settings - 1)};
            ++*(check_series(s, each) ? &compared : &skipped);
        }
        td_table_free(table);
    }
    print_message(
        "%zu cases, %zu refused; %zu columns and %zu numbers compared, %zu columns skipped\n",
        cases, refused, compared, numbers_compared, skipped);
    assert_true(skipped <= 2 + compared / 20);
}

/* Their td_settings are equal, as a falling epsilon leaves the constant one at its default. */
TEST(a_falling_epsilon_is_the_same_alone_and_after_the_default_one) {
    const td_env *env = problem("cliff", NULL);
    td_options o = {.falling_epsilons = &(td_alpha){.averages = true},
                    .falling_epsilon_count = 1,
                    .episodes = 5,
                    .runs = 8};
    const td_table *alone = run(td_control, env, o);
    o.epsilon = TD_NUMBERS(0.1);
    const td_table *listed = run(td_control, env, o);
    for (size_t row = 0; row < o.episodes; row++)
        assert_near(td_table_number(listed, row, 2), td_table_number(alone, row, 1), 0);
}

RUN_TESTS(cmocka_unit_test(every_combination_is_the_books),
          cmocka_unit_test(a_falling_epsilon_is_the_same_alone_and_after_the_default_one))
