#include "unit/textbook_agent.h"

#include <math.h>
#include <stdlib.h>

void textbook_read_problem(const td_env *env, textbook_problem *p) {
    if (env->states > MOST_STATES || env->actions > MOST_ACTIONS) abort();
    *p = (textbook_problem){.states = env->states};
    for (size_t s = 0; s < env->states; s++) {
        for (size_t a = 0; a < env->actions; a++) {
            td_list list = {.items = p->outcomes[s][a], .room = MOST_OUTCOMES};
            env->outcomes(env->data, s, a, &list);
            if (!list.count) break;
            p->outcome_count = list.count;
            p->actions[s]++;
        }
        if (env->start_weight ? env->start_weight(env->data, s) > 0 : s == env->start)
            p->starts[p->start_count++] = s;
    }
}

static bool terminates(const textbook_problem *p, td_outcome outcome) {
    return outcome.ending == TD_TERMINATED || !p->actions[outcome.next];
}

/* ---- How random words become episodes. The book leaves this open; here it is as the library has
 * it. */

/* The low half of a word picks one of `count` equals. */
static size_t one_of(uint64_t word, size_t count) { return (word & UINT32_MAX) * count >> 32; }

static size_t draw_start(void *problem, td_rng *rng) {
    const textbook_problem *p = problem;
    return p->starts[p->start_count > 1 ? one_of(td_random_bits(rng), p->start_count) : 0];
}

static td_outcome draw_outcome(void *problem, size_t state, size_t action, td_rng *rng) {
    const textbook_problem *p = problem;
    return p->outcomes[state][action]
                      [p->outcome_count > 1 ? one_of(td_random_bits(rng), p->outcome_count) : 0];
}

static size_t count_actions(void *problem, size_t state) {
    return ((const textbook_problem *)problem)->actions[state];
}

td_env textbook_simulator(textbook_problem *problem) {
    return (td_env){.data = problem,
                    .states = problem->states,
                    .actions = MOST_ACTIONS,
                    .action_count = count_actions,
                    .reset = draw_start,
                    .step = draw_outcome};
}

static size_t draw_in_proportion(td_rng *rng, const double *chances, size_t count) {
    double left = td_random_unit(rng);
    size_t i = 0;
    while (i + 1 < count && left >= chances[i]) left -= chances[i++];
    return i;
}

static double largest(const double *values, size_t count) {
    double best = -INFINITY;
    for (size_t i = 0; i < count; i++) best = fmax(best, values[i]);
    return best;
}

/* The high half of one word says whether to explore, and its low half picks among the candidates.
 */
static size_t draw_epsilon_greedy(td_rng *rng, double epsilon, const double *q, size_t count) {
    const uint64_t word = td_random_bits(rng);
    const bool explores = (double)(word >> 32) < floor(epsilon * 0x1p32);
    size_t candidates[MOST_ACTIONS] = {0}, found = 0;
    for (size_t a = 0; a < count; a++)
        if (explores || q[a] == largest(q, count)) candidates[found++] = a;
    return candidates[one_of(word, found)];
}

/* Under the uniform policy, where all counts are powers of two, a field of a word is one whole
 * step: its start if it has one, its action and its outcome. A field is 1, 2, 4 or 8 bits wide. */
typedef struct {
    uint64_t word;
    unsigned bits_left;
    size_t start, action, outcome;
} uniform_dice;

static void throw_dice(uniform_dice *dice, td_rng *rng, const textbook_problem *p) {
    const size_t actions = p->actions[p->starts[0]];
    unsigned width = 1;
    while (p->start_count * actions * p->outcome_count > (size_t)1 << width) width *= 2;
    if (!dice->bits_left) *dice = (uniform_dice){.word = td_random_bits(rng), .bits_left = 64};
    dice->outcome = dice->word % p->outcome_count;
    dice->action = dice->word / p->outcome_count % actions;
    dice->start = p->starts[dice->word / p->outcome_count / actions % p->start_count];
    dice->word >>= width;
    dice->bits_left -= width;
}

/* ---- The agent */

/* What Dyna-Q has seen of a pair: each next state, how often it came, and its mean reward. */
typedef struct {
    size_t count, total, next[MOST_OUTCOMES], times[MOST_OUTCOMES];
    double reward[MOST_OUTCOMES];
} pair_model;

/* States and actions are listed in the order in which they were first tried. */
typedef struct {
    size_t state_count, states[MOST_STATES];
    size_t action_count[MOST_STATES], actions[MOST_STATES][MOST_ACTIONS];
    pair_model pairs[MOST_STATES][MOST_ACTIONS];
} dyna_model;

