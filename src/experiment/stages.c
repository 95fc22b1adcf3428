#include "experiment/stages.h"

#include "base/number.h"
#include "model/exact.h"

#include <math.h>

enum { DEFAULT_SWEEPS = 100, MOST_STAGES = 10000000, MOST_KEPT_VALUES = 20000000 };

const char *td_stage_unit(const td_options *o) {
    return o->horizon ? "steps_left" : o->iterations ? "iteration" : "sweep";
}

static td_status count_stages(const td_options *o, uint64_t *last, td_error *error) {
    const uint64_t given =
        o->horizon + o->iterations + o->sweeps; /* at most one of them is given */
    const double most = given ? (double)given : MOST_STAGES, least = o->horizon > 0;
    for (const double *at = o->at.items; o->at.count && at < o->at.items + o->at.count; at++)
        REFUSE_IF(*at < least || *at > most || (at > o->at.items && *at <= at[-1]),
                  "--at " TD_NUMBER " is out of place; give rising whole numbers from %.0f to %.0f",
                  *at, least, most);
    *last = o->at.count && !o->horizon ? (uint64_t)o->at.items[o->at.count - 1]
            : given                    ? given
                                       : DEFAULT_SWEEPS;
    return TD_OK;
}

static void *copy_of(td_arena *arena, const void *items, size_t bytes) {
    void *copy = td_allocate(arena, bytes, 1);
    return copy ? memcpy(copy, items, bytes) : NULL;
}

static td_status keep(td_stages *s, td_stage now, td_error *error) {
    const td_model *model = &s->task->model;
    const size_t bytes = model->states * sizeof *now.v;
    td_stage kept = now;
    REFUSE_IF(s->kept.count >= MOST_KEPT_VALUES / (now.is_best ? model->pairs : model->states),
              "the result would have more than %d numbers; choose fewer stages with --at",
              MOST_KEPT_VALUES);
    double *v = copy_of(s->arena, now.v, bytes);
    NEED(kept.v = kept.ahead = v);
    for (size_t state = 0; s->within && state < model->states; state++)
        if (!s->within[state]) v[state] = NAN;
    if (now.ahead != now.v) NEED(kept.ahead = copy_of(s->arena, now.ahead, bytes));
    if (now.is_best) {
        NEED(kept.policy = copy_of(s->arena, now.policy, model->pairs * sizeof *now.policy));
        NEED(kept.is_best = copy_of(s->arena, now.is_best, model->pairs * sizeof *now.is_best));
        /* Where the policy's own action is not among the best, the best are not shown as its
         * ties. */
        for (size_t pair = 0; pair < model->pairs; pair++)
            kept.is_best[pair] &=
                now.is_best[td_likeliest_pair(model, now.policy, model->state_of[pair])];
    }
    PUSH(s->arena, s->kept, kept);
    return TD_OK;
}

static bool is_measured(const td_stages *s, size_t state) {
    return td_action_count(&s->task->model, state) && !isnan(s->exact[state]);
}

static td_status put_curve_row(const td_stages *s, td_stage now, double change, td_error *error) {
    double sum = 0, count = 0;
    for (size_t state = 0; state < s->task->model.states; state++) {
        if (!is_measured(s, state)) continue;
        sum += TD_SQUARED_ERROR(now.v[state], s->exact[state]);
        count++;
    }
    TRY(td_put_number(s->curve, now.number, error));
    TRY(td_put_number(s->curve, sqrt(sum / count), error));
    return td_put_number(s->curve, change, error);
}

/* Gives the largest change, if there is a curve to show it. */
static double sweep(const td_stages *s, double *v, double *before) {
    const td_model *model = &s->task->model;
    double change = 0;
    memcpy(before, v, model->states * sizeof *v);
    td_sweep_values(model, s->policy, s->task->gamma, s->options->in_place ? v : before, v);
    for (size_t state = 0; s->curve && state < model->states; state++)
        if (is_measured(s, state)) change = fmax(change, fabs(v[state] - before[state]));
    return change;
}

