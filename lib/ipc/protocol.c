#include "ipc/protocol.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "base/compiler.h"

static const char magic[8] = {(char)0x89, 'C', 'T', 'C', 'T', 'R', 'L', '\n'};

struct ct_ipc_header ct_ipc_header(int32_t code)
{
    struct ct_ipc_header head = {.version = CT_IPC_VERSION, .code = code};

    memcpy(head.magic, magic, sizeof magic);
    return head;
}

bool ct_ipc_send(int fd, const void *message, size_t size)
{
    return send(fd, message, size, MSG_NOSIGNAL | MSG_DONTWAIT) == (ssize_t)size;
}

int ct_ipc_receive(int fd, void *message, size_t size, size_t *received)
{
    ssize_t more = recv(fd, (char *)message + *received, size - *received, MSG_DONTWAIT);

    if (more < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    if (more <= 0)
        return -ECONNRESET;
    *received += (size_t)more;
    if (memcmp(message, magic, CT_MIN(*received, sizeof magic)) != 0)
        return -EPROTO;
    return *received == size;
}