typedef struct {
    const textbook_experiment *x;
    textbook_problem *p;
    textbook_table table;
    td_rng rng;
    uniform_dice dice;
    double epsilon, temperature;
    double delta, average; /* the last one-step TD error, and the estimate of the average reward */

    size_t S, A, length;
    bool has_action;
    bool *visited;
    double doubled[2][MOST_ENTRIES]; /* Q1 and Q2 of Double Q-learning */
    double state_visits[MOST_STATES];
    dyna_model model;
} agent;

size_t textbook_entry(const textbook_experiment *x, size_t state, size_t action) {
    return x->values == TD_ACTION_VALUES ? state * MOST_ACTIONS + action : state;
}

static bool throws_dice(const textbook_experiment *x) {
    return x->policy == TD_UNIFORM && !x->fixed;
}

/* What each action is judged by. Without action values, each has only one outcome. */
static void judge_actions(const agent *a, size_t S, double *q) {
    for (size_t A = 0; A < a->p->actions[S]; A++) {
        const td_outcome o = a->p->outcomes[S][A][0];
        const double next = textbook_Q(&a->table, terminates(a->p, o) ? TERMINAL : o.next);
        switch (a->x->values) {
        case TD_STATE_VALUES: q[A] = o.reward + a->x->gamma * next; break;
        case TD_AFTERSTATE_VALUES: q[A] = o.reward + next; break;
        default: q[A] = textbook_Q(&a->table, textbook_entry(a->x, S, A));
        }
    }
}

static double fixed_chance(const textbook_experiment *x, size_t S, size_t A) {
    return x->fixed ? x->fixed[S][A] : 1 / (double)x->problem->actions[S];
}

static double target_chance(const textbook_experiment *x, size_t S, size_t A) {
    return x->target ? x->target[S][A] : fixed_chance(x, S, A);
}

static const textbook_chances ON_POLICY = {1, 1};

static textbook_chances chances_of(const textbook_experiment *x, size_t S, size_t A) {
    if (x->policy != TD_UNIFORM) return ON_POLICY;
    return (textbook_chances){target_chance(x, S, A), fixed_chance(x, S, A)};
}

/* For the next visit to the state. */
static double epsilon_in(const agent *a, size_t S) {
    const td_alpha e = a->x->falling_epsilon;
    if (!e.averages) return a->epsilon;
    return fmin(1, e.numerator / pow(a->state_visits[S] + 1 + e.prior, e.power));
}

/* pi(A|S) */
static void find_chances(const agent *a, size_t S, const double *q, double *pi) {
    const size_t count = a->p->actions[S];
    const double best = largest(q, count), epsilon = epsilon_in(a, S);
    double ties = 0, total = 0, positive = 0;
    for (size_t A = 0; A < count; A++) {
        ties += q[A] == best;
        positive += fmax(0, q[A]);
        total += exp((q[A] - best) / a->temperature);
    }
    for (size_t A = 0; A < count; A++) switch (a->x->policy) {
        case TD_EGREEDY:
            pi[A] = epsilon / (double)count + (q[A] == best ? (1 - epsilon) / ties : 0);
            break;
        case TD_SOFTMAX: pi[A] = exp((q[A] - best) / a->temperature) / total; break;
        case TD_LINEAR: pi[A] = best > 0 ? fmax(0, q[A]) / positive : 1 / (double)count; break;
        default: pi[A] = target_chance(a->x, S, A);
        }
}

static size_t choose(agent *a, size_t S) {
    double q[MOST_ACTIONS] = {0}, pi[MOST_ACTIONS] = {0};
    if (throws_dice(a->x)) return a->dice.action;
    if (a->x->fixed) return draw_in_proportion(&a->rng, a->x->fixed[S], a->p->actions[S]);
    judge_actions(a, S, q);
    if (a->x->policy == TD_EGREEDY)
        return draw_epsilon_greedy(&a->rng, epsilon_in(a, S), q, a->p->actions[S]);
    find_chances(a, S, q, pi);
    return draw_in_proportion(&a->rng, pi, a->p->actions[S]);
}

/* Section 5.3 */
static size_t start_at_any_pair(agent *a) {
    size_t pairs = 0, S = 0;
    for (size_t i = 0; i < a->p->states; i++) pairs += a->p->actions[i];
    a->A = td_random_below(&a->rng, pairs);
    while (a->A >= a->p->actions[S]) a->A -= a->p->actions[S++];
    a->has_action = true;
    return S;
}

