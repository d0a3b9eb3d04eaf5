// A job that has a new pid all the time: it forks, and the parent exits. It prints "up" once it has
// left its group, ignores SIGHUP, and ends by itself when the file that it is given goes away.
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
  signal(SIGHUP, SIG_IGN);
  FILE *log = fopen(argv[1], "a");
  setpgid(0, 0);
  write(1, "up\n", 3);
  for (int fd = 0; fd < 3; fd++) close(fd);
  // The bound keeps a failed test from using up the machine's pids where nobody reaps orphans.
  for (int hop = 0; hop < 20000 && access(argv[1], F_OK) == 0; hop++) {
    write(fileno(log), ".", 1);
    if (fork() > 0) _exit(0);
  }
  return 0;
}
