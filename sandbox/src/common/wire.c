/* A message is its size and then its parts; a part is its size, its bytes and a NUL. */
#include "common/wire.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

void sb_message_release(struct sb_message *message) {
    sb_buffer_release(&message->bytes);
    message->position = 0;
}

void sb_message_add(struct sb_message *message, const void *data, size_t size) {
    if (message->bytes.size == 0)
        sb_buffer_extend(&message->bytes, sizeof(size_t));
    sb_buffer_add(&message->bytes, &size, sizeof size);
    sb_buffer_add(&message->bytes, data, size);
    sb_buffer_add(&message->bytes, "", 1);
}

void sb_message_add_text(struct sb_message *message, struct sb_text text) {
    sb_message_add(message, text.data, text.size);
}

bool sb_message_send(struct sb_message *message, int socket) {
    const struct sb_buffer *bytes = &message->bytes;
    if (bytes->failed)
        return false;
    size_t parts_size = bytes->size - sizeof parts_size;
    memcpy(bytes->data, &parts_size, sizeof parts_size);
    for (size_t done = 0; done < bytes->size;) {
        ssize_t size =
            TEMP_FAILURE_RETRY(send(socket, bytes->data + done, bytes->size - done, MSG_NOSIGNAL));
        if (size < 0)
            return false;
        done += (size_t)size;
    }
    return true;
}

static bool receive_all(int socket, char *data, size_t wanted) {
    for (size_t done = 0; done < wanted;) {
        ssize_t size = TEMP_FAILURE_RETRY(recv(socket, data + done, wanted - done, 0));
        if (size <= 0)
            return false;
        done += (size_t)size;
    }
    return true;
}

bool sb_message_receive(struct sb_message *message, int socket) {
    sb_message_release(message);
    size_t size = 0;
    if (!receive_all(socket, (char *)&size, sizeof size))
        return false;
    char *room = sb_buffer_extend(&message->bytes, size);
    return room && receive_all(socket, room, size);
}

bool sb_message_has_more(const struct sb_message *message) {
    return message->position < message->bytes.size;
}

struct sb_text sb_message_take(struct sb_message *message) {
    if (!sb_message_has_more(message))
        return sb_text_of(NULL);
    const char *start = message->bytes.data + message->position;
    struct sb_text part = {start + sizeof part.size, 0};
    memcpy(&part.size, start, sizeof part.size);
    message->position += sizeof part.size + part.size + 1;
    return part;
}

bool sb_message_take_struct(struct sb_message *message, void *value, size_t size) {
    struct sb_text part = sb_message_take(message);
    if (part.size == size)
        memcpy(value, part.data, size);
    return part.size == size;
}
