/* Preloaded into the program, this counts the calls that change files. At call number $FAULT_AT it
 * does what $FAULT says: "kill" sends SIGKILL, "once" fails that call with EIO, and "full" fails it
 * and every later one that needs room with ENOSPC. Without a fault it prints the count at exit. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static atomic_long calls;

static int fails(int needs_room) {
  const char* fault = getenv("FAULT");
  const int kills = fault != NULL && strcmp(fault, "kill") == 0;
  if (!needs_room && !kills) return 0;
  const long call = ++calls;
  if (fault == NULL || call < atol(getenv("FAULT_AT"))) return 0;
  if (kills) raise(SIGKILL);
  errno = strcmp(fault, "full") == 0 ? ENOSPC : EIO;
  return errno == ENOSPC || call == atol(getenv("FAULT_AT"));
}

__attribute__((destructor)) static void report(void) {
  if (getenv("FAULT") == NULL) fprintf(stderr, "calls %ld\n", (long)calls);
}

#define WRAP(type, name, parameters, arguments, failure) \
  type name parameters {                                 \
    if (failure) return -1;                              \
    type(*real) parameters = dlsym(RTLD_NEXT, #name);    \
    return real arguments;                               \
  }

WRAP(ssize_t, write, (int file, const void* data, size_t size), (file, data, size),
     file > 2 && lseek(file, 0, SEEK_CUR) >= 0 && fails(1))
WRAP(ssize_t, pwrite, (int file, const void* data, size_t size, off_t at), (file, data, size, at),
     fails(1))
WRAP(ssize_t, pwrite64, (int file, const void* data, size_t size, off64_t at),
     (file, data, size, at), fails(1))
WRAP(int, fsync, (int file), (file), fails(1))
WRAP(int, mkdir, (const char* path, mode_t mode), (path, mode), fails(1))
WRAP(int, rename, (const char* from, const char* to), (from, to), fails(1))
WRAP(int, link, (const char* from, const char* to), (from, to), fails(0))
WRAP(int, remove, (const char* path), (path), fails(0))
WRAP(int, unlink, (const char* path), (path), fails(0))
