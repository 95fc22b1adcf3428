/* solve: exact values, and the stages of dynamic programming that lead to them. */
#include "base/number.h"
#include "base/threads.h"
#include "experiment/options.h"
#include "experiment/settings.h"
#include "experiment/stages.h"
#include "model/exact.h"
#include "model/reach.h"
#include "policy/fixed.h"
#include "report/policy_report.h"
#include "report/reports.h"

#include <math.h>

enum { EDGES_WORTH_THREADS = 30000 };

typedef struct {
    td_arena *arena;
    const td_options *options;
    td_task task;
    td_setup setup;
    td_report report;
    bool shows_stages;
    td_stages stages;
    /* The answer. Its values are NaN where there are none, or the policy does not say. */
    td_view view;
    const double *ahead; /* see td_stage */
    double average;
    td_table *table;
} solution;

/* All the states are solved, unless the policy's file covers only those that episodes reach. */
static td_status fix_policy(solution *s, td_error *error) {
    const td_model *model = &s->task.model;
    td_setup *setup = &s->setup;
    TRY(td_fix_policy(s->arena, &s->task, s->options, setup, error));
    double total = 0, live = 0;
    for (size_t pair = 0; pair < model->pairs; pair++) total += setup->policy[pair];
    for (size_t state = 0; state < model->states; state++)
        live += td_action_count(model, state) > 0;
    s->stages.policy = setup->policy;
    if (total < live - 1e-3 && !s->options->iterations) s->stages.within = setup->reachable;
    return TD_OK;
}

static td_status solve_without_horizon(solution *s, td_error *error) {
    const td_model *model = &s->task.model;
    const td_task *task = &s->task;
    const bool *within = s->stages.within;
    const bool is_softened = td_follows_optimal(s->options->policy) && s->setup.epsilon > 0;
    td_solution found;
    TRY(td_solve_task(s->arena, task, task->gamma, s->options->optimal ? NULL : s->stages.policy,
                      within, &found, error));
    if (is_softened) {
        TRY(td_soften_policy(s->arena, model, found.policy, s->setup.epsilon, &found.policy,
                             error));
        TRY(td_solve_task(s->arena, task, task->gamma, found.policy, NULL, &found, error));
    }
    if (!s->options->optimal) s->stages.policy = found.policy;
    for (size_t state = 0; within && state < model->states; state++)
        if (!within[state]) found.v[state] = NAN;
    bool *is_best = NULL;
    if (s->options->optimal && (s->report == TD_REPORT_POLICY || task->env->layout.rows)) {
        ALLOCATE(s->arena, is_best, model->pairs);
        td_mark_best_actions(model, task->gamma, found.v, is_best);
    }
    s->view = (td_view){found.policy, found.v, is_best};
    s->ahead = s->stages.exact = found.v;
    s->average = found.average;
    return TD_OK;
}

static td_status find_values(void *data, td_error *error) {
    solution *s = data;
    const td_options *o = s->options;
    td_stages *stages = &s->stages;
    if (o->iterations || !(o->optimal || td_follows_optimal(o->policy))) TRY(fix_policy(s, error));
    if (!o->horizon) TRY(solve_without_horizon(s, error));
    if (o->horizon || s->shows_stages) TRY(td_run_stages(stages, error));
    if (!o->horizon) return TD_OK;
    const td_stage *whole = &stages->kept.items[stages->kept.count - 1];
    s->ahead = whole->ahead;
    TRY(td_view_stage(s->arena, &s->task, whole, &s->view, error));
    if (o->at.count || s->report != TD_REPORT_POLICY) stages->kept.count = o->at.count;
    return TD_OK;
}

static td_status put_value(const solution *s, size_t key, const double *v, const double *ahead,
                           td_error *error) {
    if (s->setup.values != TD_ACTION_VALUES) return td_put_number(s->table, v[key - 1], error);
    const td_model *model = &s->task.model;
    const double q = td_action_value(model, key - 1, s->task.gamma, ahead) - s->average;
    return td_put_number(
        s->table, s->options->horizon && isnan(v[model->state_of[key - 1]]) ? NAN : q, error);
}

static td_status draw_values(const solution *s, td_error *error) {
    const td_model *model = &s->task.model;
    const size_t first = s->table->chart.label_columns, count = s->stages.kept.count;
    if (!count) return td_draw_view(s->table, model, s->view, NULL, false, error);
    const td_stage answer = {
        .v = s->view.v, .ahead = s->ahead, .policy = s->options->horizon ? s->stages.policy : NULL};
    for (size_t i = 0; s->task.env->layout.rows && i <= count; i++) {
        SCOPED_ARENA(scratch);
        td_view view;
        TRY(td_view_stage(&scratch, &s->task, i < count ? &s->stages.kept.items[i] : &answer, &view,
                          error));
        TRY(td_draw_view(s->table, model, view,
                         td_table_heading(s->table, i < count ? first + 1 + i : first), false,
                         error));
    }
    return TD_OK;
}

