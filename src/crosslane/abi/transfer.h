// Bytes and code over the socket between a program and the crosslane that serves it. Both ends of driver.h use these.
#pragma once
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

static inline bool receive_all(int socket, void *data, size_t size) {
    for (ssize_t got; size; size -= got, data = (char *)data + got) {
        while ((got = read(socket, data, size)) < 0 && errno == EINTR) {}
        if (got <= 0) return false;
    }
    return true;
}

static inline bool send_all(int socket, const void *data, size_t size) {
    for (ssize_t sent; size; size -= sent, data = (const char *)data + sent) {
        while ((sent = send(socket, data, size, MSG_NOSIGNAL)) < 0 && errno == EINTR) {}
        if (sent <= 0) return false;
    }
    return true;
}

// A shared object from memory, so that no folder need be writable or allow execution. NULL after saying why not.
static inline void *load_code(const void *code, size_t size) {
    int file = memfd_create("crosslane", MFD_CLOEXEC);
    struct stat status;
    void *library = NULL;
    if (file >= 0 && write(file, code, size) == (ssize_t)size && fstat(file, &status) == 0) {
        // A debugger opens the path too, and `self` would lead it to a pipe of its own.
        char process[16] = "", path[256];
        sprintf(path, "/proc/%s/fd/", readlink("/proc/self", process, sizeof process - 1) > 0 ? process : "self");
        // The loader takes a path that it has seen for the library that it loaded then, and descriptors are reused.
        for (ino_t bits = status.st_ino; bits; bits >>= 1) strcat(path, bits & 1 ? "./" : "/");
        sprintf(path + strlen(path), "%d", file);
        if (!(library = dlopen(path, RTLD_NOW | RTLD_LOCAL))) fprintf(stderr, "crosslane: error: %s\n", dlerror());
    } else {
        perror("crosslane: error: the system cannot load compiled code");
    }
    if (file >= 0) close(file);
    return library;
}
