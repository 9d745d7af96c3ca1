// The unwinder called from C: a backtrace needs real return addresses, and forced unwinding runs cleanups.
// @configs gcc-O2
// @full gcc-O0 gcc-O2-be-stripped gcc-O2-dynamic
// @cflags -fexceptions
#include "../test.h"
#include <setjmp.h>
#include <unwind.h>

static jmp_buf done;

static _Unwind_Reason_Code count_frame(struct _Unwind_Context *context, void *count) {
    ++*(int *)count;
    return _URC_NO_REASON;
}

NOINLINE static int frames_above(void) {
    int count = 0;
    _Unwind_Backtrace(count_frame, &count);
    return count;
}

static int cleanups;

static _Unwind_Reason_Code stop_after_cleanups(int version, _Unwind_Action actions,
                                               _Unwind_Exception_Class kind,
                                               struct _Unwind_Exception *exception,
                                               struct _Unwind_Context *context, void *argument) {
    if (cleanups == 4) longjmp(done, 1);
    return _URC_NO_REASON;
}

static void clean_up(int *depth) { printf("cleanup %d of depth %d\n", ++cleanups, *depth); }

NOINLINE static void descend(int depth, int base) {
    static struct _Unwind_Exception exception;
    __attribute__((cleanup(clean_up))) int own = depth;
    printf("%d frames deeper\n", frames_above() - base);
    if (depth < 3) descend(depth + 1, base);
    _Unwind_ForcedUnwind(&exception, stop_after_cleanups, NULL);
}

int main(void) {
    if (setjmp(done) == 0) descend(0, frames_above());
    puts("done");
}
