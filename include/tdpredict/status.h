/* How every call reports failure: a status, and one line that names the cause and the fix. */
#ifndef TDPREDICT_STATUS_H
#define TDPREDICT_STATUS_H

/* Public declarations stand between these two. They are all that the shared library exports, and in
 * C++ they have C linkage. */
#ifdef __cplusplus
#define TD_BEGIN_PUBLIC _Pragma("GCC visibility push(default)") extern "C" {
#define TD_END_PUBLIC                                                                              \
    }                                                                                              \
    _Pragma("GCC visibility pop")
#else
#define TD_BEGIN_PUBLIC _Pragma("GCC visibility push(default)")
#define TD_END_PUBLIC _Pragma("GCC visibility pop")
#endif

typedef enum {
    TD_OK,
    TD_FAILED,  /* bad data, a failed run or write, or no memory */
    TD_USAGE,   /* the request makes no sense */
    TD_STOPPED, /* the caller's progress callback asked to stop */
} td_status;

typedef struct {
    char message[512];
} td_error;

#endif
