/* solve: exact values, and the sweeps of dynamic programming that lead to them. */
#include "base/number.h"
#include "base/threads.h"
#include "experiment/options.h"
#include "experiment/settings.h"
#include "experiment/setup.h"
#include "model/exact.h"
#include "model/reach.h"
#include "policy/fixed.h"
#include "report/policy_report.h"
#include "report/reports.h"

#include <math.h>

enum { DEFAULT_SWEEPS = 100, MOST_SWEEPS = 10000000, MOST_SNAPSHOT_VALUES = 20000000 };
enum { EDGES_WORTH_THREADS = 30000 };

typedef struct {
    td_arena *arena;
    const td_options *options;
    td_task task;
    td_setup setup;
    td_report report;
    bool optimal, on_show;
    double *v; /* [states], NaN where there is none, or the policy does not say */
    td_table *table;
} solution;

/* Solves for every state, unless the policy's file covers only those that episodes reach. */
static td_status find_values(void *data, td_error *error) {
    solution *s = data;
    const td_model *model = &s->task.model;
    td_setup *setup = &s->setup;
    const td_options *o = s->options;
    ALLOCATE(s->arena, s->v, model->states);
    if (s->optimal || td_follows_optimal(o->policy)) {
        ALLOCATE(s->arena, setup->policy, model->pairs);
        TRY(td_find_optimal(model, s->task.gamma, NULL, s->v, setup->policy, error));
        if (setup->epsilon == 0) return TD_OK;
        TRY(td_soften_policy(s->arena, model, setup->policy, setup->epsilon, &setup->policy,
                             error));
    } else {
        TRY(td_fix_policy(s->arena, &s->task, o, setup, error));
    }
    double total = 0, live = 0;
    for (size_t pair = 0; pair < model->pairs; pair++) total += setup->policy[pair];
    for (size_t state = 0; state < model->states; state++)
        live += td_action_count(model, state) > 0;
    const bool *within = total < live - 1e-3 ? setup->reachable : NULL;
    TRY(td_evaluate_policy(model, setup->policy, s->task.gamma, within, s->v, error));
    for (size_t state = 0; within && state < model->states; state++)
        if (!within[state]) s->v[state] = NAN;
    return TD_OK;
}

static td_status put_curve_row(const solution *s, uint64_t sweep, const double *v,
                               const double *before, td_error *error) {
    double sum = 0, count = 0, change = sweep ? 0 : NAN;
    for (size_t state = 0; state < s->task.model.states; state++) {
        if (!td_action_count(&s->task.model, state) || isnan(s->v[state])) continue;
        sum += TD_SQUARED_ERROR(v[state], s->v[state]);
        count++;
        if (sweep) change = fmax(change, fabs(v[state] - before[state]));
    }
    TRY(td_put_number(s->table, (double)sweep, error));
    TRY(td_put_number(s->table, sqrt(sum / count), error));
    return td_put_number(s->table, change, error);
}

/* Sweeps from the initial values. It writes the curve, or keeps [at][states] snapshots. */
static td_status sweep(solution *s, td_numbers at, double **snapshots, td_error *error) {
    const td_options *o = s->options;
    const td_model *model = &s->task.model;
    td_setup start = td_bare_setup(&s->task, TD_STATE_VALUES, 0);
    td_progress progress =
        TD_PROGRESS(((td_listener){o->progress, o->progress_data}), at.items[at.count - 1]);
    for (size_t i = 0; i < at.count; i++)
        REFUSE_IF(!(at.items[i] >= 0 &&
                    at.items[i] <=
                        (o->sweeps ? (double)td_least(o->sweeps, MOST_SWEEPS) : MOST_SWEEPS)) ||
                      at.items[i] != floor(at.items[i]) || (i && at.items[i] <= at.items[i - 1]),
                  "sweep " TD_NUMBER
                  " is out of place; give rising whole numbers up to --sweeps, and at most %d",
                  at.items[i], MOST_SWEEPS);
    REFUSE_IF(at.count > MOST_SNAPSHOT_VALUES / model->states,
              "the result would have more than %d numbers; use fewer snapshots",
              MOST_SNAPSHOT_VALUES);
    TRY(td_represent_values(s->arena, &s->task, o, &start, error));
    double *v = start.initial + 1, *before = NULL;
    ALLOCATE(s->arena, before, model->states);
    ALLOCATE(s->arena, *snapshots, at.count * model->states);
    for (size_t k = 0, taken = 0; taken < at.count; k++) {
        memcpy(before, v, model->states * sizeof *v);
        if (k)
            td_sweep_values(model, s->optimal ? NULL : s->setup.policy, s->task.gamma,
                            o->in_place ? v : before, v);
        if (s->report == TD_REPORT_CURVE) TRY(put_curve_row(s, k, v, before, error));
        if ((double)k == at.items[taken])
            memcpy(*snapshots + taken++ * model->states, v, model->states * sizeof *v);
        TRY(td_tick(&progress, 1, error));
    }
    return TD_OK;
}

