/* SARSA, Expected SARSA and Q-learning in a table, for sixteen runs at once, one in each lane.
 *
 * A step is a long chain in which each result waits for the last. Cut into stages, and with each
 * stage done for every run in turn, the waits overlap.
 */
#include "base/simd.h"
#include "drive/job.h"
#include "learn/update.h"

#include <float.h>
#include <math.h>

enum { RUNS = TD_LOCKSTEP_RUNS, QUADS = RUNS / 4, ROUNDS_PER_CHECK = 1 << 10, USUAL_WIDTH = 4 };

/* A state's action values are a row of `width`, padded with -infinity. The table is laid out
 * [state][run][width], and a cell is a place in it for run 0. */
typedef struct {
    double reward;
    uint32_t next_row; /* after an ending, the first start state's */
    uint16_t next_actions;
    int16_t ends; /* -1 or 0, which makes it the sign of the second word */
} move;

typedef struct {
    td_chooser chooser;
    size_t run, mark;
    uint64_t episodes, next_mark, last_mark, episode_began;
    double window_sum;
} lane;

typedef struct {
    /* The action being taken: its cell, and its place among all [state][width]. */
    quad_bits cell[QUADS], place[QUADS];
    quad_bits link[QUADS]; /* the second word of its move */
    quad_bits words[QUADS], action[QUADS], explore_below[QUADS];
    quad reward[QUADS], next_value[QUADS], reward_sum[QUADS], alpha[QUADS], epsilon[QUADS];
    td_rng rng[RUNS];
    lane lanes[RUNS];
    unsigned busy; /* a bit for each lane that has a run */

    const td_job *job;
    const td_plan *plan;
    const td_model *model;
    const td_setting *setting;
    size_t width;
    double *table;
    move *moves;     /* by place if the model is deterministic, and else beside its edges */
    uint32_t *pairs; /* by place */
    double work[TD_LOCKSTEP_ACTIONS];
    bool anneals;
    size_t started;
    uint64_t round, unticked;
    td_status status;
    td_error *error;
} engine;

#define LANE(field, run) e->field[(run) / 4][(run) % 4]

/* What is known when a loop is compiled. */
typedef struct {
    td_method method;
    size_t width;
    bool egreedy, deterministic, all_busy;
} form;

INLINE size_t row_of(const engine *e, size_t state) { return state * RUNS * e->width; }

static double *value_of(const engine *e, size_t run, size_t pair) {
    const size_t state = e->model->state_of[pair];
    return e->table + row_of(e, state) + run * e->width + pair - e->model->first_pair[state];
}

static void follow_schedules(engine *e, size_t run) {
    lane *l = &e->lanes[run];
    l->chooser = td_chooser_at(e->plan, e->setting, l->episodes);
    LANE(alpha, run) = td_alpha_at(e->plan, e->setting, l->episodes);
    LANE(epsilon, run) = l->chooser.epsilon;
    LANE(explore_below, run) = l->chooser.explore_below;
}

/* `word` is the run's next random word. */
static void choose_first_action(engine *e, size_t run, uint64_t word) {
    const td_model *model = e->model;
    const size_t state = td_draw_edge(model->starts, model->start_count, word)->next;
    if (model->start_count > 1) word = td_random_bits(&e->rng[run]);
    follow_schedules(e, run);
    const size_t action =
        td_choose(&e->lanes[run].chooser, e->table + row_of(e, state) + run * e->width,
                  td_action_count(model, state), word, e->work);
    LANE(cell, run) = row_of(e, state) + action;
    LANE(place, run) = state * e->width + action;
}

static void start_run(engine *e, size_t run) {
    e->lanes[run] =
        (lane){.run = e->started++, .next_mark = td_mark(e->plan, 0), .episode_began = e->round};
    e->rng[run] = td_run_rng(e->plan, e->job->first_run + e->lanes[run].run);
    e->busy |= 1U << run;
    LANE(reward_sum, run) = 0;
    for (size_t pair = 0; pair < e->model->pairs; pair++)
        *value_of(e, run, pair) = e->job->setup->initial[1 + pair];
    choose_first_action(e, run, td_random_bits(&e->rng[run]));
}

static bool is_sane(const engine *e, double value) {
    return fabs(value) <= TD_DIVERGED * e->job->setup->scale;
}

