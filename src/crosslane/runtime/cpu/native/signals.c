// Stopping a launch: after a fault in kernel code, a failed assertion, or Ctrl-C.
//
// Kernel code holds no lock and polls no flag, so a thread leaves it by a jump out of a signal handler. A signal
// that has nothing to do with a kernel goes to whoever handled it before us.
#include <errno.h>
#include <pthread.h>
#include <signal.h>

#include "internal.h"

enum {
    STOP_SIGNAL = SIGURG,  // ignored by default, so one that comes late does no harm
    NULL_REGION = 4 << 20,
    BELOW_STACK_POINTER = 64 << 10,
};

typedef void handler(int signal, siginfo_t *, void *context);

static const int fault_signals[] = {SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSEGV};
enum { FAULT_SIGNALS = sizeof fault_signals / sizeof *fault_signals };
static struct sigaction previous[NSIG];

static bool is_function(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void install(int signal, handler *ours, int flags) {
    struct sigaction action;
    sigaction(signal, NULL, &action);
    if (action.sa_sigaction == ours) return;
    previous[signal] = action;
    action = (struct sigaction){.sa_sigaction = ours, .sa_flags = SA_SIGINFO | SA_ONSTACK | flags};
    sigfillset(&action.sa_mask);
    sigaction(signal, &action, NULL);
}

static void call_previous(int signal, siginfo_t *info, void *context) {
    static atomic_bool calling[NSIG];  // that handler may itself have displaced ours, and call it in turn
    if (!is_function(&previous[signal]) || atomic_exchange(&calling[signal], true)) return;
    if (previous[signal].sa_flags & SA_SIGINFO)
        previous[signal].sa_sigaction(signal, info, context);
    else
        previous[signal].sa_handler(signal);
    calling[signal] = false;
}

static _Noreturn void leave_kernel(struct runner *self, const ucontext_t *interrupted) {
    self->running = NULL;
    self->shielded = false;
    if (interrupted) pthread_sigmask(SIG_SETMASK, &interrupted->uc_sigmask, NULL);
    siglongjmp(self->escape, 1);
}

static bool is_stopped(const struct runner *self) {
    struct job *job = self->running;
    return job && job->status != XL_DONE;
}

void leave_if_stopped(struct runner *self) {
    self->shielded = false;
    if (is_stopped(self)) leave_kernel(self, NULL);
}

static void on_stop(int signal, siginfo_t *info, void *context) {
    struct runner *self = current_runner();
    if (!self || !is_stopped(self))
        call_previous(signal, info, context);
    else if (!self->shielded)
        leave_kernel(self, context);
}

// True for the first reason given, which is the one to report.
bool stop_job(struct job *job, enum xl_status why) {
    if (!atomic_compare_exchange_strong(&job->status, &(uint32_t){XL_DONE}, why)) return false;
    install(STOP_SIGNAL, on_stop, SA_RESTART);
    // A runner sets `running` before it reads the status, so it either sees the status or gets the signal.
    for (struct runner *runner = all_runners; runner; runner = runner->next)
        if (runner->running == job && runner != current_runner()) signal_thread(runner->thread, STOP_SIGNAL);
    return true;
}

static enum xl_status classify(const struct runner *self, const siginfo_t *info, const void *context) {
    if (info->si_signo == SIGFPE) return XL_ARITHMETIC_FAULT;
    if (info->si_signo == SIGILL || info->si_signo == SIGTRAP) return XL_TRAP;
    // A file that was cut short under its mapping gives BUS_ADRERR.
    if (info->si_signo == SIGBUS) return info->si_code == BUS_ADRERR ? XL_UNMAPPED_ADDRESS : XL_INVALID_ADDRESS;
    if (info->si_code != SEGV_MAPERR && info->si_code != SEGV_ACCERR) return XL_INVALID_ADDRESS;
    uintptr_t address = (uintptr_t)info->si_addr;
    if (address < NULL_REGION) return XL_NULL_ADDRESS;
    if (address < self->stack_top && address + BELOW_STACK_POINTER >= stack_pointer_of(context))
        return XL_STACK_OVERFLOW;
    if (is_near_scratch(self->scratch_in_use, address)) return XL_OUTSIDE_SCRATCH;
    return info->si_code == SEGV_ACCERR ? XL_PROTECTED_ADDRESS : XL_UNMAPPED_ADDRESS;
}

static void on_fault(int signal, siginfo_t *info, void *context) {
    struct runner *self = current_runner();
    struct job *job = self ? self->running : NULL;
    bool sent = info->si_code <= 0;
    if (job && !sent) {
        if (stop_job(job, classify(self, info, context))) {
            job->outcome.address = (uintptr_t)info->si_addr;
            job->outcome.instruction = instruction_of(context);
        }
        leave_kernel(self, context);
    }
    // Step aside and let it happen again. Should that handler pass it back to us, the default action ends the chain.
    sigaction(signal, &previous[signal], NULL);
    previous[signal] = (struct sigaction){.sa_handler = SIG_DFL};
    if (sent || signal == SIGTRAP) raise(signal);
}

static void on_interrupt(int signal, siginfo_t *info, void *context) {
    int saved_errno = errno;
    call_previous(signal, info, context);
    for (struct runner *runner = all_runners; runner; runner = runner->next) {
        struct job *job = runner->running;
        if (job) stop_job(job, XL_INTERRUPTED);
    }
    errno = saved_errno;
    struct runner *self = current_runner();
    if (self && is_stopped(self) && !self->shielded) leave_kernel(self, context);
}

// `signal.signal` and `faulthandler.enable` replace our handlers without telling us, so every launch looks. Whoever
// handles faults handles SIGSEGV, which saves asking about the other four.
void claim_signals(void) {
    struct sigaction now;
    sigaction(SIGSEGV, NULL, &now);
    if (now.sa_sigaction != on_fault)
        for (int i = 0; i < FAULT_SIGNALS; i++) install(fault_signals[i], on_fault, 0);
    if (XL_WHOLE_PROGRAM) return;  // its own handler for Ctrl-C runs, and the kernel goes on, as on a GPU
    sigaction(SIGINT, NULL, &now);
    if (now.sa_sigaction != on_interrupt && is_function(&now)) install(SIGINT, on_interrupt, now.sa_flags & SA_RESTART);
}

// Workers take only our signals, so that the process's own still reach the threads that wait for them.
void accept_signals(bool only_ours) {
    sigset_t set;
    sigfillset(&set);
    if (only_ours) pthread_sigmask(SIG_BLOCK, &set, NULL);
    sigemptyset(&set);
    sigaddset(&set, STOP_SIGNAL);
    for (int i = 0; i < FAULT_SIGNALS; i++) sigaddset(&set, fault_signals[i]);
    pthread_sigmask(SIG_UNBLOCK, &set, NULL);
}
