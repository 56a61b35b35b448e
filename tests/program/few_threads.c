/* Preloaded into a process, this stands in for `ulimit -u`, which does not bind root. It refuses a
 * thread while $MOST_THREADS are there. With $STARVE_WORKERS it refuses those that one of TBB's
 * workers starts, as if another process had taken the room in between. */

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int is_refused(const void* caller) {
  Dl_info code;
  if (getenv("STARVE_WORKERS") != NULL) {
    return gettid() != getpid() && dladdr(caller, &code) && strstr(code.dli_fname, "libtbb") != NULL;
  }
  struct stat tasks;
  stat("/proc/self/task", &tasks);
  return (long)tasks.st_nlink - 2 >= atol(getenv("MOST_THREADS"));
}

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*work)(void*),
                   void* argument) {
  if (is_refused(__builtin_return_address(0))) return EAGAIN;
  int (*real)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*) =
      dlsym(RTLD_NEXT, "pthread_create");
  return real(thread, attributes, work, argument);
}
