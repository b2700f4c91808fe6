// What Linux knows of a process, in plain types that mean the same under either system's headers.

#include <stdbool.h>

enum { PATH_SIZE = 1024, SOCKET_PATH_SIZE = 104, NO_TERMINAL = -1 };

struct process {
    int parent, group, threads;
    // The number of its pseudo-terminal, or NO_TERMINAL.
    int terminal;
    unsigned user;
    bool is_stopped, is_zombie, has_called_exec, has_reaped_child, is_executable_deleted;
    // The room in its table of descriptors.
    int descriptor_slots;
    long long start_micros, resident_bytes;
    long long user_nanos, system_nanos, child_user_nanos, child_system_nanos;
    char executable[PATH_SIZE];
};

enum descriptor_kind { IS_FILE, IS_SOCKET, IS_OTHER };

struct descriptor {
    int number;
    enum descriptor_kind kind;
};

struct open_file {
    long long offset;
    bool is_locked;
    char path[PATH_SIZE];
};

struct open_socket {
    enum { IS_TCP, IS_UNIX, IS_OTHER_SOCKET } kind;
    bool is_listening, is_connected;
    unsigned port, peer_port;
    unsigned inode, peer_inode;
    char path[SOCKET_PATH_SIZE], peer_path[SOCKET_PATH_SIZE];
};

// processes.c
enum { ANY_PARENT = -1 };
bool read_process(int pid, struct process *process);
bool may_inspect(const struct process *process);
// Returns the number of pids, of which at most `room` are stored.
int list_processes(int parent, int *pids, int room);
// Reads /proc/PID/ENTRY, and returns its length. A zero follows it in the buffer.
int read_entry(int pid, const char *entry, char *buffer, int size);
// Reads the link /proc/PID/ENTRY, without the mark of a deleted file.
bool read_link(int pid, const char *entry, char path[PATH_SIZE], bool *is_deleted);

// descriptors.c
int list_descriptors(int pid, struct descriptor *descriptors, int room);
bool read_file(int pid, int number, struct open_file *file);
bool read_socket(int pid, int number, struct open_socket *socket);

// calls.c
void note_call(const char *name);
