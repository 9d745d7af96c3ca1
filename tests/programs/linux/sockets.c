// TCP and UDP on loopback, and Unix sockets.
// @timeout 30
#include "check.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>

static int await(int fd, int wanted) {
    struct pollfd entry = {fd, wanted, 0};
    poll(&entry, 1, 20000);
    return entry.revents;
}

static int option(int fd, int level, int name) {
    int value = 0;
    return getsockopt(fd, level, name, &value, &(socklen_t){sizeof value}) < 0 ? -1 : value;
}

static int bound(int type, struct sockaddr_in *address) {
    int fd = socket(AF_INET, type, 0);
    *address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    SHOW(bind(fd, (void *)address, sizeof *address));
    getsockname(fd, (void *)address, &(socklen_t){sizeof *address});
    return fd;
}

static void converse(int client, int server) {
    static char bulk[3000000];
    SHOW(recv(server, bulk, 1, MSG_DONTWAIT));
    SHOW(write(client, "hello", 5));
    SHOW(await(server, POLLIN));
    SHOW(recv(server, bulk, 2, MSG_PEEK));
    show_read("request", server);
    if (fork() == 0) {
        bulk[sizeof bulk - 1] = 'z';
        _exit(write(server, bulk, sizeof bulk) != sizeof bulk);
    }
    SHOW(recv(client, bulk, sizeof bulk, MSG_WAITALL));
    SHOW(bulk[sizeof bulk - 1]);
    show_status(-1, 0);
    SHOW(setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 10000}, sizeof(struct timeval)));
    show_read("timed out", client);
    SHOW(shutdown(client, SHUT_WR));
    SHOW(await(server, POLLRDHUP));
    show_read("end", server);
    SHOW(send(client, "x", 1, MSG_NOSIGNAL));
    SHOW(write(server, "bye", 3));
    close(server);
    SHOW(await(client, POLLIN) & POLLIN);
    show_read("reply", client);
    close(client);
}

static void tcp(void) {
    struct sockaddr_in address, peer, own;
    int listener = bound(SOCK_STREAM, &address), client = socket(AF_INET, SOCK_STREAM, 0);
    TRY(accept(listener, NULL, NULL));
    SHOW(listen(listener, 5));
    SHOW(bind(client, (void *)&address, sizeof address));
    SHOW(getpeername(client, (void *)&peer, &(socklen_t){sizeof peer}));
    SHOW(setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
    SHOW(connect(client, (void *)&address, sizeof address));
    SHOW(option(client, IPPROTO_TCP, TCP_NODELAY));
    SHOW(option(client, SOL_SOCKET, SO_TYPE) == SOCK_STREAM);
    int server = accept(listener, (void *)&peer, &(socklen_t){sizeof peer});
    getsockname(client, (void *)&own, &(socklen_t){sizeof own});
    SHOW(peer.sin_port == own.sin_port && peer.sin_addr.s_addr == htonl(INADDR_LOOPBACK));
    converse(client, server);

    fcntl(listener, F_SETFL, O_NONBLOCK);
    TRY(accept(listener, NULL, NULL));
    client = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    SHOW(connect(client, (void *)&address, sizeof address) == 0 || errno == EINPROGRESS);
    SHOW(await(client, POLLOUT));
    SHOW(option(client, SOL_SOCKET, SO_ERROR));
    SHOW(await(listener, POLLIN));
    close(listener);

    // The port is ours, and nothing listens on it.
    bound(SOCK_STREAM, &address);
    SHOW(connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&address, sizeof address));
}

// Among many idle connections, each poll finds just the one that has data.
static void crowd(void) {
    enum { CLIENTS = 20 };
    struct sockaddr_in address;
    struct pollfd servers[CLIENTS];
    int listener = bound(SOCK_STREAM, &address), clients[CLIENTS], right = 0;
    char byte;
    listen(listener, CLIENTS);
    for (int i = 0; i < CLIENTS; i++) {
        clients[i] = socket(AF_INET, SOCK_STREAM, 0);
        connect(clients[i], (void *)&address, sizeof address);
        servers[i] = (struct pollfd){accept(listener, NULL, NULL), POLLIN};
    }
    for (int round = 0; round < 200; round++) {
        int i = round * 7 % CLIENTS;
        right += poll(servers, CLIENTS, 0) == 0 && write(clients[i], "x", 1) == 1 &&
                 poll(servers, CLIENTS, -1) == 1 && servers[i].revents == POLLIN &&
                 poll(servers, CLIENTS, 0) == 1 && read(servers[i].fd, &byte, 1) == 1;
    }
    SHOW(right);
    SHOW(setsockopt(clients[0], IPPROTO_TCP, TCP_KEEPIDLE, &(int){30}, sizeof(int)));
    SHOW(setsockopt(clients[0], IPPROTO_TCP, TCP_KEEPCNT, &(int){0}, sizeof(int)));
    SHOW(option(clients[0], IPPROTO_TCP, TCP_KEEPIDLE));
}