/* A run that diverges is done again by the agent, which knows how to report that. */
static void end_run(engine *e, size_t run, bool sane) {
    for (size_t pair = 0; pair < e->model->pairs; pair++)
        sane &= is_sane(e, *value_of(e, run, pair));
    if (!sane && e->status == TD_OK)
        e->status = td_redo_run(e->job, e->lanes[run].run, td_run_agent, e->error);
    e->busy &= ~(1U << run);
    if (e->started < e->job->runs) start_run(e, run);
}

INLINE void record_mark(const engine *e, size_t run, lane *l) {
    const td_plan *plan = e->plan;
    double *record = e->job->records + l->run * plan->record_length;
    const uint64_t episodes = l->episodes - l->last_mark;
    if (plan->measure)
        record[l->mark] = episodes > 1 ? l->window_sum / (double)episodes : l->window_sum;
    for (size_t pair = 0; !plan->measure && pair < e->model->pairs; pair++)
        record[l->mark * e->job->setup->keys + 1 + pair] = *value_of(e, run, pair);
    l->window_sum = 0;
    l->last_mark = l->episodes;
    if (++l->mark < plan->mark_count) l->next_mark = td_mark(plan, l->mark);
}

/* Returns whether the run goes on. */
INLINE bool count_episode(engine *e, size_t run) {
    lane *l = &e->lanes[run];
    l->window_sum += e->plan->measure == TD_MEASURE_LENGTH
                         ? (double)(int64_t)(e->round - l->episode_began)
                         : LANE(reward_sum, run);
    l->episode_began = e->round;
    LANE(reward_sum, run) = 0;
    e->unticked++;
    if (++l->episodes == l->next_mark) record_mark(e, run, l);
    if (!RARELY(l->mark == e->plan->mark_count)) return true;
    end_run(e, run, true);
    return false;
}

/* The step has already chosen an action in the start state. That stands unless the last update,
 * a schedule or a random start could have changed it. */
INLINE void terminate_episode(engine *e, size_t run, size_t last_cell) {
    if (count_episode(e, run) && (e->anneals || e->model->start_count > 1 ||
                                  last_cell - (uint32_t)LANE(link, run) < e->width))
        choose_first_action(e, run, LANE(words, run));
}

/* Cuts the episodes that are at their limit, and returns the rounds until the next may be. Only
 * SARSA has had a use for the last step's choice. */
static uint64_t cut_episodes(engine *e) {
    uint64_t rounds = ROUNDS_PER_CHECK;
    for (size_t run = 0; e->plan->max_steps && run < RUNS; run++) {
        if (!(e->busy >> run & 1)) continue;
        if (e->round - e->lanes[run].episode_began == e->plan->max_steps && count_episode(e, run))
            choose_first_action(e, run,
                                e->setting->method == TD_SARSA ? td_random_bits(&e->rng[run])
                                                               : LANE(words, run));
        rounds = td_least(rounds, e->lanes[run].episode_began + e->plan->max_steps - e->round);
    }
    return rounds;
}

INLINE void take_actions(engine *e, size_t q, form f) {
    const void *taken[4];
    UNROLL
    for (size_t i = 0; i < 4; i++) {
        const size_t place = e->place[q][i];
        td_rng *rng = &e->rng[4 * q + i];
        taken[i] =
            e->moves + (f.deterministic ? place
                                        : (size_t)(td_draw_outcome(e->model, e->pairs[place], rng) -
                                                   e->model->edges));
        e->words[q][i] = td_random_bits(rng);
    }
    quad link;
    quad_gather(taken, &e->reward[q], &link);
    e->link[q] = (quad_bits)link;
}

INLINE const double *next_row(const engine *e, size_t q, size_t i, form f) {
    return e->table + (uint32_t)e->link[q][i] + (4 * q + i) * f.width;
}

/* Writes a quad for each action, and returns the largest. */
INLINE quad load_next_values(const engine *e, size_t q, form f, quad *values) {
    quad best = -INFINITY + (quad){0};
    UNROLL
    for (size_t a = 0; a < f.width; a += 2) {
        quad_gather((const void *[]){next_row(e, q, 0, f) + a, next_row(e, q, 1, f) + a,
                                     next_row(e, q, 2, f) + a, next_row(e, q, 3, f) + a},
                    &values[a], &values[a + 1]);
        const quad larger = quad_larger(values[a], values[a + 1]);
        best = a ? quad_larger(best, larger) : larger;
    }
    return best;
}

