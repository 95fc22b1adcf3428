#include "drive/lanes/control.h"

enum { LANES = TD_RUN_LANES, ROUNDS_PER_CHECK = 1 << 10 };

static uint64_t time_of(const td_control_lanes *e, size_t lane) {
    return e->lanes.plan->by_steps ? e->now - e->run_began[lane] : e->lanes.lanes[lane].episodes;
}

static void set_schedules(td_control_lanes *e, size_t lane, td_chooser chooser, double alpha) {
    e->choosers[lane] = chooser;
    e->lanes.weights->alpha[lane] = alpha;
    LANE(epsilon, lane) = chooser.epsilon;
    LANE(explore_below, lane) = chooser.explore_below;
}

static void follow_schedules(td_control_lanes *e, size_t lane) {
    const td_lanes *all = &e->lanes;
    set_schedules(e, lane, td_chooser_at(all->plan, all->setting, time_of(e, lane)),
                  td_alpha_at(all->plan, all->setting, time_of(e, lane)));
}

/* `word` is the run's next random word. Between episodes, no trace is owed anything. */
static void choose_first_action(td_control_lanes *e, size_t lane, uint64_t word) {
    const td_model *model = e->model;
    double work[TD_MOST_LANE_ACTIONS];
    const size_t state = td_draw_edge(model->starts, model->start_count, word)->next,
                 first = 1 + model->first_pair[state];
    if (model->start_count > 1) word = td_random_bits(&e->rng[lane]);
    if (e->anneals) follow_schedules(e, lane);
    LANE(key, lane) = first + td_choose(&e->choosers[lane],
                                        e->lanes.weights->w + LANE(lanes.offsets, lane) + first,
                                        td_action_count(model, state), word, work);
    if (e->may_diverge)
        LANE(largest, lane) =
            fmax(LANE(largest, lane), fabs(td_weight(e->lanes.weights, lane, LANE(key, lane))));
}

static bool is_sane(const td_control_lanes *e, double value) {
    return td_is_within_scale(value, e->lanes.job->setup->scale);
}

/* A run that may have diverged is done again a step at a time, to find just where. */
static void end_run(td_control_lanes *e, size_t lane, bool sane) {
    const td_job *job = e->lanes.job;
    sane &= is_sane(e, LANE(largest, lane));
    for (size_t key = 1; key < job->setup->keys; key++)
        sane &= is_sane(e, td_weight(e->lanes.weights, lane, key));
    if (!sane && e->status == TD_OK)
        e->status = td_redo_run(job, e->lanes.lanes[lane].run, td_drive_actions, e->error);
    e->lanes.busy &= ~(1U << lane);
    e->finished_time += job->plan->budget;
    e->next_stop = e->now; /* to start another */
}

static void start_runs(td_control_lanes *e) {
    const td_job *job = e->lanes.job;
    for (size_t lane = 0; lane < LANES; lane++)
        while (!(e->lanes.busy >> lane & 1) && e->started < job->runs) {
            e->rng[lane] = td_run_rng(job->plan, job->first_run + e->started);
            td_start_lane(&e->lanes, lane, e->started++);
            e->run_began[lane] = LANE(episode_began, lane) = e->now;
            LANE(largest, lane) = 0;
            follow_schedules(e, lane);
            choose_first_action(e, lane, td_random_bits(&e->rng[lane]));
        }
}

static void learn_tail(void *lanes, const td_steps *steps) {
    const td_control_lanes *e = lanes;
    const td_lanes *all = &e->lanes;
    td_one_lane_kernels.learn[all->method->number](all->weights, e->tail_lane, steps,
                                                   &all->parameters);
}

/* Learns from the episode's last steps, whose n-step returns its end has cut short. */
static void finish_returns(td_control_lanes *e, size_t lane, uint32_t last_next) {
    const size_t count = td_least(e->now - LANE(episode_began, lane), e->n - 1);
    for (size_t i = count, at = e->phase, next = last_next; i-- > 0; next = e->tail[i].x) {
        at = (at ? at : e->n) - 1;
        e->tail[i] = (td_step){(uint32_t)TD_IN_LANE(e->past[at].x, lane), (uint32_t)next,
                               TD_IN_LANE(e->past[at].reward, lane)};
    }
    e->tail_lane = lane;
    if (e->status == TD_OK)
        e->status = td_take_steps(&e->tails, e->tail, NULL, count, last_next != TD_END, e->error);
}

