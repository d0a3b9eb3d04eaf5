// What the kernel allows, with no runtime: a blocking loop on a terminal. Prints JSON.
//   bare-loop flood SCRIPT BYTES
//   bare-loop echo SCRIPT ROUNDS
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef __APPLE__
#include <util.h>
#else
#include <pty.h>
#endif

static char buffer[64 * 1024];

static double microseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e6 + time.tv_nsec / 1e3;
}

static int ascending(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

static int flood(int terminal, long bytes, double began) {
  for (long left = bytes, count; left > 0; left -= count) {
    if ((count = read(terminal, buffer, sizeof buffer)) <= 0) return 1;
  }
  return printf("{\"throughput\":%f}\n", bytes / (microseconds() - began)) < 0;
}

static int echo(int terminal, long rounds) {
  double *times = calloc(rounds, sizeof *times);
  if (!times || read(terminal, buffer, 1) != 1) return 1;
  for (long round = 0; round < rounds; round++) {
    double began = microseconds();
    if (write(terminal, "k", 1) != 1 || read(terminal, buffer, 1) != 1 || *buffer != 'k') return 1;
    times[round] = microseconds() - began;
  }
  qsort(times, rounds, sizeof *times, ascending);
  return printf("{\"median\":%f,\"p99\":%f}\n", times[rounds / 2], times[rounds * 99 / 100]) < 0;
}

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  int terminal;
  double began = microseconds();
  pid_t child = forkpty(&terminal, NULL, NULL, NULL);
  if (child < 0) return 1;
  if (child == 0) _exit(execlp("sh", "sh", "-c", argv[2], NULL));
  long amount = atol(argv[3]);
  int status = strcmp(argv[1], "echo") ? flood(terminal, amount, began) : echo(terminal, amount);
  kill(child, SIGKILL);
  return status;
}
