/* Options that have no effect on this problem or report, and combinations that make no sense. */
#include "base/number.h"
#include "drive/learners.h"
#include "experiment/network.h"
#include "experiment/plan.h"
#include "experiment/settings.h"
#include "io/replace.h"
#include "values/least_squares.h"

#include <math.h>

/* Years of work; more is a slip of the finger. */
static const double MOST_WORK = 1e14;

static td_status check_schedule(td_numbers schedule, const char *name, double least, double most,
                                bool also_fixed, td_error *error) {
    REFUSE_IF(schedule.count && also_fixed, "--anneal %s and --%s both set it; use one", name,
              name);
    for (size_t i = 0; i < schedule.count; i += 2)
        REFUSE_IF(i + 1 == schedule.count || !(schedule.items[i] >= 0) ||
                      (i && schedule.items[i] <= schedule.items[i - 2]) ||
                      !(schedule.items[i + 1] >= least && schedule.items[i + 1] <= most),
                  "--anneal %s needs rising times, each with a value from %g to %g", name, least,
                  most);
    return TD_OK;
}

static td_status check_policy(const td_plan *plan, const td_options *o, td_error *error) {
    const bool world = td_is_world(plan->task.env);
    REFUSE_IF(o->own_policy.choose && (o->policy || !(plan->follows_values || world)),
              "a policy callback needs control or a loaded learner, and no other policy");
    REFUSE_IF(
        o->own_policy.choose && td_is_continuous(plan->task.env),
        "a policy callback cannot be shown continuous states; give the problem a space.policy");
    REFUSE_IF(world && (o->behavior || o->behavior_file),
              "%s has no fixed policy but uniform, so --behavior has no effect; leave it out",
              plan->task.env->name);
    REFUSE_IF(o->sampling && !plan->setup_of[0]->is_off_policy && !o->behavior && !o->behavior_file,
              "--sampling has no effect where the target acts; add a --behavior");
    REFUSE_IF(plan->follows_values && (o->policy == TD_OPTIMAL || o->policy_file),
              "this policy would ignore the learned values; use --policy greedy, egreedy, softmax "
              "or linear");
    REFUSE_IF(!plan->follows_values && world &&
                  (o->policy > TD_UNIFORM || o->policy_file || o->epsilon.count),
              "%s has no fixed policy but uniform; use control, or play with --load",
              plan->task.env->name);
    REFUSE_IF((plan->follows_values ? td_count_epsilons(o) && plan->policy != TD_EGREEDY
                                    : o->epsilon.count && o->policy == TD_GREEDY &&
                                          o->behavior != TD_BEHAVE_EGREEDILY),
              "--epsilon has no effect on this policy; use --policy egreedy");
    REFUSE_IF(o->anneal_epsilon.count && !(plan->follows_values && plan->policy == TD_EGREEDY),
              "--anneal epsilon has no effect here; use control with --policy egreedy");
    REFUSE_IF((o->temperature.count || o->anneal_temperature.count) && plan->policy != TD_SOFTMAX,
              "a temperature has no effect on this policy; use --policy softmax");
    REFUSE_IF(o->temperature.count && !(o->temperature.items[0] >= 1e-300),
              "--temperature takes one number above 0; for 0, use --policy greedy");
    TRY(check_schedule(o->anneal_alpha, "alpha", 0, TD_MAX_ALPHA, o->alpha_count, error));
    TRY(check_schedule(o->anneal_epsilon, "epsilon", 0, 1, td_count_epsilons(o), error));
    return check_schedule(o->anneal_temperature, "temperature", 1e-300, 1e300, o->temperature.count,
                          error);
}

static td_status check_batch(const td_plan *plan, const td_options *o, const td_setting *s,
                             const td_setup *setup, td_error *error) {
    const bool has_sums = td_needs_sums(s, setup->features, setup->is_off_policy);
    REFUSE_IF(td_shows_steps(plan) || plan->measure == TD_MEASURE_TD_ERROR,
              "a batch fixed point is of all the episodes of one fixed policy, so it has no steps "
              "to show; use %s",
              td_method_of(s)->batch == TD_ALWAYS_BATCH ? "--method td" : "--update online");
    REFUSE_IF(!has_sums && (o->save || o->load),
              "a table's batch fixed point is of all its episodes, which cannot be saved or "
              "loaded; learn online by td, or use a --basis");
    REFUSE_IF(has_sums && setup->weight_count > TD_MAX_LEAST_SQUARES_WEIGHTS + 1,
              "least squares take at most %d weights, and here there are %zu; use fewer features, "
              "or learn online by td",
              TD_MAX_LEAST_SQUARES_WEIGHTS, setup->weight_count - 1);
    return TD_OK;
}

