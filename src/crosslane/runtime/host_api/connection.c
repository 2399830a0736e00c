// Starting the installed crosslane, and getting a driver from it.
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "program.h"
#include "transfer.h"

static struct {
    pthread_mutex_t lock;
    int socket;  // -1 until it is started
    bool has_failed;
    const struct xl_driver *_Atomic driver;
} connection = {.lock = PTHREAD_MUTEX_INITIALIZER, .socket = -1};

// It has a session of its own, out of reach of Ctrl-C, and ends when its socket closes.
static bool spawn_service(const char *python, int socket) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, socket, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    char *words[] = {(char *)python, "-P", "-m", "crosslane", "serve", NULL};

    // By way of a child that ends at once, so that the program's own wait() never meets the service.
    pid_t between = vfork();
    if (between == 0) _exit(posix_spawnp(NULL, python, &files, &attributes, words, environ) != 0);
    int status = 0;
    while (between > 0 && waitpid(between, &status, 0) < 0 && errno == EINTR) {}
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return between > 0 && status == 0;
}

// A child of a fork starts a service of its own, unless the parent has used the device: that is CUDA's rule too.
static void leave_parents_service(void) {
    if (connection.socket >= 0) close(connection.socket);
    connection.socket = -1;
    connection.has_failed |= connection.driver != NULL;
    connection.driver = NULL;
    pthread_mutex_init(&connection.lock, NULL);
}

// glibc keeps pthread_atfork in a static library, which a shared libcudart does not link. This is what it calls.
int __register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void), void *library);

// The child's handler and the driver outlive any dlclose of the library that holds this code.
static void watch_for_forks(void) {
    xl_keep_loaded((const void *)watch_for_forks);
    __register_atfork(NULL, NULL, leave_parents_service, NULL);
}

void *xl_keep_loaded(const void *address) {
    Dl_info place;
    if (!dladdr(address, &place)) return NULL;
    if (!dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) dlerror();  // it is the executable
    return place.dli_fbase;
}

// A program may have been started with a standard stream closed.
static int past_standard_streams(int descriptor) {
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, 3);
    close(descriptor);
    return moved;
}

static const char *chosen_python(void) {
    const char *python = getenv("CROSSLANE_PYTHON");
    return python && *python ? python : access(XL_PYTHON, X_OK) == 0 ? XL_PYTHON : "python3";
}

// `crosslane run` leaves a service behind for the very process that it becomes, which saves starting Python again.
static int inherited_socket(void) {
    const char *given = getenv("CROSSLANE_SERVICE");
    int process, socket;
    if (!given || sscanf(given, "%d:%d", &process, &socket) != 2 || process != getpid()) return -1;
    unsetenv("CROSSLANE_SERVICE");
    return past_standard_streams(socket);
}

static void start_service(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int ends[2];
    pthread_once(&once, watch_for_forks);
    if (connection.socket < 0) connection.socket = inherited_socket();
    if (connection.socket >= 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) return;
    int ours = past_standard_streams(ends[0]), theirs = past_standard_streams(ends[1]);
    if (spawn_service(chosen_python(), theirs))
        connection.socket = ours;
    else
        close(ours);
    close(theirs);
}

// What comes before the mark is the service's standard error, which matters only if the mark never does.
static bool await_mark(void) {
    char text[4096];
    size_t size = 0, mark = strlen(XL_DRIVER_MARK);
    while (receive_all(connection.socket, text + size, 1)) {
        if (++size >= mark && !memcmp(text + size - mark, XL_DRIVER_MARK, mark)) return true;
        if (size == sizeof text) memmove(text, text + size / 2, size / 2), size /= 2;
    }
    fwrite(text, 1, size, stderr);
    if (!memmem(text, size, "crosslane: error:", 17))
        fprintf(stderr, "crosslane: error: %s cannot run crosslane; set $CROSSLANE_PYTHON\n", chosen_python());
    return false;
}

static const struct xl_driver *receive_driver(void) {
    start_service();
    if (connection.socket < 0) {
        fprintf(stderr, "crosslane: error: cannot start %s; set $CROSSLANE_PYTHON\n", chosen_python());
        return NULL;
    }
    uint64_t size;
    if (!await_mark() || !receive_all(connection.socket, &size, sizeof size)) return NULL;
    void *code = malloc(size);
    void *library = code && receive_all(connection.socket, code, size) ? load_code(code, size) : NULL;
    free(code);
    xl_open_driver_function *open_driver = library ? dlsym(library, "xl_open_driver") : NULL;
    const struct xl_driver *driver = open_driver ? open_driver(connection.socket, XL_DRIVER_VERSION) : NULL;
    if (driver && driver->size < sizeof *driver) {
        fputs("crosslane: error: this program was built by a later version of crosslane\n", stderr);
        return NULL;
    }
    return driver;
}

void xl_begin_connecting(void) {
    int saved_errno = errno;
    pthread_mutex_lock(&connection.lock);
    if (!connection.has_failed) start_service();
    pthread_mutex_unlock(&connection.lock);
    errno = saved_errno;
}

const struct xl_driver *xl_connect(void) {
    if (connection.driver) return connection.driver;
    pthread_mutex_lock(&connection.lock);
    if (!connection.driver && !connection.has_failed) connection.has_failed = !(connection.driver = receive_driver());
    pthread_mutex_unlock(&connection.lock);
    return connection.driver;
}