static size_t start(agent *a) {
    if (a->x->exploring_starts) return start_at_any_pair(a);
    if (!throws_dice(a->x)) return draw_start(a->p, &a->rng);
    throw_dice(&a->dice, &a->rng, a->p);
    return a->dice.start;
}

static td_outcome take_action(agent *a) {
    td_outcome o = throws_dice(a->x) ? a->p->outcomes[a->S][a->A][a->dice.outcome]
                                     : draw_outcome(a->p, a->S, a->A, &a->rng);
    a->length++;
    o.ending = terminates(a->p, o)            ? TD_TERMINATED
               : a->length == a->x->max_steps ? TD_CUT
                                              : TD_RUNNING;
    if (throws_dice(a->x) && o.ending != TD_TERMINATED) throw_dice(&a->dice, &a->rng, a->p);
    return o;
}

/* The value of the next state to Q-learning (6.8), or to Expected SARSA (6.9). */
static double value_of_state(const agent *a, size_t S) {
    double q[MOST_ACTIONS] = {0}, pi[MOST_ACTIONS] = {0}, mean = 0;
    judge_actions(a, S, q);
    if (a->x->setting.method != TD_EXPECTED_SARSA) return largest(q, a->p->actions[S]);
    find_chances(a, S, q, pi);
    for (size_t A = 0; A < a->p->actions[S]; A++) mean += pi[A] * q[A];
    return mean;
}

static bool needs_next_action(const agent *a) {
    const td_method method = a->x->setting.method;
    return method != TD_Q_LEARNING && method != TD_DYNA_Q && method != TD_EXPECTED_SARSA;
}

static void observe(agent *a, size_t entry, double reward, size_t next, textbook_chances chances) {
    a->delta = reward + a->x->gamma * textbook_Q(&a->table, next) - textbook_Q(&a->table, entry);
    textbook_observe(&a->table, entry, reward, next, chances);
}

static void learn_state_values(agent *a, td_outcome o) {
    a->visited[a->S] = true;
    observe(a, a->S, o.reward, o.ending == TD_TERMINATED ? TERMINAL : o.next,
            chances_of(a->x, a->S, a->A));
}

/* (6.10). The top bit of a word is the coin, and the first of equal actions is the best. */
static void learn_double_q(agent *a, size_t pair, td_outcome o) {
    const bool heads = td_random_bits(&a->rng) >> 63;
    textbook_table *b = &a->table;
    double *learner = a->doubled[!heads], target = o.reward;
    if (o.ending != TD_TERMINATED) {
        const size_t first = textbook_entry(a->x, o.next, 0);
        size_t best = first;
        for (size_t i = first; i < first + a->p->actions[o.next]; i++)
            if (textbook_product(b, learner, i) > textbook_product(b, learner, best)) best = i;
        target += a->x->gamma * textbook_product(b, a->doubled[heads], best);
    }
    a->delta = target - textbook_product(b, learner, pair);
    for (size_t i = 0; i < b->weights; i++) {
        learner[i] += b->setting.alpha.size * a->delta * textbook_feature(b, pair, i);
        b->w[i] = (a->doubled[0][i] + a->doubled[1][i]) / 2;
    }
}

/* Section 8.2, step (e), with a model that keeps every outcome that it has seen. */
static void remember(dyna_model *m, size_t S, size_t A, td_outcome o) {
    const size_t next = o.ending == TD_TERMINATED ? TERMINAL : o.next;
    pair_model *pair = &m->pairs[S][A];
    if (!m->action_count[S]) m->states[m->state_count++] = S;
    if (!pair->total++) m->actions[S][m->action_count[S]++] = A;
    size_t i = 0;
    while (i < pair->count && pair->next[i] != next) i++;
    if (i == pair->count) pair->next[pair->count++] = next;
    pair->reward[i] += (o.reward - pair->reward[i]) / (double)++pair->times[i];
}

/* Step (f). A draw counts through the outcomes from the newest. */
static void plan(agent *a) {
    const dyna_model *m = &a->model;
    const size_t S = m->states[td_random_below(&a->rng, m->state_count)],
                 A = m->actions[S][td_random_below(&a->rng, m->action_count[S])];
    const pair_model *pair = &m->pairs[S][A];
    size_t i = pair->count - 1, draw = i ? td_random_below(&a->rng, pair->total) : 0;
    while (draw >= pair->times[i]) draw -= pair->times[i--];
    const double next = pair->next[i] == TERMINAL ? 0 : value_of_state(a, pair->next[i]);
    textbook_update(&a->table, textbook_entry(a->x, S, A),
                    pair->reward[i] - a->average + a->x->gamma * next);
}

