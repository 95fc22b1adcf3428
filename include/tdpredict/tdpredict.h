/* Temporal-difference learning. This header brings in the whole library.
 *
 * The library never prints, exits or keeps global state.
 */
#ifndef TDPREDICT_H
#define TDPREDICT_H

#include <tdpredict/env.h>
#include <tdpredict/experiment.h>
#include <tdpredict/learner.h>
#include <tdpredict/problem.h>
#include <tdpredict/table.h>

#define TD_VERSION "1.1.0"

#endif