/* A round of policy iteration (4.3). `change` gets the number of states whose action changed. */
static td_status iterate(const td_stages *s, td_stage now, double *v, double *change,
                         td_error *error) {
    const td_model *model = &s->task->model;
    if (now.number > 0) *change = (double)td_improve_policy(model, now.is_best, now.policy);
    const td_status status = td_evaluate_policy(model, now.policy, s->task->gamma, NULL, v, error);
    TRY(now.number > 0 ? status : td_in_context(status, "the --policy to start from", error));
    td_mark_best_actions(model, s->task->gamma, v, now.is_best);
    return TD_OK;
}

/* At gamma 1 a loop that pays nothing ties with any way out, so a policy that leaves it at a loss
 * never gives that up. */
static td_status check_has_arrived(const td_stages *s, const double *v, td_error *error) {
    const td_model *model = &s->task->model;
    if (s->task->gamma != 1) return TD_OK;
    const double largest = td_largest_size(v, model->states);
    for (size_t state = 0; state < model->states; state++)
        if (s->exact[state] - v[state] > 1e-6 * largest)
            return td_fail(error,
                           "at gamma 1, policy iteration stops short of the best policy in state "
                           "'%s', as a loop that pays nothing ties with its action; use a --gamma "
                           "below 1, or leave out --iterations",
                           td_state_label(model->env, state).text);
    return TD_OK;
}

static td_status start(const td_stages *s, td_stage *now, double **v, double **before,
                       td_error *error) {
    const td_options *o = s->options;
    const td_model *model = &s->task->model;
    td_setup first = td_bare_setup(s->task, TD_STATE_VALUES, 0);
    /* A horizon's --init is what the last state is worth, which is nothing by default. */
    const td_options asked = {.init = o->init || !o->horizon ? o->init : "0"};
    TRY(td_represent_values(s->arena, s->task, &asked, &first, error));
    ALLOCATE(s->arena, *before, model->states);
    *v = first.initial + 1;
    *now = (td_stage){0, *v, o->horizon ? *before : *v,
                      .policy = o->horizon || o->iterations ? s->policy : NULL};
    if (o->iterations) ALLOCATE(s->arena, now->is_best, model->pairs);
    return TD_OK;
}

td_status td_run_stages(td_stages *s, td_error *error) {
    const td_options *o = s->options;
    uint64_t last = 0;
    td_stage now;
    double *v = NULL, *before = NULL, change = NAN;
    TRY(count_stages(o, &last, error));
    TRY(start(s, &now, &v, &before, error));
    td_progress progress =
        TD_PROGRESS(((td_listener){o->progress, o->progress_data}), (double)last);
    for (size_t k = 0, taken = 0; k <= last; k++) {
        now.number = (double)k;
        if (o->iterations)
            TRY(iterate(s, now, v, &change, error));
        else if (k)
            change = sweep(s, v, before);
        const bool is_stable = o->iterations && change == 0,
                   is_asked = taken < o->at.count && now.number == o->at.items[taken];
        taken += is_asked;
        if (is_stable) TRY(check_has_arrived(s, v, error));
        if (s->curve) TRY(put_curve_row(s, now, change, error));
        if (is_stable && !o->at.count) break; /* this stage repeats the one before */
        if (is_asked || k == last || (s->keeps_all && !o->at.count && (k || !o->horizon)))
            TRY(keep(s, now, error));
        TRY(td_tick(&progress, 1, error));
    }
    return TD_OK;
}

td_status td_view_stage(td_arena *arena, const td_task *task, const td_stage *stage, td_view *view,
                        td_error *error) {
    td_stage s = *stage;
    if (!s.policy) {
        ALLOCATE(arena, s.policy, task->model.pairs);
        ALLOCATE(arena, s.is_best, task->model.pairs);
        td_mark_best_actions(&task->model, task->gamma, s.ahead, s.is_best);
        td_improve_policy(&task->model, s.is_best, s.policy);
    }
    *view = (td_view){s.policy, s.v, s.is_best};
    return TD_OK;
}