/* SARSA chooses its next action before it updates, and then takes it. The others choose after. */
static void learn_action_values(agent *a, td_outcome o) {
    const size_t pair = textbook_entry(a->x, a->S, a->A);
    const bool terminated = o.ending == TD_TERMINATED;
    a->visited[pair] = true;
    if (a->x->setting.method == TD_DOUBLE_Q) {
        learn_double_q(a, pair, o);
    } else if (!needs_next_action(a)) {
        const double next = terminated ? 0 : value_of_state(a, o.next);
        a->delta = o.reward + a->x->gamma * next - textbook_Q(&a->table, pair);
        textbook_update(&a->table, pair, o.reward + a->x->gamma * next);
    } else if (terminated) {
        observe(a, pair, o.reward, TERMINAL, ON_POLICY);
    } else {
        a->A = choose(a, o.next);
        a->has_action = true;
        observe(a, pair, o.reward, textbook_entry(a->x, o.next, a->A),
                chances_of(a->x, o.next, a->A));
    }
}

/* Section 6.8. An after-state is worth all that follows the reward for moving to it, so it learns
 * from the next move as soon as that is chosen. */
static void learn_afterstate_values(agent *a, td_outcome o) {
    if (o.ending == TD_TERMINATED) return;
    a->visited[o.next] = true;
    if (!needs_next_action(a)) {
        textbook_update(&a->table, o.next, a->x->gamma * value_of_state(a, o.next));
        return;
    }
    a->A = choose(a, o.next);
    a->has_action = true;
    const td_outcome move = a->p->outcomes[o.next][a->A][0];
    const bool is_last = terminates(a->p, move);
    textbook_observe(&a->table, o.next, a->x->gamma * move.reward, is_last ? TERMINAL : move.next,
                     ON_POLICY);
    if (is_last) textbook_end_episode(&a->table);
}

static td_transition step(agent *a) {
    if (!a->length) a->S = start(a);
    if (!a->has_action) a->A = choose(a, a->S);
    a->has_action = false;
    const size_t S = a->S, A = a->A;
    a->state_visits[S]++;
    const td_outcome o = take_action(a);
    td_outcome differential = o;
    differential.reward -= a->average; /* (10.10) */
    switch (a->x->values) {
    case TD_STATE_VALUES: learn_state_values(a, differential); break;
    case TD_AFTERSTATE_VALUES: learn_afterstate_values(a, differential); break;
    default: learn_action_values(a, differential);
    }
    if (a->x->is_average) a->average += a->x->beta * a->delta;
    if (a->x->setting.method == TD_DYNA_Q) remember(&a->model, S, A, o);
    for (size_t i = 0; i < a->x->planning; i++) plan(a);
    a->S = o.next;
    if (o.ending != TD_RUNNING) {
        textbook_end_episode(&a->table);
        a->length = 0;
        a->has_action = false;
    }
    return (td_transition){S, A, o.reward, o.next, a->A, o.ending};
}

/* ---- Measures */

static double action_value(const textbook_experiment *x, const double *v, size_t S, size_t A) {
    const textbook_problem *p = x->problem;
    double sum = 0;
    for (const td_outcome *o = p->outcomes[S][A]; o < p->outcomes[S][A] + p->outcome_count; o++)
        sum += o->reward + (terminates(p, *o) ? 0 : x->gamma * v[o->next]);
    return sum / (double)p->outcome_count;
}

/* Iterative policy evaluation (section 4.1), or in control value iteration (section 4.4). */
static void find_state_values(const textbook_experiment *x, double *v) {
    for (double change = 1; change > 1e-13;) {
        change = 0;
        for (size_t S = 0; S < x->problem->states; S++) {
            if (!x->problem->actions[S]) continue;
            double best = -INFINITY, mean = 0;
            for (size_t A = 0; A < x->problem->actions[S]; A++) {
                best = fmax(best, action_value(x, v, S, A));
                mean += target_chance(x, S, A) * action_value(x, v, S, A);
            }
            const double old = v[S];
            v[S] = x->policy == TD_UNIFORM ? mean : best;
            change = fmax(change, fabs(v[S] - old));
        }
    }
}