static td_status check_average(const td_plan *plan, const td_setting *s, const td_setup *setup,
                               td_error *error) {
    REFUSE_IF(
        td_method_of(s)->target > TD_NEXT_ACTIONS || s->update != TD_ONLINE,
        "--average learns online from each step's TD error; use td, sarsa or q-learning, with "
        "no --n-step or --update");
    REFUSE_IF(setup->is_off_policy,
              "--average is of the policy that acts; leave out --behavior, or give it as target");
    REFUSE_IF(td_method_of(s)->takes_followon && (!s->has_followon || s->followon == 1) &&
                  s->lambda < 1 && !plan->max_steps,
              "with no discount and no endings, the follow-on trace of %s grows without bound; add "
              "a --followon below 1, such as 0.5",
              td_method_of(s)->name);
    REFUSE_IF(plan->measure == TD_MEASURE_RMSPBE || plan->measure == TD_MEASURE_MSE,
              "differential values are fixed only up to a constant, which --measure %s would "
              "count; use rms",
              td_measure_names[plan->measure]);
    return TD_OK;
}

/* What drive/actions.c alone can do needs numbered actions, and most of it numbered states. */
static td_status check_actor(const td_plan *plan, const td_options *o, const td_setting *s,
                             const td_setup *setup, td_error *error) {
    const td_env *env = plan->task.env;
    const bool plans = td_method_of(s)->plans;
    const char *asked = plans                             ? td_method_of(s)->name
                        : o->exploring_starts             ? "--exploring-starts"
                        : o->falling_epsilon_count        ? "an --epsilon that falls with visits"
                        : o->measure == TD_MEASURE_ACTION ? "--measure action"
                                                          : NULL;
    REFUSE_IF((asked || o->details) && (td_is_world(env) || td_is_continuous(env)),
              "%s needs a list of the states, and %s has none; leave it out",
              asked ? asked : "--details", env->name);
    REFUSE_IF(plan->task.is_average && td_is_world(env),
              "--average needs numbered actions, and %s has after-states; use a --gamma",
              env->name);
    if (!asked && plan->task.is_average && plan->follows_values) asked = "--average in control";
    REFUSE_IF(asked && setup->values != TD_ACTION_VALUES,
              "%s needs action values; use a method such as sarsa or mc", asked);
    REFUSE_IF(o->exploring_starts && !td_lists_outcomes(&plan->task),
              "%s does not list its outcomes, so it cannot be started anywhere; leave out "
              "--exploring-starts",
              env->name);
    REFUSE_IF(plans && s->update != TD_ONLINE,
              "%s plans from each step at once; leave out --update", asked);
    REFUSE_IF(o->measure == TD_MEASURE_ACTION && o->own_policy.choose,
              "--measure action needs the policy's probabilities, and a callback gives none");
    REFUSE_IF(o->details &&
                  (setup->shape || s->update == TD_EXPECTED || plan->report != TD_REPORT_VALUES),
              "--details is for the sampled values of a table or features; use it with --report "
              "values, and no network or expected updates");
    REFUSE_IF((o->beta.count || o->measure == TD_MEASURE_AVERAGE_REWARD) && !plan->task.is_average,
              "--beta and --measure average-reward are of the average reward; add --average");
    return plan->task.is_average && plan->command != TD_PLAY ? check_average(plan, s, setup, error)
                                                             : TD_OK;
}

