// Reads the facts about a process's open files and sockets, from /proc and from sock_diag(7).

#include <dirent.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "facts.h"

static bool read_target(int pid, int number, char target[PATH_SIZE]) {
    char entry[32];
    bool is_deleted;
    snprintf(entry, sizeof entry, "fd/%d", number);
    return read_link(pid, entry, target, &is_deleted);
}

static enum descriptor_kind kind_of(const char *target) {
    if (target[0] == '/') return IS_FILE;
    return strncmp(target, "socket:", strlen("socket:")) == 0 ? IS_SOCKET : IS_OTHER;
}

int list_descriptors(int pid, struct descriptor *descriptors, int room) {
    char path[64], target[PATH_SIZE];
    snprintf(path, sizeof path, "/proc/%d/fd", pid);
    DIR *folder = opendir(path);
    if (!folder) return 0;
    int count = 0;
    for (struct dirent *entry; count < room && (entry = readdir(folder));) {
        int number = atoi(entry->d_name);
        if (entry->d_name[0] != '.' && read_target(pid, number, target)) {
            descriptors[count++] = (struct descriptor){number, kind_of(target)};
        }
    }
    closedir(folder);
    return count;
}

bool read_file(int pid, int number, struct open_file *file) {
    if (!read_target(pid, number, file->path) || kind_of(file->path) != IS_FILE) return false;
    int terminal;
    if (sscanf(file->path, "/dev/pts/%d", &terminal) == 1) snprintf(file->path, PATH_SIZE, "/dev/ttys%03d", terminal);

    char entry[32], text[4096];
    snprintf(entry, sizeof entry, "fdinfo/%d", number);
    read_entry(pid, entry, text, sizeof text);
    file->is_locked = strstr(text, " FLOCK ") != NULL;
    return sscanf(text, "pos: %lld", &file->offset) == 1;
}

static bool find_tcp(const char *table, struct open_socket *found) {
    FILE *file = fopen(table, "re");
    if (!file) return false;
    char line[512];
    while (found->kind != IS_TCP && fgets(line, sizeof line, file)) {
        unsigned port, peer_port, state, inode;
        const char *format = "%*d: %*[0-9A-F]:%x %*[0-9A-F]:%x %x %*s %*s %*s %*s %*s %u";
        if (sscanf(line, format, &port, &peer_port, &state, &inode) == 4 && inode == found->inode) {
            found->kind = IS_TCP;
            found->port = port;
            found->peer_port = peer_port;
            found->is_listening = state == TCP_LISTEN;
            found->is_connected = state == TCP_ESTABLISHED;
        }
    }
    fclose(file);
    return found->kind == IS_TCP;
}

// Returns the length of the reply, or -1.
static int ask_about_unix_socket(unsigned inode, void *reply, int size) {
    struct {
        struct nlmsghdr header;
        struct unix_diag_req body;
    } request = {
        {.nlmsg_len = sizeof request, .nlmsg_type = SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
        {.sdiag_family = AF_UNIX, .udiag_ino = inode, .udiag_show = UDIAG_SHOW_NAME | UDIAG_SHOW_PEER, .udiag_cookie = {~0u, ~0u}},
    };
    int kernel = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
    int length = send(kernel, &request, sizeof request, 0) < 0 ? -1 : recv(kernel, reply, size, 0);
    close(kernel);
    return length;
}

static bool find_unix(struct open_socket *found) {
    struct nlmsghdr reply[64];
    if (ask_about_unix_socket(found->inode, reply, sizeof reply) < 0 || reply->nlmsg_type != SOCK_DIAG_BY_FAMILY) return false;
    struct unix_diag_msg *message = NLMSG_DATA(reply);
    found->kind = IS_UNIX;
    found->is_listening = message->udiag_state == TCP_LISTEN;
    found->is_connected = message->udiag_state == TCP_ESTABLISHED;

    int left = reply->nlmsg_len - NLMSG_LENGTH(sizeof *message);
    for (struct rtattr *item = (struct rtattr *)(message + 1); RTA_OK(item, left); item = RTA_NEXT(item, left)) {
        if (item->rta_type == UNIX_DIAG_PEER) found->peer_inode = *(unsigned *)RTA_DATA(item);
        if (item->rta_type == UNIX_DIAG_NAME) {
            snprintf(found->path, sizeof found->path, "%.*s", (int)RTA_PAYLOAD(item), (char *)RTA_DATA(item));
        }
    }
    return true;
}

bool read_socket(int pid, int number, struct open_socket *found) {
    char target[PATH_SIZE];
    *found = (struct open_socket){.kind = IS_OTHER_SOCKET};
    if (!read_target(pid, number, target) || sscanf(target, "socket:[%u]", &found->inode) != 1) return false;
    if (find_unix(found)) {
        struct open_socket peer = {.inode = found->peer_inode};
        if (peer.inode != 0 && find_unix(&peer)) strcpy(found->peer_path, peer.path);
    } else if (!find_tcp("/proc/net/tcp", found)) {
        find_tcp("/proc/net/tcp6", found);
    }
    return true;
}
