// Answers libproc's calls and sysctl as xnu does, in Apple's own structs.
//
// Only the types come from Apple's headers. The functions that this file calls are Linux's, so it
// keeps to those that are alike on both.

#include <libproc.h>
#include <mach/mach_time.h>
#include <stdlib.h>
#include <string.h>
#include <sys/proc.h>
#include <sys/resource.h>
#include <sys/sysctl.h>
#include <sys/syslimits.h>

#include "facts.h"

// These two are in no public header, so the stand-in can only repeat what the program assumes.
enum { FWASLOCKED = 0x4000, PSEUDO_TERMINAL_MAJOR = 16 };
// The length of a Mach tick in nanoseconds, on Apple silicon.
enum { TICK_NUMERATOR = 125, TICK_DENOMINATOR = 3 };

#define COPY_TEXT(field, text) strncpy(field, text, sizeof(field) - 1)
// libproc refuses a buffer that is too small for the whole struct.
#define REPLY(info) (size < (int)sizeof(info) ? 0 : (memcpy(buffer, &info, sizeof(info)), (int)sizeof(info)))

// The kernel names a process for its executable, whatever link or argv[0] it was started by.
static const char *name_of(const struct process *process) {
    return strrchr(process->executable, '/') + 1;
}

static int status_of(const struct process *process) {
    if (process->is_zombie) return SZOMB;
    return process->is_stopped ? SSTOP : SRUN;
}

static dev_t device_of(const struct process *process) {
    return process->terminal == NO_TERMINAL ? NODEV : makedev(PSEUDO_TERMINAL_MAJOR, process->terminal);
}

static uint64_t ticks(long long nanos) {
    return nanos * TICK_DENOMINATOR / TICK_NUMERATOR;
}

// Most calls know no zombie, and refuse another user's process.
static bool read_own_process(int pid, struct process *process) {
    return read_process(pid, process) && !process->is_zombie && may_inspect(process);
}

kern_return_t mach_timebase_info(mach_timebase_info_t info) {
    note_call("mach_timebase_info");
    *info = (struct mach_timebase_info){.numer = TICK_NUMERATOR, .denom = TICK_DENOMINATOR};
    return KERN_SUCCESS;
}

static int list_pids(int parent, int *pids, int size) {
    if (!pids) return list_processes(ANY_PARENT, NULL, 0);
    int room = size / sizeof(int);
    int count = list_processes(parent, pids, room);
    return count < room ? count : room;
}

int proc_listallpids(void *buffer, int size) {
    note_call("proc_listallpids");
    return list_pids(ANY_PARENT, buffer, size);
}

int proc_listchildpids(pid_t parent, void *buffer, int size) {
    note_call("proc_listchildpids");
    return list_pids(parent, buffer, size);
}

int proc_pidpath(int pid, void *buffer, uint32_t size) {
    note_call("proc_pidpath");
    struct process process;
    if (size < PROC_PIDPATHINFO_SIZE || size > PROC_PIDPATHINFO_MAXSIZE) return 0;
    if (!read_process(pid, &process) || process.is_zombie || process.is_executable_deleted) return 0;
    return strlen(strcpy(buffer, process.executable));
}

static int short_bsd_info(int pid, void *buffer, int size) {
    note_call("PROC_PIDT_SHORTBSDINFO");
    struct process process;
    if (!read_process(pid, &process) || process.is_zombie) return 0;
    struct proc_bsdshortinfo info = {
        .pbsi_pid = pid,
        .pbsi_ppid = process.parent,
        .pbsi_pgid = process.group,
        .pbsi_status = status_of(&process),
        .pbsi_uid = process.user,
    };
    COPY_TEXT(info.pbsi_comm, name_of(&process));
    return REPLY(info);
}

static int bsd_info(int pid, const struct process *process, void *buffer, int size) {
    note_call("PROC_PIDTBSDINFO");
    struct proc_bsdinfo info = {
        .pbi_pid = pid,
        .pbi_ppid = process->parent,
        .pbi_pgid = process->group,
        .pbi_status = status_of(process),
        .pbi_uid = process->user,
        .pbi_nfiles = process->descriptor_slots,
        .pbi_start_tvsec = process->start_micros / 1000000,
        .pbi_start_tvusec = process->start_micros % 1000000,
    };
    COPY_TEXT(info.pbi_comm, name_of(process));
    COPY_TEXT(info.pbi_name, name_of(process));
    return REPLY(info);
}

