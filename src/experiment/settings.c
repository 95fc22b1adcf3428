#include "experiment/settings.h"

#include "base/number.h"

#include <math.h>
#include <unistd.h>

const char *const td_policy_names[] = {"",        "uniform", "optimal", "greedy",
                                       "egreedy", "softmax", "linear",  NULL};
const char *const td_report_names[] = {"",       "curve",  "values",  "summary", "steps", "choices",
                                       "policy", "routes", "weights", "rows",    "model", NULL};
const char *const td_measure_names[] = {
    "",      "rms",    "return", "length", "reward", "episodes",       "td-error", "strength",
    "rmsve", "rmspbe", "value",  "mse",    "action", "average-reward", NULL};
const char *const td_behavior_names[] = {"", "target", "uniform", "optimal", "egreedy", NULL};
const char *const td_sampling_names[] = {"", "weighted", "ordinary", NULL};
const char *const td_score_names[] = {"", "mean", "final", NULL};

static const char *name_of(td_arena *arena, const td_settings *settings, size_t i) {
    const td_setting *s = &settings->items[i];
    const td_combination *c = &settings->combinations[i];
    const char *name = td_method_names[s->method];
    for (td_list_kind list = 0; name && list < TD_LISTS; list++)
        if (settings->shows[list] && list == TD_BASIS_LIST)
            name = td_format(arena, "%s basis=%s", name, c->basis);
        else if (list == TD_EPSILON_LIST && c->falling_epsilon.averages)
            name = td_format(arena, "%s epsilon=%s", name, td_alpha_label(c->falling_epsilon).text);
        else if (settings->shows[list] && !isnan(c->numbers[list]))
            name =
                td_format(arena, "%s %s=" TD_NUMBER, name, td_list_names[list], c->numbers[list]);
    if (!name || td_method_of(s)->batch == TD_ALWAYS_BATCH) return name;
    if (s->update == TD_BATCH) return td_format(arena, "%s batch", name);
    return td_format(arena, "%s alpha=%s", name,
                     settings->anneals_alpha   ? "annealed"
                     : settings->has_own_steps ? "auto"
                                               : td_alpha_label(s->alpha).text);
}

td_status td_name_settings(td_arena *arena, td_settings *settings, td_error *error) {
    ALLOCATE(arena, settings->names, settings->count);
    for (size_t i = 0; i < settings->count; i++)
        NEED(settings->names[i] = name_of(arena, settings, i));
    return TD_OK;
}

td_status td_list_bases(td_arena *arena, const char *text, td_texts *bases, td_error *error) {
    char *rest = text ? td_format(arena, "%s", text) : NULL;
    NEED(rest || !text);
    for (const bool is_file = text && access(text, F_OK) == 0; rest;)
        PUSH(arena, *bases, strsep(&rest, is_file ? "" : ","));
    return TD_OK;
}

/* The lists as one method sees them: those that it has no use for are empty. */
typedef struct {
    td_setting defaults;
    size_t alphas;
    td_numbers lists[TD_LISTS]; /* the bases have only a count */
} method_lists;

static bool takes(td_method method, size_t parameter) {
    return td_method_parameters[parameter].is_taken(td_named_method(method));
}

static method_lists lists_for(const td_options *o, td_setting s, td_method method, size_t bases) {
    const bool is_solved = td_named_method(method)->batch == TD_ALWAYS_BATCH;
    const td_numbers none = {0};
    s.method = method;
    if (is_solved) s = (td_setting){method, .update = TD_BATCH, .epsilon = s.epsilon};
    if (takes(method, TD_TRACE_PARAMETER)) s.trace = o->trace;
    if (takes(method, TD_SAMPLING_PARAMETER)) s.sampling = o->sampling;
    return (method_lists){s,
                          is_solved ? 0 : o->alpha_count,
                          {takes(method, TD_LAMBDA_PARAMETER) ? o->lambda : none,
                           takes(method, TD_N_PARAMETER) ? o->n_step : none,
                           {o->epsilon.items, td_count_epsilons(o)},
                           takes(method, TD_ETA_PARAMETER) ? o->eta : none,
                           takes(method, TD_FOLLOWON_PARAMETER) ? o->followon : none,
                           takes(method, TD_PLANNING_PARAMETER) ? o->planning : none,
                           o->gamma,
                           o->group_counts,
                           {NULL, bases}}};
}

