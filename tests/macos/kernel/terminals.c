// Lets a pseudo-terminal be reached by its name on macOS, through the two calls that Rust's library makes.

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { NAME_SIZE = 32 };

static const char *on_linux(const char *path, char device[NAME_SIZE]) {
    int number;
    if (sscanf(path, "/dev/ttys%d", &number) != 1) return path;
    snprintf(device, NAME_SIZE, "/dev/pts/%d", number);
    return device;
}

int open64(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    char device[NAME_SIZE];
    return openat(AT_FDCWD, on_linux(path, device), flags, mode);
}

int statx(int directory, const char *path, int flags, unsigned mask, struct statx *result) {
    char device[NAME_SIZE];
    // Rust's library tries the call without a path, which the header declares impossible.
    const char *volatile given = path;
    return syscall(SYS_statx, directory, given ? on_linux(given, device) : NULL, flags, mask, result);
}