INLINE quad_bits next_actions(const engine *e, size_t q) { return e->link[q] >> 32 & UINT16_MAX; }

/* td_choose, with epsilon-greedy in vectors. Also gives SARSA its target (6.7). */
INLINE void choose(engine *e, size_t q, form f) {
    for (size_t i = 0; !f.egreedy && i < 4; i++) {
        e->action[q][i] = td_choose(&e->lanes[4 * q + i].chooser, next_row(e, q, i, f),
                                    next_actions(e, q)[i], e->words[q][i], e->work);
        e->next_value[q][i] = next_row(e, q, i, f)[e->action[q][i]];
    }
    if (!f.egreedy) return;
    quad values[TD_LOCKSTEP_ACTIONS];
    quad_flags so_far[TD_LOCKSTEP_ACTIONS], open = {0}, action = {0};
    const quad best = load_next_values(e, q, f, values);
    const quad bar = quad_select((quad_flags)(e->words[q] >> 32) < (quad_flags)e->explore_below[q],
                                 -DBL_MAX + (quad){0}, best);
    UNROLL
    for (size_t a = 0; a < f.width; a++) so_far[a] = open -= values[a] >= bar;
    const quad_flags rank = (quad_flags)quad_scale_draw(e->words[q], (quad_bits)open);
    quad chosen = values[f.width - 1];
    UNROLL
    for (size_t a = f.width - 1; a-- > 0;) {
        const quad_flags reached = so_far[a] > rank;
        chosen = quad_select(reached, values[a], chosen);
        action += reached;
    }
    e->action[q] = (quad_bits)action + (f.width - 1);
    e->next_value[q] = chosen;
}

/* The targets of Q-learning (6.8) and Expected SARSA (6.9). */
INLINE void look_at_all_actions(engine *e, size_t q, form f) {
    quad values[TD_LOCKSTEP_ACTIONS], sum = {0}, count = {0};
    e->next_value[q] = load_next_values(e, q, f, values);
    if (f.method == TD_Q_LEARNING) return;
    UNROLL
    for (size_t a = 0; a < f.width; a++) {
        sum += (quad)((quad_flags)values[a] & (values[a] > -INFINITY));
        count += (quad)((quad_flags)(1 + (quad){0}) & (values[a] > -INFINITY));
    }
    e->next_value[q] = TD_EGREEDY_MEAN(e->epsilon[q], e->next_value[q], sum, count);
    for (size_t i = 0; !f.egreedy && i < 4; i++)
        e->next_value[q][i] = td_expect(&e->lanes[4 * q + i].chooser, next_row(e, q, i, f),
                                        next_actions(e, q)[i], e->work);
}

INLINE void learn(engine *e, size_t q, double gamma, form f) {
    const void *from[4];
    double *updated[4];
    quad value, unused;
    UNROLL
    for (size_t i = 0; i < 4; i++)
        from[i] = updated[i] = e->table + e->cell[q][i] + (4 * q + i) * f.width;
    quad_gather(from, &value, &unused);
    const quad next_value = quad_select((quad_flags)e->link[q] < 0, (quad){0}, e->next_value[q]);

    value += TD_CHANGE(e->alpha[q], TD_TARGET(e->reward[q], gamma, next_value), value);

    UNROLL
    for (size_t i = 0; i < 4; i++) *updated[i] = value[i];
    e->reward_sum[q] += e->reward[q];
}

#define EACH_QUAD(q)                                                                               \
    UNROLL                                                                                         \
    for (size_t q = 0; (q) < QUADS; (q)++)                                                         \
        if (f.all_busy || busy >> 4 * (q)&15)

/* SARSA chooses its next action before it learns, and the others after. */
INLINE void step_all(engine *e, double gamma, form f) {
    const unsigned busy = e->busy;
    unsigned ended = 0;
    quad_bits last_cell[QUADS];
    EACH_QUAD (q) take_actions(e, q, f);
    KEEP_ORDER;
    EACH_QUAD (q) f.method == TD_SARSA ? choose(e, q, f) : look_at_all_actions(e, q, f);
    KEEP_ORDER;
    EACH_QUAD (q) learn(e, q, gamma, f);
    EACH_QUAD (q) {
        if (f.method != TD_SARSA) choose(e, q, f);
        const quad_bits row = e->link[q] & UINT32_MAX;
        last_cell[q] = e->cell[q];
        e->cell[q] = row + e->action[q];
        e->place[q] = row / RUNS + e->action[q];
        ended |= quad_signs(e->link[q]) << 4 * q;
    }
    e->round++;
    for (ended &= busy; ended; ended &= ended - 1) {
        const size_t run = (size_t)__builtin_ctz(ended);
        terminate_episode(e, run, last_cell[run / 4][run % 4]);
    }
}