/* `last_next` is the key at which the episode is cut, or TD_END. Returns whether the run goes on.
 */
INLINE bool end_episode(td_control_lanes *e, size_t lane, uint32_t last_next) {
    td_lanes *all = &e->lanes;
    td_lane *l = &all->lanes[lane];
    if (e->past) finish_returns(e, lane, last_next);
    if (all->weights->z) td_one_lane_kernels.end_episode(all->weights, lane);
    LANE(episode_began, lane) = e->now;
    if (++l->episodes == l->next_mark && !all->plan->by_steps)
        td_record_mark(all, lane, e->now - e->run_began[lane]);
    if (!RARELY(!(all->busy >> lane & 1))) return true;
    end_run(e, lane, true);
    return false;
}

/* The round has already chosen an action in the start state. That stands, unless the updates since,
 * a schedule or a random start could have changed it. */
void td_terminate_episode(td_control_lanes *e, size_t lane) {
    if (end_episode(e, lane, TD_END) &&
        (!e->keeps_start_choice ||
         LANE(last_key, lane) - (uint32_t)LANE(link, lane) < e->actions.width))
        choose_first_action(e, lane, LANE(words, lane));
}

/* Does what is due between rounds: cuts, marks that are counted in steps, and starting runs. */
static void stop(td_control_lanes *e) {
    td_lanes *all = &e->lanes;
    const td_plan *plan = all->plan;
    for (unsigned left = all->busy; left; left &= left - 1) {
        const size_t lane = (size_t)__builtin_ctz(left);
        /* A method that looks at all the next actions has made no use of the last round's choice.
         */
        if (plan->max_steps && e->now - LANE(episode_began, lane) == plan->max_steps &&
            end_episode(e, lane, (uint32_t)LANE(key, lane)))
            choose_first_action(e, lane,
                                all->method->target == TD_NEXT_ACTIONS
                                    ? LANE(words, lane)
                                    : td_random_bits(&e->rng[lane]));
        if (!plan->by_steps || time_of(e, lane) != all->lanes[lane].next_mark) continue;
        td_record_mark(all, lane, time_of(e, lane));
        if (!(all->busy >> lane & 1)) end_run(e, lane, true);
    }
    if (!all->busy) e->phase = 0;
    if (!e->phase && !(all->busy && e->anneals && plan->by_steps)) start_runs(e);

    uint64_t rounds = ROUNDS_PER_CHECK;
    if (e->phase && e->started < all->job->runs && all->busy != (1U << LANES) - 1)
        rounds = e->n - e->phase;
    for (unsigned left = all->busy; left; left &= left - 1) {
        const size_t lane = (size_t)__builtin_ctz(left);
        if (plan->max_steps)
            rounds = td_least(rounds, plan->max_steps - (e->now - LANE(episode_began, lane)));
        if (plan->by_steps)
            rounds = td_least(rounds, all->lanes[lane].next_mark - time_of(e, lane));
    }
    e->next_stop = e->now + rounds;
    e->rounds.quads = td_quads_for(all->busy);
}

/* With a schedule in steps, `stop` starts the lanes' runs together, so they keep the same time. */
void td_follow_step_schedules(td_control_lanes *e, uint64_t ahead) {
    const td_lanes *all = &e->lanes;
    const uint64_t time = time_of(e, (size_t)__builtin_ctz(all->busy));
    const td_chooser chooser = td_chooser_at(all->plan, all->setting, time + ahead);
    const double alpha = td_alpha_at(all->plan, all->setting, time);
    for (size_t lane = 0; lane < LANES; lane++) set_schedules(e, lane, chooser, alpha);
}