static int task_info(const struct process *process, void *buffer, int size) {
    note_call("PROC_PIDTASKINFO");
    struct proc_taskinfo info = {.pti_resident_size = process->resident_bytes, .pti_threadnum = process->threads};
    return REPLY(info);
}

static int directories(int pid, void *buffer, int size) {
    note_call("PROC_PIDVNODEPATHINFO");
    struct proc_vnodepathinfo info = {0};
    bool is_deleted;
    if (!read_link(pid, "cwd", info.pvi_cdir.vip_path, &is_deleted)) return 0;
    return REPLY(info);
}

static int descriptors(int pid, struct proc_fdinfo *entries, int size) {
    static const int types[] = {[IS_FILE] = PROX_FDTYPE_VNODE, [IS_SOCKET] = PROX_FDTYPE_SOCKET, [IS_OTHER] = PROX_FDTYPE_PIPE};
    note_call("PROC_PIDLISTFDS");
    int room = size / sizeof *entries;
    struct descriptor *found = calloc(room, sizeof *found);
    int count = list_descriptors(pid, found, room);
    for (int index = 0; index < count; index++) {
        entries[index] = (struct proc_fdinfo){.proc_fd = found[index].number, .proc_fdtype = types[found[index].kind]};
    }
    free(found);
    return count * sizeof *entries;
}

int proc_pidinfo(int pid, int flavor, uint64_t argument, void *buffer, int size) {
    (void)argument;
    if (flavor == PROC_PIDT_SHORTBSDINFO) return short_bsd_info(pid, buffer, size);
    struct process process;
    if (!read_own_process(pid, &process)) return 0;
    switch (flavor) {
    case PROC_PIDTBSDINFO: return bsd_info(pid, &process, buffer, size);
    case PROC_PIDTASKINFO: return task_info(&process, buffer, size);
    case PROC_PIDVNODEPATHINFO: return directories(pid, buffer, size);
    case PROC_PIDLISTFDS: return descriptors(pid, buffer, size);
    // A call that the stand-in lacks must not pass for one that macOS has refused.
    default: abort();
    }
}

static int file_info(int pid, int number, void *buffer, int size) {
    note_call("PROC_PIDFDVNODEPATHINFO");
    struct open_file file;
    if (!read_file(pid, number, &file)) return 0;
    struct vnode_fdinfowithpath info = {.pfi = {.fi_openflags = file.is_locked ? FWASLOCKED : 0, .fi_offset = file.offset}};
    COPY_TEXT(info.pvip.vip_path, file.path);
    return REPLY(info);
}

static void fill_tcp(struct tcp_sockinfo *tcp, const struct open_socket *found) {
    tcp->tcpsi_ini.insi_lport = __builtin_bswap16(found->port);
    tcp->tcpsi_ini.insi_fport = __builtin_bswap16(found->peer_port);
    tcp->tcpsi_state = TSI_S_CLOSED;
    if (found->is_listening) tcp->tcpsi_state = TSI_S_LISTEN;
    if (found->is_connected) tcp->tcpsi_state = TSI_S_ESTABLISHED;
}

static void fill_unix(struct un_sockinfo *local, const struct open_socket *found) {
    local->unsi_conn_so = found->peer_inode;
    COPY_TEXT(local->unsi_addr.ua_sun.sun_path, found->path);
    COPY_TEXT(local->unsi_caddr.ua_sun.sun_path, found->peer_path);
}

static int socket_info(int pid, int number, void *buffer, int size) {
    static const int kinds[] = {[IS_TCP] = SOCKINFO_TCP, [IS_UNIX] = SOCKINFO_UN, [IS_OTHER_SOCKET] = SOCKINFO_GENERIC};
    note_call("PROC_PIDFDSOCKETINFO");
    struct open_socket found;
    if (!read_socket(pid, number, &found)) return 0;
    struct socket_fdinfo info;
    memset(&info, 0, sizeof info);
    info.psi.soi_so = found.inode;
    info.psi.soi_kind = kinds[found.kind];
    info.psi.soi_options = found.is_listening ? SO_ACCEPTCONN : 0;
    if (found.kind == IS_TCP) fill_tcp(&info.psi.soi_proto.pri_tcp, &found);
    if (found.kind == IS_UNIX) fill_unix(&info.psi.soi_proto.pri_un, &found);
    return REPLY(info);
}

int proc_pidfdinfo(int pid, int number, int flavor, void *buffer, int size) {
    struct process process;
    if (!read_own_process(pid, &process)) return 0;
    switch (flavor) {
    case PROC_PIDFDVNODEPATHINFO: return file_info(pid, number, buffer, size);
    case PROC_PIDFDSOCKETINFO: return socket_info(pid, number, buffer, size);
    default: abort();
    }
}

