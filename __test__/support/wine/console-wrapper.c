// console-wrapper PROGRAM ARGS...: runs a program with its console as its standard handles.
// Windows does that for a child on a pseudoconsole. Wine leaves it with none.
//
// With CONSOLE_WRAPPER_PREFIX set, that comes before the arguments, as the real shell does in Git's bash.exe.
#include <wchar.h>
#include <windows.h>

static HANDLE open_console(const wchar_t *name) {
  SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, NULL, TRUE};
  return CreateFileW(name, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE,
                     &inheritable, OPEN_EXISTING, 0, NULL);
}

// The program stands for the child itself, so it must end when we are killed. Its own children need not.
static LPPROC_THREAD_ATTRIBUTE_LIST ending_with_us(void) {
  static HANDLE job;
  job = CreateJobObjectW(NULL, NULL);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
      .BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
                                          JOB_OBJECT_LIMIT_BREAKAWAY_OK |
                                          JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK};
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);

  SIZE_T size = 0;
  InitializeProcThreadAttributeList(NULL, 1, 0, &size);
  LPPROC_THREAD_ATTRIBUTE_LIST list = HeapAlloc(GetProcessHeap(), 0, size);
  InitializeProcThreadAttributeList(list, 1, 0, &size);
  UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, &job, sizeof job, NULL, NULL);
  return list;
}

int main(void) {
  // Our own path has no space in it.
  static wchar_t command[2 * 32768];
  GetEnvironmentVariableW(L"CONSOLE_WRAPPER_PREFIX", command, 32768);
  wcscat(command, wcschr(GetCommandLineW(), L' ') + 1);
  STARTUPINFOEXW extended = {.lpAttributeList = ending_with_us()};
  STARTUPINFOW *startup = &extended.StartupInfo;
  *startup = (STARTUPINFOW){.cb = sizeof extended, .dwFlags = STARTF_USESTDHANDLES};
  startup->hStdInput = open_console(L"CONIN$");
  startup->hStdOutput = startup->hStdError = open_console(L"CONOUT$");

  PROCESS_INFORMATION child;
  DWORD code = 127;
  if (CreateProcessW(NULL, command, NULL, NULL, TRUE, EXTENDED_STARTUPINFO_PRESENT, NULL, NULL,
                     startup, &child)) {
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
  }
  return (int)code;
}
