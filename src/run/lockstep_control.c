/* SARSA, Expected SARSA and Q-learning in a table, for several runs at once. Taking a step of each
 * in turn lets the processor work on one while another waits for its last result. */
#include "learn/update.h"
#include "run/task.h"

#include <math.h>

enum { RUNS = 8, ROUNDS_PER_CHECK = 1 << 13 };

/* A state's action values are a row of whole quads. A cell is a place in those rows. */
typedef struct {
    double reward;
    uint32_t next_row;
    uint32_t next_actions; /* 0 at an ending */
} move;

typedef struct {
    double *q;
    size_t cell;
    td_rng rng;
    double alpha, reward_sum;
    td_chooser chooser;
    size_t run, mark;
    uint64_t episodes, next_mark, last_mark, episode_began;
    double window_sum;
} lane;

typedef struct {
    const td_task *task;
    const td_plan *plan;
    const td_model *model;
    const td_setting *setting;
    size_t width, cells;
    move *moves;     /* [cells], where the model is deterministic */
    uint32_t *pairs; /* [cells]; padding stands for the row's last action */
    double *initial; /* [cells] */
    double *work;
    bool anneals, egreedy;
    lane lanes[RUNS];
    size_t active, started;
    uint64_t round, unticked;
    td_status status;
    td_error *error;
} engine;

INLINE move move_along(const engine *e, const td_edge *edge) {
    return edge->ends ? (move){.reward = edge->reward}
                      : (move){edge->reward, edge->next * (uint32_t)e->width,
                               (uint32_t)td_action_count(e->model, edge->next)};
}

/* `quads` is 1 where that is known at compile time, and otherwise 0. */
INLINE size_t choose(const engine *e, lane *l, const double *row, size_t actions, size_t quads) {
    const uint64_t bits = td_random_bits(&l->rng);
    if (quads || e->egreedy)
        return td_choose_egreedy(row, actions, quads ? quads : e->width / 4,
                                 l->chooser.explore_below, bits);
    return td_choose(&l->chooser, row, actions, bits, e->work);
}

static size_t cell_of(const engine *e, size_t pair) {
    const size_t state = e->model->state_of[pair];
    return state * e->width + pair - e->model->first_pair[state];
}

static void follow_schedules(const engine *e, lane *l) {
    l->alpha = td_alpha_at(e->plan, e->setting, l->episodes);
    l->chooser = td_chooser_at(e->plan, e->setting, l->episodes);
}

INLINE void start_episode(const engine *e, lane *l, size_t quads) {
    if (RARELY(e->anneals)) follow_schedules(e, l);
    const size_t state = td_draw_start(e->model, &l->rng);
    l->cell = state * e->width +
              choose(e, l, l->q + state * e->width, td_action_count(e->model, state), quads);
    l->reward_sum = 0;
    l->episode_began = e->round;
}

INLINE void record_mark(const engine *e, lane *l) {
    double *record = e->task->records + l->run * e->plan->record_length;
    if (e->plan->measure)
        record[l->mark] = l->window_sum / (double)(int64_t)(l->episodes - l->last_mark);
    for (size_t pair = 0; !e->plan->measure && pair < e->model->pairs; pair++)
        record[l->mark * e->task->ground->keys + 1 + pair] = l->q[cell_of(e, pair)];
    l->window_sum = 0;
    l->last_mark = l->episodes;
    if (++l->mark < e->plan->mark_count) l->next_mark = td_mark(e->plan, l->mark);
}

static void start_run(engine *e, lane *l) {
    *l = (lane){.q = l->q, .run = e->started++, .next_mark = td_mark(e->plan, 0)};
    l->rng = td_run_rng(e->plan, e->task->first_run + l->run);
    memcpy(l->q, e->initial, e->cells * sizeof *l->q);
    follow_schedules(e, l);
    start_episode(e, l, 0);
}

static bool is_sane(const engine *e, double value) {
    return fabs(value) <= TD_DIVERGED * e->task->ground->scale;
}

/* A run that diverges is done again by the agent, which knows how to report that. */
static void end_run(engine *e, lane *l, bool sane) {
    for (size_t pair = 0; pair < e->model->pairs; pair++)
        sane &= is_sane(e, l->q[cell_of(e, pair)]);
    if (!sane && e->status == TD_OK)
        e->status = td_redo_run(e->task, l->run, td_run_agent, e->error);
    if (e->started < e->task->runs)
        start_run(e, l);
    else
        l->run = SIZE_MAX;
}

INLINE void end_episode(engine *e, lane *l, size_t quads) {
    l->window_sum += e->plan->measure == TD_MEASURE_LENGTH ? (double)(e->round - l->episode_began)
                                                           : l->reward_sum;
    e->unticked++;
    if (++l->episodes == l->next_mark) record_mark(e, l);
    if (RARELY(l->mark == e->plan->mark_count))
        end_run(e, l, true);
    else
        start_episode(e, l, quads);
}

