// Asking the service.
#include "serving.h"

int service_socket;

static size_t padded(size_t size) { return (size + 7) / 8 * 8; }

static void resize(struct message *message, size_t size) {
    message->bytes = present(realloc(message->bytes, size));
    message->size = size;
}

void put_bytes(struct message *message, const void *data, size_t size) {
    size_t at = message->size;
    resize(message, at + 8 + padded(size));
    memset(message->bytes + message->size - 8, 0, 8);
    memcpy(message->bytes + at, &size, 8);
    memcpy(message->bytes + at + 8, data, size);
}

void put_number(struct message *message, uint64_t number) { put_bytes(message, &number, sizeof number); }

struct message request(const char *name) {
    struct message message = {0};
    put_bytes(&message, name, strlen(name));
    return message;
}

const void *take_bytes(struct message *message, size_t *size) {
    const uint64_t *field = (const uint64_t *)(message->bytes + message->read);
    message->read += 8 + padded(*field);
    if (size) *size = *field;
    return field + 1;
}

uint64_t take_number(struct message *message) { return *(const uint64_t *)take_bytes(message, NULL); }

static bool exchange(struct message *message) {
    uint64_t size = message->size;
    if (!send_all(service_socket, &size, sizeof size) || !send_all(service_socket, message->bytes, size) ||
        !receive_all(service_socket, &size, sizeof size))
        return false;
    resize(message, size);
    return receive_all(service_socket, message->bytes, size);
}

enum xl_result ask(struct message *message) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    bool answered = exchange(message);
    pthread_mutex_unlock(&lock);
    enum xl_result result = answered ? take_number(message) : XL_BAD_CODE;
    const char *if_ended = "crosslane: error: the process that compiles kernels has ended\n";
    fputs(answered ? take_bytes(message, NULL) : if_ended, stderr);
    if (result) free(message->bytes);
    return result;
}
