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

/* The control message that passes one descriptor. Its length leaves no room for a second. */
#define CONTROL_LENGTH CMSG_LEN(sizeof(int))

bool ct_ipc_send_with_fd(int fd, const void *message, size_t size, int passed)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {0};
    struct iovec data = {(void *)message, size};
    struct msghdr whole = {.msg_iov = &data,
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = CONTROL_LENGTH};
    struct cmsghdr *header = CMSG_FIRSTHDR(&whole);

    header->cmsg_len = CONTROL_LENGTH;
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), &passed, sizeof passed);
    return sendmsg(fd, &whole, MSG_NOSIGNAL | MSG_DONTWAIT) == (ssize_t)size;
}

int ct_ipc_receive(int fd, void *message, size_t size, size_t *received, int *passed)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct iovec data = {(char *)message + *received, size - *received};
    struct msghdr whole = {.msg_iov = &data,
                           .msg_iovlen = 1,
                           .msg_control = control,
                           .msg_controllen = passed ? CONTROL_LENGTH : 0};
    ssize_t more = recvmsg(fd, &whole, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    struct cmsghdr *header = more > 0 ? CMSG_FIRSTHDR(&whole) : NULL;

    if (passed && header && header->cmsg_type == SCM_RIGHTS)
        memcpy(passed, CMSG_DATA(header), sizeof *passed);
    if (more < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    if (more <= 0)
        return -ECONNRESET;
    *received += (size_t)more;
    if (memcmp(message, magic, CT_MIN(*received, sizeof magic)) != 0)
        return -EPROTO;
    return *received == size;
}
