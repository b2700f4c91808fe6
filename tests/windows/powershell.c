/* Stands in for Windows PowerShell, which Wine lacks, when an agent starts it.
 *
 * It runs the hook's first command, up to the `;`, and for Start-Sleep it waits for the file C:\wake. It does nothing for
 * any other script. The hook's whole line is tested in the real PowerShell, on Linux. */
#include <wchar.h>
#include <windows.h>

int main(void) {
    while (wcsstr(GetCommandLineW(), L"Start-Sleep") && GetFileAttributesW(L"C:\\wake") == INVALID_FILE_ATTRIBUTES) {
        Sleep(100);
    }
    wchar_t *command = wcsstr(GetCommandLineW(), L"squadrant guard");
    if (!command) {
        return 0;
    }
    command[wcscspn(command, L";\"\n")] = 0;
    STARTUPINFOW startup = {
        .cb = sizeof startup,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
        .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
        .hStdError = GetStdHandle(STD_ERROR_HANDLE),
    };
    PROCESS_INFORMATION child;
    if (!CreateProcessW(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &child)) {
        return 1;
    }
    WaitForSingleObject(child.hProcess, INFINITE);
    return 0;
}
