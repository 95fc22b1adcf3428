/* Saved learners, tables and networks alike; docs/saved.md has the format. */
#ifndef TD_IO_SAVED_H
#define TD_IO_SAVED_H

#include "values/weights.h"

#include <stdio.h>
#include <tdpredict/world.h>

typedef VECTOR(double) td_doubles;

/* One that a method keeps beside its weights. */
typedef struct {
    const char *name;
    td_doubles numbers;
} td_named_vector;

typedef VECTOR(const char *) td_texts;

/* The lists that only a fit of a log has. docs/saved.md says what their rows hold. */
typedef enum {
    TD_SAVED_ENDS,
    TD_SAVED_KEYS,
    TD_SAVED_RANGES,
    TD_SAVED_TARGETS,
    TD_SAVED_LINKS,
    TD_SAVED_PATHS,
    TD_SAVED_OUTCOMES,
    TD_SAVED_LOG_LISTS,
} td_saved_log_list;

typedef struct {
    const char *problem;
    uint64_t fingerprint;
    const char *settings; /* NAME=VALUE lines */
    td_values values;
    double gamma;
    uint64_t trained; /* episodes, or steps */
    bool by_steps, features;
    bool names_actions; /* its weights go by the actions' names, and not their places in a state */
    size_t groups;
    const char *basis; /* tiles, Fourier or polynomial, as --basis gives them; or NULL */
    /* Features that were read from a file or drawn at random: a state, a feature and a value for
     * each entry, and the names that the file gave the features. */
    td_doubles matrix;
    td_texts names;
    const char *net; /* lines in the format of --net; empty for a table */
    td_doubles weights, visits, sums;
    td_doubles average;      /* the reward per step, where the values are differential */
    td_doubles updates;      /* that Adam has made */
    td_doubles state_visits; /* where epsilon falls with them */
    td_named_vector vectors[TD_MOST_OWN_VECTORS];
    size_t vector_count;
    td_texts states, actions; /* of a log */
    td_doubles of_log[TD_SAVED_LOG_LISTS];
} td_saved;

extern const char *const td_values_names[];

/* Whether all that it holds is for that many weights. */
bool td_has_weight_count(const td_saved *saved, size_t count);
/* Whether all its numbers are finite, without which it could not be read again. */
bool td_is_finite(const td_saved *saved);

td_status td_read_saved(td_arena *arena, FILE *file, const char *name, td_saved *saved,
                        td_error *error);
td_status td_load(td_arena *arena, const char *path, td_saved *saved, td_error *error);

/* Fails now if td_save could not write there, or would replace anything but a learner of the same
 * problem and kind as `next`, whose weights are not read. */
td_status td_check_save_path(const char *path, const td_saved *next, td_error *error);
/* The file is replaced whole or not at all. */
td_status td_save(const char *path, const td_saved *saved, td_error *error);

#endif