static td_status list_moves(td_arena *arena, td_control_lanes *e, td_error *error) {
    const td_model *model = e->model;
    const size_t edges = model->first_edge[model->pairs];
    ALLOCATE(arena, e->moves, edges + 1);
    e->has_full_rows = true;
    for (size_t i = 0; i < edges; i++) {
        const td_edge *edge = &model->edges[i];
        const size_t next = edge->ends ? model->starts->next : edge->next,
                     count = td_action_count(model, next);
        e->moves[i + model->deterministic] = (td_lane_move){
            edge->reward, 1 + model->first_pair[next], (uint16_t)count, edge->ends ? -1 : 0};
        e->has_full_rows &= count == e->actions.width;
    }
    return TD_OK;
}

static td_status set_up(td_arena *arena, const td_job *job, td_control_lanes *e, td_error *error) {
    const td_plan *plan = job->plan;
    td_lanes *all = &e->lanes;
    TRY(td_open_lanes(arena, job, FASTEST(td_run_kernels), all, error));
    e->model = &plan->task.model;
    e->error = error;
    e->anneals = td_anneals(plan);
    e->actions.width = td_most(TD_USUAL_WIDTH, e->model->most_actions + e->model->most_actions % 2);
    e->rounds = (td_rounds){e->round, 1, .gamma = all->parameters.gamma,
                            .sums_deltas = plan->measure == TD_MEASURE_TD_ERROR};
    if (all->method->target == TD_NEXT_ACTIONS) {
        e->rounds.discounts = (const quad(*)[TD_QUADS])e->discounts;
        e->rounds.actions = &e->actions;
    }
    if (all->method->target == TD_N_STEP_RETURN) {
        e->n = all->setting->n_step;
        e->tails =
            (td_returns){arena, TD_RETURN, .gamma = all->parameters.gamma, .sink = {learn_tail, e}};
        ALLOCATE(arena, e->past, e->n);
        ALLOCATE(arena, e->tail, e->n);
        TRY(td_open_returns(&e->tails, 0, error));
        TRY(td_raise_powers(&e->tails, e->n, error));
        e->rounds.gamma = e->tails.powers.items[e->n];
    }
    e->may_diverge = all->weights->z || td_first_alpha(all->setting) > 1;
    for (size_t i = 1; i < plan->alpha_schedule.count; i += 2)
        e->may_diverge |= plan->alpha_schedule.items[i] > 1;
    e->keeps_start_choice =
        !e->past && !all->weights->z && !e->anneals && e->model->start_count == 1;
    /* A lane with no run takes steps that nothing reads. */
    for (size_t lane = 0; lane < LANES; lane++) {
        follow_schedules(e, lane);
        LANE(key, lane) = 1;
    }
    return list_moves(arena, e, error);
}

static td_status check_runs(td_control_lanes *e, td_error *error) {
    const td_job *job = e->lanes.job;
    const bool may_be_long = job->plan->by_steps || job->plan->max_steps;
    uint64_t time = 0;
    for (unsigned left = e->lanes.busy; left; left &= left - 1) {
        const size_t lane = (size_t)__builtin_ctz(left);
        if (!is_sane(e, td_weight(e->lanes.weights, lane, LANE(key, lane))))
            end_run(e, lane, false);
        else if (e->now - LANE(episode_began, lane) > TD_LONGEST_EPISODE && !may_be_long)
            return td_episode_too_long(job, TD_LONGEST_EPISODE, error);
        else
            time += time_of(e, lane);
    }
    const uint64_t done = e->finished_time + time - e->ticked;
    e->ticked += done;
    return td_tick(job->progress, done, error);
}

td_status td_control_in_lanes(const td_job *job, td_error *error) {
    SCOPED_ARENA(arena);
    td_control_lanes *e = NULL;
    ALLOCATE(&arena, e, 1);
    TRY(set_up(&arena, job, e, error));
    for (uint64_t checked = 0; stop(e), e->lanes.busy;) {
        (FASTEST(td_take_rounds))(e);
        if (e->now - checked >= ROUNDS_PER_CHECK) {
            checked = e->now;
            TRY(check_runs(e, error));
        }
        TRY(e->status);
    }
    TRY(e->status);
    return check_runs(e, error);
}
