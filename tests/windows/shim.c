/* Fills two gaps of Wine 10, without which Claude Code and Codex abort.
 *
 * It replaces bcryptprimitives.dll, which both agents load as they start, so their own files stay as they are.
 * Nothing in squadrant depends on it. */
#include <string.h>
#include <windows.h>

#define LEAVE_IN_QUEUE 1
#define DO_NOT_WAIT 2

BOOLEAN NTAPI SystemFunction036(void *buffer, ULONG size);
LONG NTAPI NtUnlockFile(HANDLE file, void *status, LARGE_INTEGER *start, LARGE_INTEGER *length, ULONG *key);

/* The one function of the library that this replaces. */
__declspec(dllexport) BOOL WINAPI ProcessPrng(BYTE *buffer, SIZE_T size) {
    return SystemFunction036(buffer, (ULONG)size);
}

/* Wine has only a stub for ReadConsoleInputExW, with which Claude Code reads keys. */
static BOOL WINAPI read_console_input_ex(HANDLE console, INPUT_RECORD *events, DWORD room, DWORD *count, USHORT flags) {
    if (flags & LEAVE_IN_QUEUE) {
        return PeekConsoleInputW(console, events, room, count);
    }
    if ((flags & DO_NOT_WAIT) && GetNumberOfConsoleInputEvents(console, count) && *count == 0) {
        return TRUE;
    }
    return ReadConsoleInputW(console, events, room, count);
}

/* Codex unlocks each file twice, and forgives only Windows' own error for the second time. */
static BOOL WINAPI unlock_file(HANDLE file, DWORD offset, DWORD offset_high, DWORD size, DWORD size_high) {
    LARGE_INTEGER start = {.LowPart = offset, .HighPart = (LONG)offset_high};
    LARGE_INTEGER length = {.LowPart = size, .HighPart = (LONG)size_high};
    if (NtUnlockFile(file, NULL, &start, &length, NULL) == 0) {
        return TRUE;
    }
    SetLastError(ERROR_NOT_LOCKED);
    return FALSE;
}

/* Overwrites the start of a function of kernel32 with a jump to another. */
static void redirect(const char *name, void *replacement) {
    struct __attribute__((packed)) {
        BYTE move_to_rax[2];
        void *address;
        BYTE jump_to_rax[2];
    } code = {{0x48, 0xb8}, replacement, {0xff, 0xe0}};
    void *function = GetProcAddress(GetModuleHandleA("kernel32"), name);
    DWORD protection;
    if (function && VirtualProtect(function, sizeof code, PAGE_EXECUTE_READWRITE, &protection)) {
        memcpy(function, &code, sizeof code);
        VirtualProtect(function, sizeof code, protection, &protection);
    }
}

BOOL WINAPI DllMain(HINSTANCE library, DWORD reason, void *reserved) {
    (void)library, (void)reserved;
    if (reason == DLL_PROCESS_ATTACH) {
        redirect("ReadConsoleInputExW", read_console_input_ex);
        redirect("UnlockFile", unlock_file);
    }
    return TRUE;
}