static td_status report_values(const solution *s, td_error *error) {
    const td_model *model = &s->task.model;
    const td_values values = s->setup.values;
    const td_stage *stages = s->stages.kept.items;
    const size_t count = s->stages.kept.count;
    const bool by_pair = values == TD_ACTION_VALUES, with_best = s->options->optimal && !by_pair;
    TRY(td_start_value_rows(s->table, by_pair, error));
    TRY(td_add_column(s->table, count && !s->options->horizon ? "exact" : "value", error));
    for (size_t i = 0; i < count; i++)
        TRY(td_add_column(
            s->table, td_format(s->arena, "%s=%.0f", td_stage_unit(s->options), stages[i].number),
            error));
    s->table->chart.y_column = s->table->columns.count - 1;
    if (with_best) TRY(td_add_column(s->table, "action", error));

    for (size_t key = 1; key < s->setup.keys; key++) {
        const size_t state = td_state_of_key(model, values, key);
        if (!td_action_count(model, state)) continue;
        TRY(td_put_key(s->table, &s->task, values, key, error));
        TRY(put_value(s, key, s->view.v, s->ahead, error));
        for (size_t i = 0; i < count; i++)
            TRY(put_value(s, key, stages[i].v, stages[i].ahead, error));
        if (!with_best) continue;
        const size_t action = model->action_of[td_likeliest_pair(model, s->view.policy, state)];
        TRY(td_put_text(s->table, td_action_label(model->env, state, action).text, error));
    }
    return draw_values(s, error);
}

/* With a horizon, the stages are listed as an episode meets them: the most steps left first. */
static td_status report_policies(const solution *s, td_error *error) {
    const size_t count = s->stages.kept.count;
    if (!count) return td_report_policy(s->table, &s->task.model, s->view, error);
    TRY(td_start_policy_stages(s->table, td_stage_unit(s->options), error));
    for (size_t i = 0; i < count; i++) {
        SCOPED_ARENA(scratch);
        const td_stage *stage = &s->stages.kept.items[s->options->horizon ? count - 1 - i : i];
        td_view view;
        TRY(td_view_stage(&scratch, &s->task, stage, &view, error));
        TRY(td_put_policy_stage(s->table, &s->task.model, view, stage->number, error));
    }
    return TD_OK;
}

static td_status report_summary(const solution *s, td_error *error) {
    const td_model *model = &s->task.model;
    double start_value = 0;
    for (const td_edge *start = model->starts; start < model->starts + model->start_count; start++)
        start_value += start->probability * s->view.v[start->next];
    TRY(td_add_columns(
        s->table,
        (const char *[]){"start_value", s->task.is_average ? "average_reward" : NULL, NULL},
        error));
    TRY(td_put_number(s->table, start_value, error));
    return s->task.is_average ? td_put_number(s->table, s->average, error) : TD_OK;
}

/* The stages write their own rows. */
static td_status start_curve(solution *s, td_error *error) {
    const td_options *o = s->options;
    s->stages.curve = s->table;
    s->table->chart.kind = TD_CURVE_CHART;
    s->table->chart.label_columns = 1;
    s->table->chart.y_label = "size of error or change";
    return td_add_columns(s->table,
                          (const char *[]){td_stage_unit(o), "rms",
                                           o->iterations ? "changed_states" : "largest_change",
                                           NULL},
                          error);
}