static td_status check_setting(const td_plan *plan, const td_options *o, const td_setting *s,
                               const td_setup *setup, td_error *error) {
    const td_method_type *method = td_method_of(s);
    const td_env *env = plan->task.env;
    TRY(check_actor(plan, o, s, setup, error));
    if (s->update == TD_BATCH) TRY(check_batch(plan, o, s, setup, error));
    if (setup->is_off_policy) TRY(td_check_off_policy(s, error));
    REFUSE_IF((method->needs_pi && td_is_world(env)) || (method->needs_xi && td_is_continuous(env)),
              "%s needs the policies' probabilities in every state, and %s has no list of them; "
              "use vtrace",
              method->name, env->name);
    REFUSE_IF(method->needs_probabilities && (o->own_policy.choose || !plan->policy),
              "%s needs the policy's probabilities, and a callback gives none; use sarsa",
              method->name);
    REFUSE_IF(method->target == TD_NEXT_ACTIONS && env->world.rewards > 1,
              "%s takes a single reward, and %s gives several; use td or sarsa", method->name,
              env->name);
    const bool reads_next_keys = method->target == TD_NEXT_ACTIONS && method->own[0].kind;
    REFUSE_IF((method->needs_coin || reads_next_keys) && setup->values != TD_ACTION_VALUES,
              "%s needs numbered actions, and %s has after-states; use q-learning", method->name,
              env->name);
    REFUSE_IF(td_records_values(plan) && setup->values != plan->setup_of[0]->values,
              "state values and action values have different rows; run the methods apart, or add "
              "--values action");
    if (plan->task.saved && !setup->shape)
        TRY(td_check_resumes(plan->task.saved, s, setup->gamma, o->load, error));
    if (!setup->shape) return TD_OK;
    REFUSE_IF(setup->is_off_policy,
              "a network learns only the policy that acts; add --behavior target, or use --basis");
    return td_check_net_setting(s, error);
}

static td_status check_measure(const td_plan *plan, const td_options *o, td_error *error) {
    const td_measure measure = plan->measure;
    const bool game = td_is_game(plan->task.env),
               has_opponent = o->opponent || o->own_opponent.choose;
    REFUSE_IF(!measure && (o->measure || (o->every && (plan->report != TD_REPORT_WEIGHTS ||
                                                       plan->command == TD_PLAY))),
              "--measure and --every have no effect on this report; use --report curve or summary");
    REFUSE_IF(plan->by_steps && (measure == TD_MEASURE_RETURN || measure == TD_MEASURE_LENGTH ||
                                 measure == TD_MEASURE_STRENGTH),
              "--measure %s is for whole episodes; with --steps use reward or episodes",
              td_measure_names[measure]);
    REFUSE_IF(o->update == TD_EXPECTED &&
                  ((measure && !td_is_of_values(measure)) || td_shows_steps(plan)),
              "sweeps of expected updates take no steps to show or measure; use --measure rms, or "
              "--report values or weights");
    REFUSE_IF(!plan->by_steps && measure == TD_MEASURE_EPISODES,
              "--measure episodes counts them against steps; add --steps");
    REFUSE_IF((has_opponent || measure == TD_MEASURE_STRENGTH) && !game,
              "%s has one player, so it has no opponent; use a game such as tictactoe",
              plan->task.env->name);
    REFUSE_IF((has_opponent || o->test_games) && measure != TD_MEASURE_STRENGTH &&
                  (plan->command != TD_PLAY || td_records_values(plan)),
              "--opponent and --test-games have no effect here; use them with play or the strength "
              "curve");
    return TD_OK;
}

