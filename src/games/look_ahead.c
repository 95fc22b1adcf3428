#include "games/look_ahead.h"

#include "base/number.h"
#include "base/threads.h"

/* In a game of chance, only the moves that look best are searched: this many of the first choice,
 * and one of each reply. */
enum { FIRST_CHOICES = 5 };
static const double MOST_ROLLS = 1e6, MOST_POSITIONS = 1e8; /* for one move */

/* One ply of the search. Its agent is a copy with its own lists of choices, and shares the
 * learner. */
typedef struct {
    td_world_agent agent;
    void *state;
} level;

/* One thread's own learner, with a level for each ply. */
typedef struct {
    td_arena arena;
    td_world_agent agent;
    level *levels;
    double positions;
    td_status status;
    td_error error;
} searcher;

typedef struct td_look_ahead {
    searcher *searchers;
    size_t count;
} look_ahead;

static size_t best_choice(const td_world_agent *a) {
    size_t best = 0;
    for (size_t i = 1; i < a->list.count; i++)
        if (a->values.items[i] > a->values.items[best]) best = i;
    return best;
}

/* Gives the probability, which is 0 past the last outcome. */
static double take_outcome(const td_world_agent *a, const void *after, size_t which, void *state,
                           td_ending *ending, double *reward) {
    const td_env *env = a->agent.plan->task.env;
    double probability = which == 0;
    memcpy(state, after, a->world->state_size);
    *ending =
        a->world->move ? env->nth_move(a->data, state, which, &probability, reward) : TD_RUNNING;
    return probability;
}

static td_status search_choice(searcher *s, const td_world_agent *chooser, size_t choice,
                               size_t ply, bool prunes, td_error *error);

/* The estimate of the best choice in the level's state, with `ply` more replies to come. */
static td_status find_best(searcher *s, level *l, size_t ply, bool prunes, const double **estimate,
                           td_error *error) {
    td_world_agent *a = &l->agent;
    TRY(td_list_choices(a, l->state, error));
    TRY(td_value_choices(a, l->state, error));
    if ((s->positions += (double)a->list.count) > MOST_POSITIONS)
        return td_fail(error,
                       "looking ahead takes over " TD_NUMBER " positions for one move; use a "
                       "smaller --ply",
                       MOST_POSITIONS);
    size_t best = best_choice(a);
    for (size_t i = prunes ? best : 0; ply && i < (prunes ? best + 1 : a->list.count); i++)
        TRY(search_choice(s, a, i, ply, prunes, error));
    if (ply && !prunes) {
        td_weigh_choices(a, l->state);
        best = best_choice(a);
    }
    *estimate = a->estimates.items + best * a->outputs;
    return TD_OK;
}

/* Replaces the estimate of one of the chooser's choices by its expected value after `ply`
 * replies. */
static td_status search_choice(searcher *s, const td_world_agent *chooser, size_t choice,
                               size_t ply, bool prunes, td_error *error) {
    const td_world *world = chooser->world;
    const void *after = td_choice_at(chooser, choice);
    level *l = &s->levels[ply - 1];
    double sum[TD_MAX_REWARDS] = {0};
    if (world->arrive && !chooser->has_no_choice &&
        world->arrive(chooser->data, after, sum) != TD_RUNNING)
        return TD_OK;
    for (size_t which = 0;; which++) {
        double reward[TD_MAX_REWARDS] = {0};
        const double *later = NULL;
        td_ending ending = TD_RUNNING;
        const double probability = take_outcome(chooser, after, which, l->state, &ending, reward);
        if (!(probability > 0)) break;
        if (ending != TD_TERMINATED) TRY(find_best(s, l, ply - 1, prunes, &later, error));
        for (size_t k = 0; k < chooser->outputs; k++)
            sum[k] += probability *
                      (reward[k] + (later ? s->agent.agent.estimator->gamma[k] * later[k] : 0));
    }
    memcpy(chooser->estimates.items + choice * chooser->outputs, sum,
           chooser->outputs * sizeof *sum);
    return TD_OK;
}