static void datagrams(int sender, int receiver) {
    char text[4];
    SHOW(send(sender, "first", 5, 0));
    SHOW(send(sender, "", 0, 0));
    SHOW(write(sender, "third", 5));
    SHOW(recv(receiver, text, sizeof text, MSG_PEEK | MSG_TRUNC));
    SHOW(recv(receiver, text, sizeof text, 0));
    SHOW(recv(receiver, text, sizeof text, 0));
    show_read("datagram", receiver);
    SHOW(recv(receiver, text, sizeof text, MSG_DONTWAIT));
}

static void udp(void) {
    struct sockaddr_in first, second, source;
    char text[10];
    int one = bound(SOCK_DGRAM, &first), two = bound(SOCK_DGRAM, &second);
    SHOW(send(one, "x", 1, 0));
    SHOW(sendto(one, "ping", 4, 0, (void *)&second, sizeof second));
    SHOW(recvfrom(two, text, sizeof text, 0, (void *)&source, &(socklen_t){sizeof source}));
    SHOW(source.sin_port == first.sin_port);
    struct iovec space = {text, sizeof text};
    struct mmsghdr several[3] = {[0 ... 2].msg_hdr = {.msg_iov = &space, .msg_iovlen = 1}};
    SHOW(sendto(one, "a", 1, 0, (void *)&second, sizeof second));
    SHOW(sendto(one, "bc", 2, 0, (void *)&second, sizeof second));
    SHOW(recvmmsg(two, several, 2, 0, NULL) * 100 + several[0].msg_len * 10 + several[1].msg_len);
    SHOW(recvmmsg(two, several, 3, MSG_DONTWAIT, NULL));
    SHOW(connect(two, (void *)&first, sizeof first));
    datagrams(two, one);
}

static void named(int type, const char *path, int abstract) {
    struct sockaddr_un address = {AF_UNIX}, seen = {0};
    snprintf(address.sun_path + abstract, 50, abstract ? "%s-%ld" : "%s", path, (long)getpid());
    int listener = socket(AF_UNIX, type, 0), client = socket(AF_UNIX, type, 0);
    SHOW(bind(listener, (void *)&address, sizeof address));
    SHOW(bind(socket(AF_UNIX, type, 0), (void *)&address, sizeof address));
    SHOW(listen(listener, 1));
    SHOW(connect(client, (void *)&address, sizeof address));
    getpeername(client, (void *)&seen, &(socklen_t){sizeof seen});
    SHOW(memcmp(&seen, &address, sizeof seen));
    (type == SOCK_STREAM ? converse : datagrams)(client, type == SOCK_DGRAM ? listener
                                                                            : accept(listener, NULL, NULL));
    SHOW(unlink(path));
}

static void passing_a_descriptor(void) {
    int pair[2], fd;
    char byte, control[CMSG_SPACE(sizeof fd)] __attribute__((aligned(8))) = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    SHOW(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
    put_file("passed", "contents");
    fd = open("passed", O_RDONLY);
    *CMSG_FIRSTHDR(&message) =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), &fd, sizeof fd);
    SHOW(sendmsg(pair[0], &message, 0));
    close(fd);
    memset(control, 0, sizeof control);
    SHOW(recvmsg(pair[1], &message, 0));
    memcpy(&fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof fd);
    show_read("passed", fd);
    converse(pair[0], pair[1]);
}

int main(void) {
    tcp();
    crowd();
    udp();
    named(SOCK_STREAM, "stream", 0);
    named(SOCK_STREAM, "nestedvm-test", 1);
    named(SOCK_DGRAM, "datagram", 0);
    named(SOCK_SEQPACKET, "packets", 0);
    passing_a_descriptor();
}
