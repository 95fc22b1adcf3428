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
    for (td_method_parameter list = 0; name && list < TD_LISTS; list++)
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

/* A setting's number is written in mixed radix, with a digit for alpha and one for each list. */
typedef struct {
    td_setting defaults;
    size_t alphas;
    td_numbers lists[TD_LISTS]; /* the bases have only a count */
} setting_lists;

static setting_lists asked_lists(const td_options *o, td_setting defaults, size_t bases) {
#define ASKED_ROW(name, list, ...) [list] = o->name,
    return (setting_lists){defaults,
                           o->alpha_count,
                           {[TD_LAMBDA_LIST] = o->lambda,
                            [TD_N_LIST] = o->n_step,
                            [TD_EPSILON_LIST] = {o->epsilon.items, td_count_epsilons(o)},
                            [TD_PLANNING_LIST] = o->planning,
                            [TD_GAMMA_LIST] = o->gamma,
                            [TD_GROUPS_LIST] = o->group_counts,
                            [TD_BASIS_LIST] = {NULL, bases},
                            TD_TUNED_PARAMETERS(ASKED_ROW)}};
}

/* Empties the lists that a method has no use for. */
static setting_lists lists_for(const td_options *o, setting_lists m, td_method method) {
    m.defaults.method = method;
    if (td_named_method(method)->batch == TD_ALWAYS_BATCH) {
        m.defaults = (td_setting){method, .update = TD_BATCH, .epsilon = m.defaults.epsilon};
        m.alphas = 0;
    }
    if (td_takes(method, TD_TRACE_CHOICE)) m.defaults.trace = o->trace;
    if (td_takes(method, TD_SAMPLING_CHOICE)) m.defaults.sampling = o->sampling;
    for (td_method_parameter list = 0; list < TD_LISTS; list++)
        if (!td_takes(method, list)) m.lists[list] = (td_numbers){0};
    return m;
}

/* Takes the next digit off a setting's number. */
static size_t take_digit(size_t *number, size_t count) {
    const size_t digit = *number % count;
    *number /= count;
    return digit;
}

/* Fills in a method's setting of that number, which is to be at `place` among them all. */
static td_status make_setting(const td_options *o, const setting_lists *m, const td_texts *bases,
                              size_t number, size_t place, td_settings *settings, td_error *error) {
    static const td_method_parameter fastest_first[TD_LISTS] = {
        TD_TUNED_PARAMETERS(TD_PARAMETER_LIST) TD_PLANNING_LIST,
        TD_EPSILON_LIST,
        TD_N_LIST,
        TD_LAMBDA_LIST,
        TD_GAMMA_LIST,
        TD_GROUPS_LIST,
        TD_BASIS_LIST};
    td_setting *s = &settings->items[place];
    td_combination *c = &settings->combinations[place];
    const double *picked = c->numbers;
    size_t tunings = td_most(m->alphas, 1);
    for (td_method_parameter list = 0; list < TD_LISTS; list++)
        if (td_is_tuned(list)) tunings *= td_most(m->lists[list].count, 1);
    c->tuning = place - number % tunings;
    *s = m->defaults;
    if (m->alphas) s->alpha = o->alphas[take_digit(&number, m->alphas)];
    for (const td_method_parameter *list = fastest_first; list < fastest_first + TD_LISTS; list++) {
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
#define SET_ROW(name, list, what, most, given, ...)                                                \
    if (!isnan(picked[list])) s->given = true, s->name = picked[list];
    TD_TUNED_PARAMETERS(SET_ROW)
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

static td_status count_settings(const setting_lists *m, size_t so_far, size_t *count,
                                td_error *error) {
    double product = (double)td_most(m->alphas, 1);
    for (td_method_parameter list = 0; list < TD_LISTS; list++)
        product *= (double)td_most(m->lists[list].count, 1);
    REFUSE_IF(product + (double)so_far > TD_MAX_SETTINGS,
              "there are more than %d settings; use shorter lists", TD_MAX_SETTINGS);
    *count = (size_t)product;
    return TD_OK;
}

/* Refuses a parameter that none of the methods has. */
static td_status check_all_used(const td_options *o, const setting_lists *asked,
                                const td_method *methods, size_t count, td_error *error) {
    const td_update update = asked->defaults.update;
    bool is_given[TD_PARAMETER_COUNT] = {
        [TD_TRACE_CHOICE] = o->trace != TD_ACCUMULATING, [TD_SAMPLING_CHOICE] = o->sampling};
    for (td_method_parameter list = 0; list < TD_LISTS; list++)
        is_given[list] = asked->lists[list].count;
    for (td_method_parameter p = 0; p < TD_PARAMETER_COUNT; p++) {
        bool is_used = !is_given[p];
        for (size_t i = 0; i < count; i++) is_used |= td_takes(methods[i], p);
        if (!is_used) return td_refuse_parameter(*methods, p, error);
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
    TRY(td_list_bases(arena, o->basis, &bases, error));
    const setting_lists asked = asked_lists(o, defaults, bases.count);
    TRY(check_all_used(o, &asked, methods, method_count, error));
    *settings = (td_settings){.anneals_alpha = o->anneal_alpha.count};
    /* A single discount, grouping or basis is part of the problem, and not of a setting's name. */
    for (td_method_parameter list = 0; list < TD_LISTS; list++)
        settings->shows[list] = asked.lists[list].count > (list >= TD_GAMMA_LIST ? 1 : 0);
    size_t count = 0;
    for (size_t i = 0; i < method_count; i++, settings->count += count) {
        const setting_lists lists = lists_for(o, asked, methods[i]);
        TRY(count_settings(&lists, settings->count, &count, error));
    }
    ALLOCATE(arena, settings->items, settings->count);
    ALLOCATE(arena, settings->combinations, settings->count);
    for (size_t i = 0, place = 0; i < method_count; i++) {
        const setting_lists lists = lists_for(o, asked, methods[i]);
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