INLINE void run_rounds(engine *e, form f) {
    for (const uint64_t end = e->round + ROUNDS_PER_CHECK; e->round < end && e->busy;)
        for (uint64_t rounds = cut_episodes(e); rounds && e->busy; rounds--)
            step_all(e, e->plan->task.gamma, f);
}

/* Skipping idle quads costs more than it saves until most of them are. */
INLINE void run_method(engine *e, td_method method) {
    const bool egreedy = e->lanes->chooser.policy == TD_EGREEDY,
               deterministic = e->model->deterministic;
    if (!egreedy || e->width != USUAL_WIDTH || __builtin_popcount(e->busy) < RUNS / 4)
        run_rounds(e, (form){method, e->width, egreedy, deterministic, false});
    else if (deterministic)
        run_rounds(e, (form){method, USUAL_WIDTH, true, true, true});
    else
        run_rounds(e, (form){method, USUAL_WIDTH, true, false, true});
}

static td_status set_up(td_arena *arena, engine *e, td_error *error) {
    const td_model *model = e->model;
    e->width = td_most(USUAL_WIDTH, model->most_actions + model->most_actions % 2);
    ALLOCATE(arena, e->table, row_of(e, model->states) + 1); /* loads come in twos */
    ALLOCATE(arena, e->moves,
             model->deterministic ? model->states * e->width : model->first_edge[model->pairs]);
    ALLOCATE(arena, e->pairs, model->states * e->width);
    for (size_t place = 0; place < model->states * e->width; place++) {
        const size_t state = place / e->width, action = place % e->width,
                     actions = td_action_count(model, state);
        for (size_t run = 0; action >= actions && run < RUNS; run++)
            e->table[row_of(e, state) + run * e->width + action] = -INFINITY;
        if (!actions) continue;
        /* Diverged values can choose the padding, so it stands for the last action. */
        const uint32_t pair = e->pairs[place] =
            model->first_pair[state] + (uint32_t)td_least(action, actions - 1);
        for (const td_edge *edge = td_edges_begin(model, pair); edge < td_edges_end(model, pair);
             edge++) {
            const size_t next = edge->ends ? model->starts->next : edge->next;
            e->moves[model->deterministic ? place : (size_t)(edge - model->edges)] =
                (move){edge->reward, (uint32_t)row_of(e, next),
                       (uint16_t)td_action_count(model, next), edge->ends ? -1 : 0};
        }
    }
    for (size_t run = 0; run < RUNS; run++)
        if (run < e->job->runs)
            start_run(e, run);
        else
            choose_first_action(e, run, 0); /* an idle lane steps along unheeded */
    return TD_OK;
}

td_status VARIANT(td_lockstep_control)(const td_job *job, td_error *error) {
    SCOPED_ARENA(arena);
    const td_plan *plan = job->plan;
    engine *e = &(engine){.job = job,
                          .plan = plan,
                          .model = &plan->task.model,
                          .setting = &plan->settings.items[job->first_setting],
                          .anneals = td_anneals(plan->task.options),
                          .error = error};
    TRY(set_up(&arena, e, error));
    while (e->busy) {
        if (e->setting->method == TD_Q_LEARNING)
            run_method(e, TD_Q_LEARNING);
        else if (e->setting->method == TD_EXPECTED_SARSA)
            run_method(e, TD_EXPECTED_SARSA);
        else
            run_method(e, TD_SARSA);
        for (size_t run = 0; run < RUNS; run++) {
            if (!(e->busy >> run & 1)) continue;
            if (!is_sane(e, e->table[LANE(cell, run) + run * e->width]))
                end_run(e, run, false);
            else if (e->round - e->lanes[run].episode_began > TD_LONGEST_EPISODE)
                return td_episode_too_long(job, TD_LONGEST_EPISODE, error);
        }
        TRY(e->status);
        TRY(td_tick(job->watch, e->unticked, error));
        e->unticked = 0;
    }
    return TD_OK;
}
