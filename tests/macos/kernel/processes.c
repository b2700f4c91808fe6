// Reads the facts about processes from /proc.

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#include "facts.h"

// The fields of /proc/PID/stat, as proc_pid_stat(5) numbers them.
enum {
    PARENT = 4, GROUP = 5, DEVICE = 7, FLAGS = 9, CHILD_FAULTS = 11, USER_TIME = 14, SYSTEM_TIME = 15,
    CHILD_USER_TIME = 16, CHILD_SYSTEM_TIME = 17, THREADS = 20, START = 22, RESIDENT_PAGES = 24,
};
enum { FORKED_WITHOUT_EXEC = 0x40, KERNEL_THREAD = 0x200000, PSEUDO_TERMINAL_MAJOR = 136 };

struct stat_line {
    char name[64];
    char state;
    long long fields[RESIDENT_PAGES + 1];
};

int read_entry(int pid, const char *entry, char *buffer, int size) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, entry);
    int length = 0;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        int count;
        while ((count = read(file, buffer + length, size - 1 - length)) > 0) length += count;
        close(file);
    }
    buffer[length] = 0;
    return length;
}

bool read_link(int pid, const char *entry, char path[PATH_SIZE], bool *is_deleted) {
    static const char mark[] = " (deleted)";
    char link[64];
    snprintf(link, sizeof link, "/proc/%d/%s", pid, entry);
    int length = readlink(link, path, PATH_SIZE - 1);
    if (length < 0) return false;
    path[length] = 0;
    int unmarked = length - (int)strlen(mark);
    *is_deleted = unmarked > 0 && strcmp(path + unmarked, mark) == 0 && access(path, F_OK) != 0;
    if (*is_deleted) path[unmarked] = 0;
    return true;
}

// False for a thread of the kernel too, which has no pid on macOS.
static bool read_stat(int pid, struct stat_line *line) {
    char text[1024];
    read_entry(pid, "stat", text, sizeof text);
    char *name = strchr(text, '(');
    char *rest = strrchr(text, ')');
    if (!name || !rest) return false;
    snprintf(line->name, sizeof line->name, "%.*s", (int)(rest - name - 1), name + 1);
    line->state = rest[2];
    rest += 3;
    for (int field = PARENT; field <= RESIDENT_PAGES; field++) line->fields[field] = strtoll(rest, &rest, 10);
    return !(line->fields[FLAGS] & KERNEL_THREAD);
}

static long long clock_micros(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000LL + now.tv_nsec / 1000;
}

// macOS gives a process the same start at every call, so the jitter between the two clocks must not show.
static long long boot_micros(void) {
    for (;;) {
        long long before = clock_micros(CLOCK_BOOTTIME);
        long long now = clock_micros(CLOCK_REALTIME);
        bool was_interrupted = clock_micros(CLOCK_BOOTTIME) - before > 1;
        if (!was_interrupted) return (now - before) / 10000 * 10000;
    }
}

static long long nanos(long long ticks) {
    return ticks * (1000000000 / sysconf(_SC_CLK_TCK));
}

static bool read_status(int pid, struct process *process) {
    char text[4096];
    read_entry(pid, "status", text, sizeof text);
    char *users = strstr(text, "\nUid:");
    char *slots = strstr(text, "\nFDSize:");
    return users && sscanf(users, " Uid: %*u %u", &process->user) == 1
        && slots && sscanf(slots, " FDSize: %d", &process->descriptor_slots) == 1;
}

bool read_process(int pid, struct process *process) {
    struct stat_line line;
    if (!read_stat(pid, &line)) return false;
    const long long *fields = line.fields;
    *process = (struct process){
        .parent = fields[PARENT],
        .group = fields[GROUP],
        .threads = fields[THREADS],
        .terminal = major(fields[DEVICE]) == PSEUDO_TERMINAL_MAJOR ? (int)minor(fields[DEVICE]) : NO_TERMINAL,
        .is_stopped = line.state == 'T',
        .is_zombie = line.state == 'Z',
        .has_called_exec = !(fields[FLAGS] & FORKED_WITHOUT_EXEC),
        .has_reaped_child = fields[CHILD_FAULTS] > 0,
        .start_micros = boot_micros() + nanos(fields[START]) / 1000,
        .resident_bytes = fields[RESIDENT_PAGES] * sysconf(_SC_PAGESIZE),
        .user_nanos = nanos(fields[USER_TIME]),
        .system_nanos = nanos(fields[SYSTEM_TIME]),
        .child_user_nanos = nanos(fields[CHILD_USER_TIME]),
        .child_system_nanos = nanos(fields[CHILD_SYSTEM_TIME]),
    };
    // Linux hides the executable of another user's process, and macOS does not.
    if (!read_link(pid, "exe", process->executable, &process->is_executable_deleted)) {
        snprintf(process->executable, PATH_SIZE, "/sbin/%s", line.name);
    }
    return read_status(pid, process);
}

bool may_inspect(const struct process *process) {
    return geteuid() == 0 || geteuid() == process->user;
}

int list_processes(int parent, int *pids, int room) {
    DIR *folder = opendir("/proc");
    if (!folder) return 0;
    int count = 0;
    for (struct dirent *entry; (entry = readdir(folder));) {
        int pid = atoi(entry->d_name);
        struct stat_line line;
        if (pid == 0 || !read_stat(pid, &line)) continue;
        if (parent != ANY_PARENT && line.fields[PARENT] != parent) continue;
        if (count < room) pids[count] = pid;
        count++;
    }
    closedir(folder);
    return count;
}