static td_status check_report(const td_plan *plan, const td_options *o, td_error *error) {
    const td_report report = plan->report;
    const bool greedy = report == TD_REPORT_POLICY || report == TD_REPORT_ROUTES,
               single = td_is_single_run(plan);
    REFUSE_IF((single || plan->command == TD_PLAY) && plan->settings.count > 1,
              "%s is for one setting; give single values in place of lists%s",
              o->save ? "--save" : "this report",
              report == TD_REPORT_POLICY ? ", or compare them by --report routes" : "");
    REFUSE_IF(single && o->runs > 1, "%s is for one run; leave out --runs",
              o->save ? "--save" : "this report");
    REFUSE_IF(o->se && (greedy || td_shows_steps(plan)),
              "--se has no effect on this report; use --report curve, values or summary");
    REFUSE_IF(o->at.count && report != TD_REPORT_VALUES && report != TD_REPORT_WEIGHTS &&
                  report != TD_REPORT_CURVE,
              "--at takes snapshots of values; use it with --report values, weights or curve");
    REFUSE_IF(plan->settings.shows[TD_BASIS_LIST] && o->init &&
                  !td_read_typed_number(o->init, &(double){0}),
              "each basis has weights of its own; give --init one number, or a single --basis");
    REFUSE_IF(o->at.count && o->every, "--at and --every both say when to measure; use one");
    REFUSE_IF(report == TD_REPORT_WEIGHTS &&
                  (plan->settings.shows[TD_BASIS_LIST] || plan->settings.shows[TD_GROUPS_LIST]),
              "different features have different weights; give a single --basis or --groups");
    REFUSE_IF(report == TD_REPORT_WEIGHTS && !plan->setup_of[0]->features,
              "only linear features have weights to show; add --basis, or use --report values");
    TRY(td_check_ranking(o, report, error));
    REFUSE_IF(o->best && plan->measure == TD_MEASURE_VALUE && !plan->follows_values,
              "a larger value is no better an estimate, so --best cannot rank by it; use --measure "
              "mse:STATE");
    REFUSE_IF(
        greedy && !td_lists_outcomes(&plan->task) &&
            (report == TD_REPORT_ROUTES || plan->setup_of[0]->values != TD_ACTION_VALUES),
        "%s does not list its outcomes, so its routes are not known; use play with --report steps",
        plan->task.env->name);
    REFUSE_IF(td_records_values(plan) && td_is_world(plan->task.env) && plan->setup_of[0]->shape,
              "the states of %s cannot be listed; use --report choices or steps",
              plan->task.env->name);
    REFUSE_IF(td_records_values(plan) && plan->command == TD_PLAY &&
                  (!o->load || o->episodes || o->policy || o->max_steps || o->epsilon.count),
              "this report shows a saved learner as it is; give --load, and no --episodes, "
              "--policy or --max-steps");
    return TD_OK;
}

static td_status check_ply(const td_plan *plan, td_error *error) {
    const td_env *env = plan->task.env;
    const td_shape *shape = plan->setup_of[0]->shape;
    REFUSE_IF(!td_is_world(env), "--ply is for games, and %s is not one; use solve", env->name);
    REFUSE_IF(!plan->task.saved || td_records_values(plan) || plan->policy == TD_UNIFORM,
              "--ply improves the moves of a learner; %s",
              !plan->task.saved         ? "give --load"
              : td_records_values(plan) ? "use --report summary or choices"
                                        : "leave out --policy uniform");
    REFUSE_IF(env->world.move && !env->nth_move,
              "%s does not list the outcomes of its chance, so it cannot look ahead; give it an "
              "nth_move callback",
              env->name);
    for (size_t i = 0; shape && i < shape->pool_count; i++)
        REFUSE_IF(shape->pools[i].copies,
                  "a network with a context pool values only the moves at hand; leave out --ply");
    return TD_OK;
}

static td_status check_save(const td_plan *plan, const td_options *o, td_error *error) {
    td_saved next = plan->to_save;
    bool resumes = false;
    if (plan->task.saved) TRY(td_same_file(o->load, o->save, &resumes, error));
    /* A learner may be saved back to its own file even after its problem's file was renamed. */
    if (resumes) next.problem = plan->task.saved->problem;
    return td_check_save_path(o->save, &next, error);
}

td_status td_check_plan(const td_plan *plan, const td_options *o, td_error *error) {
    TRY(check_policy(plan, o, error));
    TRY(check_measure(plan, o, error));
    TRY(check_report(plan, o, error));
    if (plan->ply) TRY(check_ply(plan, error));
    for (size_t i = 0; i < plan->settings.count; i++)
        TRY(check_setting(plan, o, &plan->settings.items[i], plan->setup_of[i], error));
    REFUSE_IF((double)plan->runs * (double)plan->budget * (double)plan->settings.count > MOST_WORK,
              "runs x episodes x settings is more than " TD_NUMBER
              ", which would take years; use fewer",
              MOST_WORK);
    return o->save ? check_save(plan, o, error) : TD_OK;
}