INLINE void step(engine *e, lane *l, const move *moves, double gamma, td_method method,
                 size_t quads) {
    const move m = moves ? moves[l->cell]
                         : move_along(e, td_draw_outcome(e->model, e->pairs[l->cell], &l->rng));
    double *q = l->q + l->cell;
    const double *row = l->q + m.next_row;
    l->reward_sum += m.reward;
    if (RARELY(!m.next_actions)) {
        *q += TD_CHANGE(l->alpha, m.reward, *q);
        end_episode(e, l, quads);
        return;
    }
    size_t action = 0;
    double next_value = 0;
    if (method == TD_SARSA)
        next_value = row[action = choose(e, l, row, m.next_actions, quads)]; /* (6.7) */
    else if (method == TD_Q_LEARNING)
        next_value = td_best_value(row, quads ? quads : e->width / 4)[0]; /* (6.8) */
    else if (quads)
        next_value = td_expect_egreedy(row, m.next_actions, quads, l->chooser.epsilon); /* (6.9) */
    else
        next_value = td_expect(&l->chooser, row, m.next_actions, e->work);

    *q += TD_CHANGE(l->alpha, TD_TARGET(m.reward, gamma, next_value), *q);

    if (method != TD_SARSA) action = choose(e, l, row, m.next_actions, quads);
    l->cell = m.next_row + action;
}

static void drop_idle_lanes(engine *e) {
    size_t kept = 0;
    for (size_t i = 0; i < e->active; i++)
        if (e->lanes[i].run != SIZE_MAX) e->lanes[kept++] = e->lanes[i];
    e->active = kept;
}

INLINE void run_rounds(engine *e, const move *moves, td_method method, size_t quads) {
    const double gamma = e->plan->subject.gamma;
    for (size_t i = 0; i < ROUNDS_PER_CHECK && e->active; i++) {
        e->round++;
        for (lane *l = e->lanes, *end = l + e->active; l < end; l++)
            step(e, l, moves, gamma, method, quads);
        if (RARELY(e->started == e->task->runs)) drop_idle_lanes(e);
    }
}

INLINE void run_method(engine *e, td_method method) {
    if (!e->egreedy || e->width > 4)
        run_rounds(e, e->moves, method, 0);
    else if (e->moves)
        run_rounds(e, e->moves, method, 1);
    else
        run_rounds(e, NULL, method, 1);
}

static td_status set_up(td_arena *arena, engine *e, td_error *error) {
    const td_model *model = e->model;
    e->width = 4 * td_quads(model->most_actions);
    e->cells = model->states * e->width;
    if (model->deterministic) ALLOCATE(arena, e->moves, e->cells);
    ALLOCATE(arena, e->pairs, e->cells);
    ALLOCATE(arena, e->initial, e->cells);
    ALLOCATE(arena, e->work, e->width);
    for (size_t cell = 0; cell < e->cells; cell++) {
        const size_t state = cell / e->width, action = cell % e->width,
                     actions = td_action_count(model, state);
        if (!actions) continue;
        const uint32_t pair = e->pairs[cell] =
            model->first_pair[state] + (uint32_t)td_least(action, actions - 1);
        e->initial[cell] = action < actions ? e->task->ground->initial[1 + pair] : -INFINITY;
        if (e->moves) e->moves[cell] = move_along(e, &model->edges[pair]);
    }
    for (; e->active < td_least(RUNS, e->task->runs); e->active++) {
        ALLOCATE(arena, e->lanes[e->active].q, e->cells);
        start_run(e, &e->lanes[e->active]);
    }
    return TD_OK;
}

td_status VARIANT(td_lockstep_control)(const td_task *task, td_error *error) {
    SCOPED_ARENA(arena);
    const td_plan *plan = task->plan;
    engine e = {.task = task,
                .plan = plan,
                .model = &plan->subject.model,
                .setting = &plan->settings.items[task->first_setting],
                .anneals = td_anneals(plan->subject.options),
                .error = error};
    e.egreedy = td_chooser_at(plan, e.setting, 0).policy == TD_EGREEDY;
    TRY(set_up(&arena, &e, error));
    while (e.active) {
        if (e.setting->method == TD_Q_LEARNING)
            run_method(&e, TD_Q_LEARNING);
        else if (e.setting->method == TD_EXPECTED_SARSA)
            run_method(&e, TD_EXPECTED_SARSA);
        else
            run_method(&e, TD_SARSA);
        for (lane *l = e.lanes; l < e.lanes + e.active; l++) {
            if (!is_sane(&e, l->q[l->cell]))
                end_run(&e, l, false);
            else if (e.round - l->episode_began > TD_LONGEST_EPISODE)
                return td_episode_too_long(task, TD_LONGEST_EPISODE, error);
        }
        drop_idle_lanes(&e);
        TRY(e.status);
        TRY(td_tick(task->watch, e.unticked, error));
        e.unticked = 0;
    }
    return TD_OK;
}
