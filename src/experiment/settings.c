#include "experiment/settings.h"

#include "base/number.h"

#include <math.h>

const char *const td_policy_names[] = {"",        "uniform", "optimal", "greedy",
                                       "egreedy", "softmax", "linear",  NULL};
const char *const td_report_names[] = {"",        "curve",  "values", "summary", "steps",
                                       "choices", "policy", "routes", NULL};
const char *const td_measure_names[] = {"",         "rms",      "return",   "length", "reward",
                                        "episodes", "td-error", "strength", NULL};
const char *const td_score_names[] = {"", "mean", "final", NULL};

static const char *name_of(td_arena *arena, const td_options *o, const td_setting *s) {
    const char *name = td_method_names[s->method];
    if (o->lambda.count) name = td_format(arena, "%s lambda=" TD_NUMBER, name, s->lambda);
    if (name && o->n_step.count) name = td_format(arena, "%s n=%zu", name, s->n_step);
    if (name && o->epsilon.count)
        name = td_format(arena, "%s epsilon=" TD_NUMBER, name, s->epsilon);
    if (!name) return NULL;
    if (s->update == TD_BATCH) return td_format(arena, "%s batch", name);
    return td_format(arena, "%s alpha=%s", name,
                     o->anneal_alpha.count ? "annealed" : td_alpha_label(s->alpha).text);
}

/* Takes the next digit off a setting's number. */
static size_t take_digit(size_t *number, size_t count) {
    const size_t digit = *number % count;
    *number /= count;
    return digit;
}

static td_status make_setting(const td_options *o, size_t number, td_setting *s, td_error *error) {
    if (o->alpha_count) s->alpha = o->alphas[take_digit(&number, o->alpha_count)];
    if (o->epsilon.count) s->epsilon = o->epsilon.items[take_digit(&number, o->epsilon.count)];
    if (o->n_step.count) {
        const double n = o->n_step.items[take_digit(&number, o->n_step.count)];
        REFUSE_IF(!(n >= 1 && n <= TD_MAX_N_STEP && n == floor(n)),
                  "--n-step %g is out of range; use a whole number from 1 to %.0f", n,
                  TD_MAX_N_STEP);
        s->n_step = (size_t)n;
    }
    if (o->lambda.count) s->lambda = o->lambda.items[take_digit(&number, o->lambda.count)];
    if (o->method_count) s->method = o->methods[number];
    s->trace = o->trace;
    TRY(td_check_setting(s, o->lambda.count, o->n_step.count, error));
    REFUSE_IF(td_method_of(s)->target == TD_LAMBDA_WEIGHTED && !o->lambda.count,
              "%s needs a lambda; add --lambda 0.9", td_method_names[s->method]);
    return TD_OK;
}

td_status td_list_settings(td_arena *arena, const td_options *o, td_setting defaults,
                           td_settings *settings, td_error *error) {
    REFUSE_IF(defaults.update == TD_BATCH && (o->alpha_count || o->anneal_alpha.count),
              "the batch fixed point does not depend on alpha; leave out --alpha");
    REFUSE_IF(o->trace != TD_ACCUMULATING && !o->lambda.count,
              "--trace has no effect without traces; add --lambda 0.9");
    const size_t counts[] = {o->method_count, o->alpha_count, o->lambda.count, o->n_step.count,
                             o->epsilon.count};
    *settings = (td_settings){.count = 1,
                              .alphas = o->alpha_count,
                              .lambdas = o->lambda.count,
                              .n_steps = o->n_step.count,
                              .epsilons = o->epsilon.count,
                              .anneals_alpha = o->anneal_alpha.count};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        REFUSE_IF(counts[i] > TD_MAX_SETTINGS / settings->count,
                  "there are more than %d settings; use shorter lists", TD_MAX_SETTINGS);
        settings->count *= td_most(counts[i], 1);
    }
    ALLOCATE(arena, settings->items, settings->count);
    ALLOCATE(arena, settings->names, settings->count);
    for (size_t i = 0; i < settings->count; i++) {
        settings->items[i] = defaults;
        TRY(make_setting(o, i, &settings->items[i], error));
        NEED(settings->names[i] = name_of(arena, o, &settings->items[i]));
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