static td_status report_values(solution *s, td_numbers at, td_error *error) {
    const td_model *model = &s->task.model;
    const td_values values = s->setup.values;
    const bool by_pair = values == TD_ACTION_VALUES, with_best = s->optimal && !by_pair;
    double *snapshots = NULL;
    if (at.count) TRY(sweep(s, at, &snapshots, error));
    TRY(td_start_value_rows(s->table, by_pair, error));
    TRY(td_add_column(s->table, at.count ? "exact" : "value", error));
    for (size_t i = 0; i < at.count; i++)
        TRY(td_add_column(s->table, td_format(s->arena, "sweep=%.0f", at.items[i]), error));
    s->table->chart.y_column = s->table->columns.count - 1;
    if (with_best) TRY(td_add_column(s->table, "action", error));

    for (size_t key = 1; key < s->setup.keys; key++) {
        const size_t state = td_state_of_key(model, values, key);
        if (!td_action_count(model, state)) continue;
        TRY(td_put_key(s->table, &s->task, values, key, error));
        for (size_t i = 0; i <= at.count; i++) {
            const double *v = i ? snapshots + (i - 1) * model->states : s->v;
            TRY(td_put_number(
                s->table, by_pair ? td_action_value(model, key - 1, s->task.gamma, v) : v[state],
                error));
        }
        if (with_best)
            TRY(td_put_text(
                s->table,
                td_action_label(model->env, state,
                                model->action_of[td_likeliest_pair(model, s->setup.policy, state)])
                    .text,
                error));
    }
    for (size_t i = 0; i < at.count; i++)
        TRY(td_draw_view(s->table, model, (td_view){s->setup.policy, snapshots + i * model->states},
                         td_table_heading(s->table, s->table->chart.label_columns + 1 + i), false,
                         error));
    return td_draw_view(s->table, model, (td_view){s->setup.policy, s->v},
                        at.count ? "exact" : NULL, false, error);
}

static td_status report(solution *s, td_error *error) {
    const td_options *o = s->options;
    const td_model *model = &s->task.model;
    const td_numbers last = TD_NUMBERS(o->sweeps ? (double)o->sweeps : DEFAULT_SWEEPS);
    td_routes routes = {.arena = s->arena};
    double start_value = 0, *unused = NULL;
    switch (s->report) {
    case TD_REPORT_VALUES:
        return report_values(s, o->at.count || !s->on_show ? o->at : last, error);
    case TD_REPORT_POLICY:
        return td_report_policy(s->table, model, (td_view){s->setup.policy, s->v}, error);
    case TD_REPORT_ROUTES:
        TRY(td_count_routes(&routes, model, (td_view){s->setup.policy, s->v}, error));
        return td_report_routes(s->table, &routes, NULL, 1, error);
    case TD_REPORT_CURVE:
        s->table->chart.kind = TD_CURVE_CHART;
        s->table->chart.label_columns = 1;
        s->table->chart.y_label = "size of error or change";
        TRY(td_add_columns(s->table, (const char *[]){"sweep", "rms", "largest_change", NULL},
                           error));
        return sweep(s, last, &unused, error);
    default:
        for (const td_edge *start = model->starts; start < model->starts + model->start_count;
             start++)
            start_value += start->probability * s->v[start->next];
        TRY(td_add_column(s->table, "start_value", error));
        return td_put_number(s->table, start_value, error);
    }
}

static bool is_goal(const td_model *model, size_t state) {
    const td_env *env = model->env;
    return env->layout.mark && state < model->states && env->layout.mark(env->data, state) == 'G';
}