/* Takes the next digit off a setting's number. */
static size_t take_digit(size_t *number, size_t count) {
    const size_t digit = *number % count;
    *number /= count;
    return digit;
}

/* Fills in a method's setting of that number, which is to be at `place` among them all. */
static td_status make_setting(const td_options *o, const method_lists *m, const td_texts *bases,
                              size_t number, size_t place, td_settings *settings, td_error *error) {
    static const td_list_kind fastest_first[TD_LISTS] = {
        TD_FOLLOWON_LIST, TD_ETA_LIST,   TD_PLANNING_LIST, TD_EPSILON_LIST, TD_N_LIST,
        TD_LAMBDA_LIST,   TD_GAMMA_LIST, TD_GROUPS_LIST,   TD_BASIS_LIST};
    td_setting *s = &settings->items[place];
    td_combination *c = &settings->combinations[place];
    const double *picked = c->numbers;
    c->tuning = place - number % (td_most(m->alphas, 1) * td_most(m->lists[TD_ETA_LIST].count, 1) *
                                  td_most(m->lists[TD_FOLLOWON_LIST].count, 1));
    *s = m->defaults;
    if (m->alphas) s->alpha = o->alphas[take_digit(&number, m->alphas)];
    for (const td_list_kind *list = fastest_first; list < fastest_first + TD_LISTS; list++) {
        const td_numbers numbers = m->lists[*list];
        const size_t digit = take_digit(&number, td_most(numbers.count, 1));
        const bool falls = *list == TD_EPSILON_LIST && numbers.count && digit >= o->epsilon.count;
        c->numbers[*list] = numbers.count && numbers.items && !falls ? numbers.items[digit] : NAN;
        if (falls)
            c->falling_epsilon = td_whole_alpha(o->falling_epsilons[digit - o->epsilon.count]);
        if (*list == TD_BASIS_LIST && numbers.count) c->basis = bases->items[digit];
    }
    if (!isnan(picked[TD_LAMBDA_LIST])) s->lambda = picked[TD_LAMBDA_LIST];
    if (!isnan(picked[TD_N_LIST])) s->n_step = (size_t)picked[TD_N_LIST];
    if (!isnan(picked[TD_EPSILON_LIST])) s->epsilon = picked[TD_EPSILON_LIST];
    if (!isnan(picked[TD_ETA_LIST])) s->eta = picked[TD_ETA_LIST];
    s->has_followon = !isnan(picked[TD_FOLLOWON_LIST]);
    if (s->has_followon) s->followon = picked[TD_FOLLOWON_LIST];
    TRY(td_check_setting(s, error));
    REFUSE_IF(c->falling_epsilon.numerator != 0 &&
                  !(c->falling_epsilon.averages && c->falling_epsilon.numerator > 0 &&
                    c->falling_epsilon.prior >= 0 && c->falling_epsilon.power > 0),
              "--epsilon %s is out of range; use A/(B+n)^P, with A and P above 0 and B at least 0",
              td_alpha_label(c->falling_epsilon).text);
    REFUSE_IF(td_method_of(s)->target == TD_LAMBDA_WEIGHTED && !o->lambda.count,
              "%s needs a lambda; add --lambda 0.9", td_method_names[s->method]);
    return TD_OK;
}

static td_status count_settings(const method_lists *m, size_t so_far, size_t *count,
                                td_error *error) {
    double product = (double)td_most(m->alphas, 1);
    for (td_list_kind list = 0; list < TD_LISTS; list++)
        product *= (double)td_most(m->lists[list].count, 1);
    REFUSE_IF(product + (double)so_far > TD_MAX_SETTINGS,
              "there are more than %d settings; use shorter lists", TD_MAX_SETTINGS);
    *count = (size_t)product;
    return TD_OK;
}

