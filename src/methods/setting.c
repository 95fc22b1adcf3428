#include "methods/setting.h"

#include "base/number.h"

#include <stdio.h>

const char *const td_trace_names[] = {"accumulating", "replacing", "true-online", NULL};
const char *const td_update_names[] = {"online", "episode", "batch", NULL};

bool td_waits_for_ending(const td_setting *setting) {
    return td_method_of(setting)->target >= TD_RETURN || setting->update == TD_PER_EPISODE;
}

static td_status check_ranges(const td_setting *s, td_error *error) {
    if ((size_t)s->method >= TD_NAMED_METHOD_COUNT || (size_t)s->trace > TD_TRUE_ONLINE ||
        (size_t)s->update > TD_BATCH)
        return td_misuse(error, "the method, trace or update is not one of those in learner.h");
    const double alpha = s->alpha.averages ? s->alpha.prior : s->alpha.size;
    if (!(alpha >= 0 && alpha <= TD_MAX_ALPHA))
        return td_misuse(error, "--alpha %g is out of range; use 0 to " TD_NUMBER, alpha,
                         TD_MAX_ALPHA);
    if (!(s->lambda >= 0 && s->lambda <= 1))
        return td_misuse(error, "--lambda %g is out of range; use 0 to 1", s->lambda);
    if (!(s->epsilon >= 0 && s->epsilon <= 1))
        return td_misuse(error, "--epsilon %g is out of range; use 0 to 1", s->epsilon);
    return TD_OK;
}

/* Ends a message with the names of the methods that `take` an option. */
static td_status offer_methods(bool (*take)(const td_method_type *), td_error *error) {
    const char *names[TD_NAMED_METHOD_COUNT + 1] = {0};
    for (td_method m = 0; td_method_names[m]; m++)
        names[m] = take(td_named_method(m)) ? td_method_names[m] : "";
    return td_offer(names, error);
}

static bool looks_further(const td_method_type *method) { return method->looks_further; }

td_status td_check_setting(const td_setting *s, bool has_lambda, bool has_n, td_error *error) {
    TRY(check_ranges(s, error));
    const td_method_type *named = td_named_method(s->method), *method = td_method_of(s);
    const struct {
        bool is_given, (*is_taken)(const td_method_type *);
        const char *what, *option;
    } parameters[] = {{has_lambda || s->lambda > 0, td_takes_lambda, "lambda", "lambda"},
                      {has_n || s->n_step > 1, looks_further, "n", "n-step"},
                      {s->trace != TD_ACCUMULATING, looks_further, "traces", "trace"}};
    for (size_t i = 0; i < COUNT_OF(parameters); i++) {
        if (!parameters[i].is_given || parameters[i].is_taken(named)) continue;
        td_set_message(error, "%s has no %s; use --%s with", named->name, parameters[i].what,
                       parameters[i].option);
        return offer_methods(parameters[i].is_taken, error);
    }
    REFUSE_IF(s->lambda > 0 && s->n_step > 1,
              "--lambda and --n-step are two ways to look further ahead; use one");
    REFUSE_IF(!method->averages_and_waits && (s->update != TD_ONLINE || s->alpha.averages),
              "%s needs online updates and a step size other than 1/n; use one such as --alpha 0.1",
              method->name);
    REFUSE_IF(s->update == TD_BATCH && !method->batch,
              "%s has no batch fixed point; update online, with a step such as --alpha 0.1",
              method->name);
    REFUSE_IF(s->alpha.averages && s->update == TD_PER_EPISODE,
              "steps of 1/n summed over an episode overshoot the average; use --update online");
    return TD_OK;
}

td_status td_check_gamma(double gamma, td_error *error) {
    if (gamma >= 0 && gamma <= 1) return TD_OK;
    return td_misuse(error, "--gamma %g is out of range; use 0 to 1", gamma);
}

td_label td_alpha_label(td_alpha alpha) {
    td_label label = {"1/n"};
    if (!alpha.averages)
        snprintf(label.text, sizeof label.text, TD_NUMBER, alpha.size);
    else if (alpha.prior > 0)
        snprintf(label.text, sizeof label.text, "1/(n+" TD_NUMBER ")", alpha.prior);
    return label;
}