/* The true value of each entry that an episode can reach, and NaN for the rest. */
static void find_exact(const textbook_experiment *x, double *exact) {
    const textbook_problem *p = x->problem;
    double v[MOST_STATES] = {0};
    bool reached[MOST_STATES] = {0};
    find_state_values(x, v);
    for (size_t i = 0; i < MOST_ENTRIES; i++) exact[i] = NAN;
    for (size_t i = 0; i < p->start_count; i++) reached[p->starts[i]] = true;
    for (size_t pass = 0; pass < p->states; pass++)
        for (size_t S = 0; S < p->states; S++)
            for (size_t A = 0; reached[S] && A < p->actions[S]; A++) {
                exact[textbook_entry(x, S, A)] = x->values == TD_ACTION_VALUES
                                                     ? action_value(x, v, S, A)
                                                 : x->values == TD_STATE_VALUES ? v[S]
                                                                                : x->gamma * v[S];
                for (size_t i = 0; i < p->outcome_count; i++)
                    if (!terminates(p, p->outcomes[S][A][i]))
                        reached[p->outcomes[S][A][i].next] = true;
            }
}

/* The expected visits to each entry in an episode of the policy that acts, (9.2). */
static void find_visits(const textbook_experiment *x, double *visits) {
    const textbook_problem *p = x->problem;
    double here[MOST_STATES] = {0};
    for (size_t i = 0; i < p->start_count; i++) here[p->starts[i]] = 1;
    while (largest(here, p->states) > 1e-13)
        for (size_t S = 0; S < p->states; S++) {
            const double arrived = here[S];
            here[S] = 0;
            for (size_t A = 0; A < p->actions[S]; A++) {
                const double taken = arrived * fixed_chance(x, S, A);
                visits[textbook_entry(x, S, A)] += taken;
                for (size_t i = 0; i < p->outcome_count; i++)
                    if (!terminates(p, p->outcomes[S][A][i]))
                        here[p->outcomes[S][A][i].next] += taken / (double)p->outcome_count;
            }
        }
}

typedef struct {
    size_t entries;
    double exact[MOST_ENTRIES], visits[MOST_ENTRIES];
} truth;

static truth find_truth(const textbook_experiment *x) {
    truth t = {.entries = textbook_entry(x, x->problem->states, 0)};
    if (x->is_average) return t; /* errors are then from 0 */
    find_exact(x, t.exact);
    if (x->policy == TD_UNIFORM) find_visits(x, t.visits);
    return t;
}

/* (9.1). Without `mu`, entries count equally. */
static double rms_error(const double *Q, const truth *t, const double *mu) {
    double sum = 0, total = 0;
    for (size_t i = 0; i < t->entries; i++) {
        if (isnan(t->exact[i])) continue;
        sum += (mu ? mu[i] : 1) * (Q[i] - t->exact[i]) * (Q[i] - t->exact[i]);
        total += mu ? mu[i] : 1;
    }
    return sqrt(sum / total);
}

static double measured_value(const textbook_experiment *x, const double *Q) {
    const size_t S = x->measured_state, count = x->problem->actions[S];
    const double *q = Q + textbook_entry(x, S, 0);
    if (x->values != TD_ACTION_VALUES) return *q;
    if (x->policy != TD_UNIFORM) return largest(q, count);
    double mean = 0;
    for (size_t A = 0; A < count; A++) mean += target_chance(x, S, A) * q[A];
    return mean;
}

static void measure(const agent *a, const truth *t, size_t time, double share,
                    textbook_results *results) {
    const textbook_experiment *x = a->x;
    double Q[MOST_ENTRIES] = {0}, q[MOST_ACTIONS] = {0}, pi[MOST_ACTIONS] = {0};
    for (size_t i = 0; i < t->entries; i++) Q[i] = textbook_Q(&a->table, i);
    results->rms[time] += share * rms_error(Q, t, NULL);
    if (x->policy == TD_UNIFORM) results->rmsve[time] += share * rms_error(Q, t, t->visits);
    for (size_t i = 0; i < a->table.weights; i++) {
        const double size = fabs(a->table.w[i]) + (i < DENSE ? fabs(a->table.dense.h[i]) : 0);
        results->largest = fmax(results->largest, isnan(size) ? INFINITY : size);
    }
    results->average[time] += share * a->average;
    results->value[time] += share * measured_value(x, Q);
    results->mse[time] += share * pow(measured_value(x, Q) - measured_value(x, t->exact), 2);
    judge_actions(a, x->measured_state, q);
    find_chances(a, x->measured_state, q, pi);
    results->chance[time] += share * pi[x->measured_action];
}

