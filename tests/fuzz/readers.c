#include "fuzz/readers.h"

#include "experiment/problem.h"
#include "io/linear_files.h"
#include "io/net_file.h"
#include "io/saved.h"
#include "io/transitions.h"
#include "values/net/net.h"

#include <tdpredict/tdpredict.h>

enum {
    LOG,
    ACTION_LOG,
    PROBLEM,
    VALUES,
    POLICY,
    NET,
    SAVED,
    NAMED_LOG,
    FEATURES,
    WEIGHTS,
    HISTORIES,
    MATRIX,
    POINTS,
    NEW_POLICY,
    LEGEND,
    STOPS
};
const char *const READERS[] = {"log",    "action-log", "problem",  "values",  "policy",    "net",
                               "saved",  "named-log",  "features", "weights", "histories", "matrix",
                               "points", "new-policy", "legend",   "stops",   NULL};

static td_status write_out(td_status status, td_table *table, td_error *error) {
    FILE *nowhere = fopen("/dev/null", "w");
    if (status == TD_OK) status = td_write_csv(table, nowhere, error);
    if (status == TD_OK && td_table_rows(table))
        status = td_write_gnuplot(&(const td_table *){table}, 1, TD_SVG, nowhere, error);
    fclose(nowhere);
    td_table_free(table);
    return status;
}

static td_status read_problem(FILE *file, const char *const *settings, td_error *error) {
    td_problem *problem = NULL;
    td_table *table = NULL;
    TRY(td_problem_from_file(file, "file", settings, NULL, &problem, error));
    td_status status = TD_OK;
    if (td_problem_env(problem)->states < 500) { /* much trash makes a small map slow */
        status =
            td_solve(td_problem_env(problem),
                     &(td_options){.optimal = true, .report = TD_REPORT_POLICY}, &table, error);
        status = write_out(status, table, error);
    }
    td_problem_close(problem);
    return status;
}

static td_status read_entries(size_t reader, FILE *file, td_error *error) {
    SCOPED_ARENA(arena);
    td_problem *walk = NULL;
    td_model model;
    td_entries_file entries;
    double numbers[10] = {0};
    TRY(td_open_problem_in(&arena, "randomwalk", NULL, NULL, &walk, error));
    TRY(td_build_model(&arena, td_problem_env(walk), &model, error));
    if (reader == FEATURES)
        return td_read_features(&arena, file, "file", &model, &(td_saved){0}, error);
    if (reader == WEIGHTS)
        return td_read_weights_file(&arena, file, "file", &entries, &(bool){false}, error);
    if (reader == POLICY) return td_read_policy(file, "file", &model, numbers, error);
    TRY(td_read_values(&arena, file, "file", &entries, error));
    return td_place_values(&model, &entries, true, numbers, error);
}

static td_status read_net(FILE *file, td_error *error) {
    SCOPED_ARENA(arena);
    td_shape shape;
    td_net *net = NULL;
    double outputs[2];
    TRY(td_read_net(&arena, file, "file", 3, 2, &shape, error));
    if (td_net_weight_count(&shape) > 10000) return TD_OK;
    TRY(td_net_create(&arena, &shape, 1, 0.5, false, &net, error));
    td_net_end_episode(net, false, 0);
    net->kernels->load(net, &(td_feature){2, 1}, &(size_t){1}, 1, false);
    net->kernels->propagate(net, 1, 0, outputs);
    net->kernels->trace(net, &(td_feature){2, 1}, 1, 0);
    td_net_remember(net);
    td_net_learn(net, outputs, 0.1);
    return TD_OK;
}

static td_status read_matrix(FILE *file, td_error *error) {
    SCOPED_ARENA(arena);
    td_records records;
    td_listing listing;
    TRY(td_start_records(&arena, file, "file", &records, error));
    return td_read_transitions(&records, (td_reading){.reward = "1"}, &listing,
                               &(td_table_verdict){0}, error);
}

static td_status fit_real_data(size_t reader, FILE *file, td_error *error) {
    td_options options = {.gamma = TD_NUMBERS(0.9), .se = true, .report = TD_REPORT_ROWS};
    const char *const points[] = {"features=x*", NULL};
    td_table *table = NULL;
    if (reader == HISTORIES) options.reading.reward = "1";
    if (reader == STOPS) options.reading = (td_reading){.reward = "1", .stops = TD_STOPS_END};
    if (reader == POINTS) {
        options.reading.columns = points;
        options.basis = "tiles:2x1";
    }
    if (reader == NEW_POLICY) {
        options.policy = TD_UNIFORM;
        options.report = TD_REPORT_SUMMARY;
    }
    const td_status status = td_fit(file, "file", &options, &table, error);
    td_table_free(table);
    return status;
}

td_status read_as(size_t reader, FILE *file, td_error *error) {
    SCOPED_ARENA(arena);
    td_table *table = NULL;
    td_saved saved;
    if (reader == PROBLEM) return read_problem(file, NULL, error);
    if (reader == LEGEND)
        return read_problem(file, (const char *[]){"legend=0:.,1:#,10:S,_:G,X:-10", NULL}, error);
    if (reader == MATRIX) return read_matrix(file, error);
    if (reader > WEIGHTS) return fit_real_data(reader, file, error);
    if (reader == VALUES || reader == POLICY || reader >= FEATURES)
        return read_entries(reader, file, error);
    if (reader == NET) return read_net(file, error);
    if (reader == SAVED) return td_read_saved(&arena, file, "file", &saved, error);
    if (reader == NAMED_LOG) {
        const td_options options = {.update = TD_PER_EPISODE,
                                    .report = TD_REPORT_STEPS,
                                    .reading.columns =
                                        (const char *[]){"state=x,y", "episode=e,1",
                                                         "ignore=weight", "terminated=t,u", NULL}};
        const td_status status = td_fit(file, "file", &options, &table, error);
        td_table_free(table);
        return status;
    }
    const td_method methods[][2] = {[LOG] = {TD_TD, TD_MC}, [ACTION_LOG] = {TD_Q_LEARNING}};
    const td_status status = td_fit(file, "file",
                                    &(td_options){.methods = methods[reader],
                                                  .method_count = reader == LOG ? 2 : 1,
                                                  .gamma = TD_NUMBERS(0.9)},
                                    &table, error);
    return write_out(status, table, error);
}
