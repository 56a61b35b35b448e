/* Preloaded into the program, this makes the machine look like a node of a cluster.
 *
 * $LOCKS is "none" (both kinds fail), "idle" (both succeed and exclude nobody), "gpfs" (only flock
 * is idle) or "stale" (the first calls on lock files give ESTALE, as on NFS).
 * $READ_ONLY refuses to create files. $CGROUP is a folder that stands in for /sys/fs/cgroup.
 * With $COUNT_THREADS, it prints a line for each thread that is started. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

static int locks_are(const char* kind) {
  return getenv("LOCKS") != NULL && strcmp(getenv("LOCKS"), kind) == 0;
}

static int refuse(int code) {
  errno = code;
  return -1;
}

static int is_lock_file(int file) {
  char link[64];
  char name[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  return readlink(link, name, sizeof name - 1) > 0 && strstr(name, ".lock") != NULL;
}

/* Of the calls that ask, the first of every three fails. */
static int is_stale(atomic_int* calls) { return locks_are("stale") && (*calls)++ % 3 == 0; }

int flock(int file, int operation) {
  static atomic_int calls;
  if (locks_are("none")) return refuse(ENOSYS);
  if (locks_are("idle") || locks_are("gpfs")) return 0;
  if (locks_are("stale") && calls++ == 0) return refuse(ESTALE);
  return REAL(flock)(file, operation);
}

int fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  void* const argument = va_arg(rest, void*);
  va_end(rest);
  if (command == F_OFD_SETLK || command == F_OFD_SETLKW || command == F_SETLK ||
      command == F_SETLKW) {
    if (locks_are("none")) return refuse(ENOLCK);
    if (locks_are("idle")) return 0;
  }
  return REAL(fcntl)(file, command, argument);
}

int fstat(int file, struct stat* status) {
  static atomic_int calls;
  if (locks_are("stale") && is_lock_file(file) && is_stale(&calls)) return refuse(ESTALE);
  return REAL(fstat)(file, status);
}

int open(const char* path, int flags, ...) {
  static atomic_int calls;
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  if ((flags & O_CREAT) && getenv("READ_ONLY") != NULL) return refuse(EROFS);
  if (strstr(path, ".lock") != NULL && is_stale(&calls)) return refuse(ESTALE);
  return REAL(open)(path, flags, mode);
}

FILE* fopen64(const char* path, const char* mode) {
  static const char root[] = "/sys/fs/cgroup";
  char moved[4096];
  if (getenv("CGROUP") != NULL && strncmp(path, root, strlen(root)) == 0) {
    snprintf(moved, sizeof moved, "%s%s", getenv("CGROUP"), path + strlen(root));
    path = moved;
  }
  return REAL(fopen64)(path, mode);
}

int pthread_create(pthread_t* thread, const pthread_attr_t* options, void* (*work)(void*),
                   void* argument) {
  if (getenv("COUNT_THREADS") != NULL) fputs("new thread\n", stderr);
  return REAL(pthread_create)(thread, options, work, argument);
}