/* Refuses a parameter that none of the methods has. */
static td_status check_all_used(const td_options *o, const td_method *methods, size_t count,
                                td_update update, td_error *error) {
    const bool is_given[] = {[TD_LAMBDA_PARAMETER] = o->lambda.count,
                             [TD_N_PARAMETER] = o->n_step.count,
                             [TD_TRACE_PARAMETER] = o->trace != TD_ACCUMULATING,
                             [TD_ETA_PARAMETER] = o->eta.count,
                             [TD_FOLLOWON_PARAMETER] = o->followon.count,
                             [TD_PLANNING_PARAMETER] = o->planning.count,
                             [TD_SAMPLING_PARAMETER] = o->sampling};
    for (size_t parameter = 0; parameter < TD_METHOD_PARAMETERS; parameter++) {
        bool is_used = !is_given[parameter];
        for (size_t i = 0; i < count; i++) is_used |= takes(methods[i], parameter);
        if (!is_used) return td_refuse_parameter(*methods, parameter, error);
    }
    bool steps = false;
    for (size_t i = 0; i < count; i++) {
        const td_method_type *method = td_named_method(methods[i]);
        REFUSE_IF(update == TD_EXPECTED && method->batch == TD_ALWAYS_BATCH,
                  "%s has no updates to take the mean of; run it apart from --update expected",
                  method->name);
        steps |= method->batch != TD_ALWAYS_BATCH;
    }
    REFUSE_IF((update == TD_BATCH || !steps) && (o->alpha_count || o->anneal_alpha.count),
              "%s does not depend on alpha; leave out --%s",
              steps ? "the batch fixed point" : td_method_names[*methods],
              o->alpha_count ? "alpha" : "anneal");
    REFUSE_IF(!steps && o->update && o->update != TD_BATCH,
              "%s solves for its weights; leave out --update", td_method_names[*methods]);
    return TD_OK;
}

td_status td_list_settings(td_arena *arena, const td_options *o, td_setting defaults,
                           td_settings *settings, td_error *error) {
    const td_method *methods = o->method_count ? o->methods : &defaults.method;
    const size_t method_count = td_most(o->method_count, 1);
    td_texts bases = {0};
    REFUSE_IF(o->trace != TD_ACCUMULATING && !o->lambda.count,
              "--trace has no effect without traces; add --lambda 0.9");
    TRY(check_all_used(o, methods, method_count, defaults.update, error));
    TRY(td_list_bases(arena, o->basis, &bases, error));
    /* A single discount or basis is part of the problem, and not of a setting's name. */
    *settings =
        (td_settings){.shows = {o->lambda.count, o->n_step.count, td_count_epsilons(o),
                                o->eta.count, o->followon.count, o->planning.count,
                                o->gamma.count > 1, o->group_counts.count > 1, bases.count > 1},
                      .anneals_alpha = o->anneal_alpha.count};
    size_t count = 0;
    for (size_t i = 0; i < method_count; i++, settings->count += count) {
        const method_lists lists = lists_for(o, defaults, methods[i], bases.count);
        TRY(count_settings(&lists, settings->count, &count, error));
    }
    ALLOCATE(arena, settings->items, settings->count);
    ALLOCATE(arena, settings->combinations, settings->count);
    for (size_t i = 0, place = 0; i < method_count; i++) {
        const method_lists lists = lists_for(o, defaults, methods[i], bases.count);
        TRY(count_settings(&lists, 0, &count, error));
        for (size_t number = 0; number < count; number++)
            TRY(make_setting(o, &lists, &bases, number, place++, settings, error));
    }
    return TD_OK;
}

td_status td_read_gamma(const td_options *options, double fallback, double *gamma,
                        td_error *error) {
    *gamma = options->gamma.count ? options->gamma.items[0] : fallback;
    return td_check_gamma(*gamma, error);
}

td_status td_check_ranking(const td_options *o, td_report report, td_error *error) {
    REFUSE_IF((o->best || o->score) && report != TD_REPORT_SUMMARY,
              "--best and --score rank settings; use them with --report summary");
    return TD_OK;
}
