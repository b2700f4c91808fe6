// Notes which of Apple's calls were made, so that `run` can tell that the macOS code has run.

#include <stdio.h>
#include <sys/stat.h>

#include "facts.h"

// The path is compiled in, since the tests clear the environment. A folder takes no descriptor to make.
void note_call(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", CALLS, name);
    mkdir(path, 0777);
}