static td_status count_outcomes(const td_world_agent *a, void *scratch, size_t *count,
                                td_error *error) {
    td_ending ending = TD_RUNNING;
    for (*count = 0;
         (double)*count <= MOST_ROLLS && take_outcome(a, td_choice_at(a, 0), *count, scratch,
                                                      &ending, (double[TD_MAX_REWARDS]){0}) > 0;)
        ++*count;
    REFUSE_IF(pow((double)*count, (double)a->agent.plan->ply) > MOST_ROLLS,
              "--ply %zu would follow over " TD_NUMBER " sequences of chance; use a smaller one",
              a->agent.plan->ply, MOST_ROLLS);
    return TD_OK;
}

static bool is_among_best(const td_world_agent *a, size_t choice) {
    const double *values = a->values.items;
    size_t better = 0;
    for (size_t i = 0; i < a->list.count && better < FIRST_CHOICES; i++)
        better += values[i] > values[choice] || (values[i] == values[choice] && i < choice);
    return better < FIRST_CHOICES;
}

td_status td_look_ahead_from(td_world_agent *a, const void *state, bool ranks_all,
                             td_error *error) {
    const look_ahead *all = a->look_ahead;
    size_t outcomes = 0;
    if (a->list.count == 1 && !ranks_all) return TD_OK;
    TRY(count_outcomes(a, all->searchers->levels->state, &outcomes, error));
    const bool prunes = outcomes > 1;
    double *is_searched = a->work.items;
    for (size_t i = 0; i < a->list.count; i++)
        is_searched[i] = ranks_all || !prunes || is_among_best(a, i);
    atomic_size_t next = 0;
#pragma omp parallel for num_threads((int)all->count) if (all->count > 1)
    for (size_t thread = 0; thread < all->count; thread++) {
        searcher *s = &all->searchers[thread];
        for (size_t i = 0; s->status == TD_OK && (i = next++) < a->list.count;) {
            s->positions = 0;
            if (is_searched[i] > 0)
                s->status = search_choice(s, a, i, a->agent.plan->ply, prunes, &s->error);
        }
    }
    for (const searcher *s = all->searchers; s < all->searchers + all->count; s++) {
        if (s->status != TD_OK) *error = s->error;
        TRY(s->status);
    }
    td_weigh_choices(a, state);
    for (size_t i = 0; i < a->list.count; i++)
        if (is_searched[i] == 0) a->values.items[i] = -INFINITY;
    return td_tick(a->agent.job->progress, 0, error);
}

static void clear_searcher(void *s) { td_arena_clear(&((searcher *)s)->arena); }

static td_status open_searcher(const td_job *job, searcher *s, td_error *error) {
    TRY(td_open_world_agent(&s->arena, job, &s->agent, error));
    td_estimator *e = s->agent.agent.estimator;
    TRY(e->type->start_run(e, 0, error));
    ALLOCATE(&s->arena, s->levels, job->plan->ply);
    for (level *l = s->levels; l < s->levels + job->plan->ply; l++) {
        l->agent = s->agent;
        NEED(l->state = td_allocate(&s->arena, 1, s->agent.world->state_size));
    }
    return TD_OK;
}

td_status td_start_look_ahead(td_arena *arena, td_world_agent *a, td_error *error) {
    const td_plan *plan = a->agent.plan;
    /* A match has its games on all the threads already. */
    const bool is_alone = plan->runs == 1 || td_shows_steps(plan) || plan->own_opponent.choose;
    look_ahead *all = NULL;
    ALLOCATE(arena, all, 1);
    all->count = is_alone && plan->task.env->thread_safe ? td_count_threads(plan->threads) : 1;
    ALLOCATE(arena, all->searchers, all->count);
    for (searcher *s = all->searchers; s < all->searchers + all->count; s++) {
        TRY(td_on_clear(arena, clear_searcher, s, error));
        TRY(open_searcher(a->agent.job, s, error));
    }
    a->look_ahead = all;
    return TD_OK;
}