static td_status report(const solution *s, td_error *error) {
    td_routes routes = {.arena = s->arena};
    if (s->task.is_average && s->report != TD_REPORT_SUMMARY)
        TRY(td_add_note(
            s->table,
            td_format(&s->table->arena, "the average reward is " TD_NUMBER " a step", s->average),
            error));
    switch (s->report) {
    case TD_REPORT_VALUES: return report_values(s, error);
    case TD_REPORT_POLICY: return report_policies(s, error);
    case TD_REPORT_SUMMARY: return report_summary(s, error);
    case TD_REPORT_ROUTES:
        TRY(td_count_routes(&routes, &s->task.model, s->view, error));
        return td_report_routes(s->table, &routes, NULL, 1, error);
    default: return TD_OK;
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
        EACH_EDGE (e, model, pair)
            if (reachable[model->state_of[pair]] && e->ends && is_goal(model, e->next))
                return TD_OK;
    s->table->note = "the goal cannot be reached from the start";
    return TD_OK;
}

static td_status check_stages(const solution *s, td_error *error) {
    const td_options *o = s->options;
    const bool report_has_stages = s->report == TD_REPORT_VALUES || s->report == TD_REPORT_POLICY;
    REFUSE_IF(!!o->sweeps + !!o->iterations + !!o->horizon > 1,
              "--sweeps, --iterations and --horizon each count the stages; use one");
    REFUSE_IF(o->average && (s->shows_stages || o->horizon),
              "--average has no stages to show; leave it out, and use a --gamma");
    REFUSE_IF(o->iterations && (!o->optimal || td_follows_optimal(o->policy)),
              "--iterations improves a policy to the best; %s",
              o->optimal ? "start from another --policy"
                         : "add --optimal, and any --policy to start from");
    REFUSE_IF(o->horizon && (td_follows_optimal(o->policy) || s->report == TD_REPORT_CURVE ||
                             s->report == TD_REPORT_ROUTES),
              "with a horizon the best action changes at each step; use %s",
              td_follows_optimal(o->policy) ? "--optimal" : "--report values, policy or summary");
    REFUSE_IF((o->init && (o->iterations || !(s->shows_stages || o->horizon))) ||
                  (o->in_place && (o->iterations || o->horizon || !s->shows_stages)),
              "--init and --in-place are for sweeping; add --sweeps");
    REFUSE_IF(s->shows_stages && !report_has_stages &&
                  (s->report != TD_REPORT_CURVE || o->at.count),
              "this report shows no stages; use --report values or policy%s",
              o->at.count ? "" : " or curve");
    return TD_OK;
}

static td_status check(const solution *s, td_error *error) {
    const td_options *o = s->options;
    REFUSE_IF(!td_lists_outcomes(&s->task),
              "%s does not list its outcomes, so it cannot be solved; use predict or control",
              s->task.env->name);
    REFUSE_IF(o->optimal && !o->iterations && (o->policy || o->policy_file || o->epsilon.count),
              "--optimal finds its own policy; for a softened one use --policy optimal --epsilon");
    REFUSE_IF(o->epsilon.count > 1 || !(s->setup.epsilon >= 0 && s->setup.epsilon <= 1),
              "solve takes one --epsilon from 0 to 1");
    REFUSE_IF(o->values && s->report != TD_REPORT_VALUES,
              "--values has no effect here; use state or action with --report values");
    TRY(check_stages(s, error));
    REFUSE_IF((s->report == TD_REPORT_POLICY || s->report == TD_REPORT_ROUTES) && !o->optimal &&
                  (!s->shows_stages || o->horizon) && o->policy <= TD_UNIFORM && !o->policy_file &&
                  (o->policy || !s->task.env->policy),
              "the uniform policy has no route; add --optimal");
    return TD_OK;
}

static td_status solve(const td_env *env, const td_options *o, td_table **table, td_error *error) {
    SCOPED_ARENA(arena);
    solution s = {
        .arena = &arena, .options = o, .report = o->report ? o->report : TD_REPORT_VALUES};
    s.shows_stages = o->sweeps || o->iterations || o->at.count || s.report == TD_REPORT_CURVE;
    s.stages = (td_stages){&arena, o, &s.task,
                           .keeps_all = s.report == TD_REPORT_POLICY ? !o->sweeps : o->iterations};
    TRY(td_open_task(&arena, env, o, &s.task, error));
    s.setup = td_bare_setup(&s.task, o->values ? o->values : TD_STATE_VALUES,
                            o->epsilon.count ? o->epsilon.items[0] : td_default_epsilon(o->policy));
    TRY(check(&s, error));
    TRY(td_new_table(&arena, &s.table, error));
    if (s.report == TD_REPORT_CURVE) TRY(start_curve(&s, error));
    s.table->threads = td_count_threads(o->threads);
    const bool is_large = s.task.model.first_edge[s.task.model.pairs] > EDGES_WORTH_THREADS;
    TRY(td_share_tasks(is_large ? s.table->threads : 1, find_values, &s, error));
    TRY(report(&s, error));
    TRY(note_unreachable_goal(&s, error));
    TRY(td_name_coordinates(s.table, env->coordinate_names, error));
    TRY(td_table_set_title(s.table, s.task.env->name, error));
    return td_keep_table(s.table, table, error);
}

td_status td_solve(const td_env *env, const td_options *o, td_table **table, td_error *error) {
    USE_C_LOCALE;
    SCOPED_ARENA(arena);
    *table = NULL;
    TRY(td_check_options(TD_SOLVE, o, error));
    if (o->gamma.count < 2) return solve(env, o, table, error);
    REFUSE_IF(o->sweeps || o->iterations || o->at.count,
              "stages are shown for one discount; give a single --gamma");
    VECTOR(const td_table *) tables = {0};
    td_texts labels = {0};
    for (size_t i = 0; i < o->gamma.count; i++) {
        td_options one = *o;
        td_table *part = NULL;
        one.gamma = (td_numbers){&o->gamma.items[i], 1};
        TRY(solve(env, &one, &part, error));
        TRY(td_own_table(&arena, part, error));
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