int proc_pid_rusage(int pid, int flavor, rusage_info_t *buffer) {
    note_call("proc_pid_rusage");
    struct process process;
    if (!read_process(pid, &process) || !may_inspect(&process)) return -1;
    struct rusage_info_v2 info = {
        .ri_resident_size = process.resident_bytes,
        .ri_user_time = ticks(process.user_nanos),
        .ri_system_time = ticks(process.system_nanos),
        .ri_child_user_time = ticks(process.child_user_nanos),
        .ri_child_system_time = ticks(process.child_system_nanos),
        .ri_child_elapsed_abstime = process.has_reaped_child,
    };
    if (flavor != RUSAGE_INFO_V1 && flavor != RUSAGE_INFO_V2) abort();
    // Each version of the struct begins with the one before it.
    memcpy(buffer, &info, flavor == RUSAGE_INFO_V1 ? sizeof(struct rusage_info_v1) : sizeof info);
    return 0;
}

static int process_entry(int pid, struct kinfo_proc *entry, size_t *size) {
    note_call("KERN_PROC_PID");
    struct process process;
    if (*size < sizeof *entry) return -1;
    // For a pid that nobody has, the call succeeds with an empty reply.
    *size = 0;
    if (!read_process(pid, &process)) return 0;
    *size = sizeof *entry;
    memset(entry, 0, sizeof *entry);
    entry->kp_proc.p_pid = pid;
    entry->kp_proc.p_starttime.tv_sec = process.start_micros / 1000000;
    entry->kp_proc.p_starttime.tv_usec = process.start_micros % 1000000;
    entry->kp_proc.p_flag = P_LP64 | (process.has_called_exec ? P_EXEC : 0);
    entry->kp_proc.p_stat = status_of(&process);
    COPY_TEXT(entry->kp_proc.p_comm, name_of(&process));
    entry->kp_eproc.e_ppid = process.parent;
    entry->kp_eproc.e_pgid = process.group;
    entry->kp_eproc.e_tdev = device_of(&process);
    entry->kp_eproc.e_ucred.cr_uid = process.user;
    return 0;
}

// macOS withholds the environment of Apple's own programs, for which the system's stand here.
static bool is_restricted(const struct process *process) {
    static const char *const folders[] = {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/"};
    for (size_t index = 0; index < sizeof folders / sizeof *folders; index++) {
        if (strncmp(process->executable, folders[index], strlen(folders[index])) == 0) return true;
    }
    return false;
}

// Writes the count of arguments, the executable's path with padding, the arguments and the environment.
static size_t write_arguments(int pid, const struct process *process, char reply[ARG_MAX]) {
    size_t length = sizeof(int) + (strlen(process->executable) / 8 + 1) * 8;
    memset(reply, 0, length);
    strcpy(reply + sizeof(int), process->executable);

    size_t end = length + read_entry(pid, "cmdline", reply + length, ARG_MAX - length);
    int count = 0;
    for (; length < end; length++) count += reply[length] == 0;
    memcpy(reply, &count, sizeof count);

    if (!is_restricted(process)) length += read_entry(pid, "environ", reply + length, ARG_MAX - length);
    return length;
}

static int arguments(int pid, char *buffer, size_t *size) {
    note_call("KERN_PROCARGS2");
    struct process process;
    if (!read_own_process(pid, &process) || (buffer && *size <= sizeof(int))) return -1;
    char *reply = malloc(ARG_MAX);
    size_t length = write_arguments(pid, &process, reply);
    if (buffer) {
        // A buffer that is too small gets the count, and then the end of the reply.
        size_t cut = length > *size ? length - *size : 0;
        length -= cut;
        memcpy(buffer, reply, sizeof(int));
        memcpy(buffer + sizeof(int), reply + sizeof(int) + cut, length - sizeof(int));
    }
    *size = length;
    free(reply);
    return 0;
}

int sysctl(int *name, u_int length, void *buffer, size_t *size, void *new_value, size_t new_size) {
    if (new_value || new_size || name[0] != CTL_KERN) abort();
    if (length == 4 && name[1] == KERN_PROC && name[2] == KERN_PROC_PID) return process_entry(name[3], buffer, size);
    if (length == 3 && name[1] == KERN_PROCARGS2) return arguments(name[2], buffer, size);
    abort();
}