/* ---- Runs */

/* A schedule here has two points: time, value, time, value. */
static double annealed(td_numbers schedule, size_t time, double constant) {
    if (!schedule.count) return constant;
    const double *s = schedule.items;
    const double share = fmin(1, fmax(0, ((double)time - s[0]) / (s[2] - s[0])));
    return (1 - share) * s[1] + share * s[3];
}

static void follow_schedules(agent *a, size_t time) {
    const textbook_experiment *x = a->x;
    a->table.setting.alpha.size = annealed(x->anneal_alpha, time, x->setting.alpha.size);
    a->epsilon = annealed(x->anneal_epsilon, time, x->setting.epsilon);
    a->temperature = annealed(x->anneal_temperature, time, x->temperature);
}

/* A run that goes on from a saved learner has a stream of its own. */
static void add_run(agent *a, const truth *t, size_t run, size_t trained, size_t budget,
                    double share, textbook_results *results) {
    const textbook_experiment *x = a->x;
    double episodes = 0;
    a->rng = td_random_stream(x->seed + 0x9e3779b97f4a7c15U * trained, run);
    a->visited = results->visited;
    follow_schedules(a, trained);
    measure(a, t, 0, share, results);
    for (size_t time = 1; time <= budget; time++) {
        td_transition taken;
        do {
            taken = step(a);
            if (x->on_step) x->on_step(x->data, &taken, a->table.w);
            results->rewards[time] += share * taken.reward;
            results->length[time] += share;
            results->squared_deltas[time] += share * a->delta * a->delta;
        } while (!x->by_steps && taken.ending == TD_RUNNING);
        episodes += taken.ending != TD_RUNNING;
        results->episodes[time] += share * episodes;
        follow_schedules(a, trained + time);
        measure(a, t, time, share, results);
    }
    for (size_t i = 0; i < t->entries; i++) results->Q[i] += share * textbook_Q(&a->table, i);
    for (size_t i = 0; i < a->table.weights; i++) {
        results->w[i] += share * a->table.w[i];
        results->summed[i] += share * a->table.summed[i];
    }
}

/* ABTD's xi runs over the values of 1 / max(pi, b). */
static void find_range_of_xi(const textbook_experiment *x, dense_learner *l) {
    l->xi_0 = INFINITY;
    for (size_t S = 0; S < x->problem->states; S++)
        for (size_t A = 0; A < x->problem->actions[S]; A++) {
            const double xi = 1 / fmax(target_chance(x, S, A), fixed_chance(x, S, A));
            l->xi_0 = fmin(l->xi_0, xi);
            l->xi_max = fmax(l->xi_max, xi);
        }
}

/* A saved learner holds neither the episode that was under way nor Dyna's model. */
static void train_and_save(agent *a, const truth *t) {
    textbook_results unused = {0};
    add_run(a, t, 0, 0, a->x->trained, 0, &unused);
    textbook_forget_episode(&a->table);
    a->dice = (uniform_dice){0};
    a->model = (dyna_model){0};
    a->visited = NULL;
    a->length = 0;
    a->has_action = false;
}

static void add_runs(const textbook_experiment *x, size_t runs, bool apart,
                     textbook_results *results) {
    textbook_problem problem = *x->problem;
    const truth t = find_truth(x);
    agent first = {.x = x,
                   .p = &problem,
                   .table = {x->setting, x->gamma, x->x ? x->features : t.entries, .x = x->x}};
    for (size_t i = 0; i < first.table.weights; i++)
        first.table.w[i] = first.doubled[0][i] = first.doubled[1][i] =
            x->initial_weights ? x->initial_weights[i] : x->initial_value;
    find_range_of_xi(x, &first.table.dense);
    train_and_save(&first, &t);
    for (size_t run = 0; run < runs; run++) {
        agent a = first;
        textbook_results *sums = apart ? results + run : results;
        if (apart || !run) *sums = (textbook_results){0};
        add_run(&a, &t, run, x->trained, x->budget, apart ? 1 : 1 / (double)runs, sums);
    }
}

void textbook_run(const textbook_experiment *x, size_t runs, textbook_results *results) {
    add_runs(x, runs, false, results);
}

void textbook_run_each(const textbook_experiment *x, size_t runs, textbook_results *each) {
    add_runs(x, runs, true, each);
}