/* A goal that is cut off leaves values that are right, but are not what the map's author meant. */
static td_status note_unreachable_goal(const solution *s, td_error *error) {
    const td_model *model = &s->task.model;
    size_t goal = 0;
    while (goal < model->states && !is_goal(model, goal)) goal++;
    if (goal == model->states) return TD_OK;
    bool *reachable = NULL;
    TRY(td_find_reachable(s->arena, model, NULL, &reachable, error));
    for (size_t pair = 0; pair < model->pairs; pair++)
        for (const td_edge *e = td_edges_begin(model, pair); e < td_edges_end(model, pair); e++)
            if (reachable[model->state_of[pair]] && e->ends && is_goal(model, e->next))
                return TD_OK;
    s->table->note = "the goal cannot be reached from the start";
    return TD_OK;
}

static td_status check(const solution *s, td_error *error) {
    const td_options *o = s->options;
    REFUSE_IF(!td_lists_outcomes(&s->task),
              "%s does not list its outcomes, so it cannot be solved; use predict or control",
              s->task.env->name);
    REFUSE_IF(s->optimal && (o->policy || o->policy_file || o->epsilon.count),
              "--optimal finds its own policy; for a softened one use --policy optimal --epsilon");
    REFUSE_IF(o->epsilon.count > 1 || !(s->setup.epsilon >= 0 && s->setup.epsilon <= 1),
              "solve takes one --epsilon from 0 to 1");
    REFUSE_IF(o->values && s->report != TD_REPORT_VALUES,
              "--values has no effect here; use state or action with --report values");
    REFUSE_IF(!s->on_show && (o->init || o->in_place),
              "--init and --in-place are for iterating; add --sweeps");
    REFUSE_IF(s->on_show && s->report != TD_REPORT_VALUES &&
                  (s->report != TD_REPORT_CURVE || o->at.count),
              "use --sweeps with --report values or curve, and --at with values");
    REFUSE_IF((s->report == TD_REPORT_POLICY || s->report == TD_REPORT_ROUTES) && !s->optimal &&
                  o->policy <= TD_UNIFORM && !o->policy_file && (o->policy || !s->task.env->policy),
              "the uniform policy has no route; add --optimal");
    return TD_OK;
}

static td_status solve(const td_env *env, const td_options *o, td_table **table, td_error *error) {
    SCOPED_ARENA(arena);
    solution s = {.arena = &arena,
                  .options = o,
                  .report = o->report ? o->report : TD_REPORT_VALUES,
                  .optimal = o->optimal};
    s.on_show = o->sweeps || o->at.count || s.report == TD_REPORT_CURVE;
    TRY(td_open_task(&arena, env, o, &s.task, error));
    s.setup = td_bare_setup(&s.task, o->values ? o->values : TD_STATE_VALUES,
                            o->epsilon.count ? o->epsilon.items[0] : td_default_epsilon(o->policy));
    TRY(check(&s, error));
    const bool is_large = s.task.model.first_edge[s.task.model.pairs] > EDGES_WORTH_THREADS;
    TRY(td_share_tasks(is_large ? td_count_threads(o->threads) : 1, find_values, &s, error));
    TRY(td_new_table(&arena, &s.table, error));
    s.table->threads = td_count_threads(o->threads);
    TRY(report(&s, error));
    TRY(note_unreachable_goal(&s, error));
    TRY(td_table_set_title(s.table, s.task.env->name, error));
    return td_keep_table(s.table, table, error);
}

static void free_table(void *table) { td_table_free(table); }

td_status td_solve(const td_env *env, const td_options *o, td_table **table, td_error *error) {
    USE_C_LOCALE;
    SCOPED_ARENA(arena);
    *table = NULL;
    TRY(td_check_options(TD_SOLVE, o, error));
    if (o->gamma.count < 2) return solve(env, o, table, error);
    REFUSE_IF(o->sweeps || o->at.count, "sweeps are shown for one discount; give a single --gamma");
    VECTOR(const td_table *) tables = {0};
    td_texts labels = {0};
    for (size_t i = 0; i < o->gamma.count; i++) {
        td_options one = *o;
        td_table *part = NULL;
        one.gamma = (td_numbers){&o->gamma.items[i], 1};
        TRY(solve(env, &one, &part, error));
        TRY(td_on_clear(&arena, free_table, part, error));
        PUSH(&arena, tables, part);
        PUSH(&arena, labels, td_format(&arena, "gamma=" TD_NUMBER, o->gamma.items[i]));
        NEED(labels.items[i]);
    }
    td_table *joined = NULL;
    TRY(td_table_join(tables.items, labels.items, tables.count, &joined, error));
    const td_status status = td_table_set_title(joined, tables.items[0]->chart.title, error);
    if (status == TD_OK)
        *table = joined;
    else
        td_table_free(joined);
    return status;
}
