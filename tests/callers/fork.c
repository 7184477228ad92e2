/* A child that is forked while another thread loads a material can load its own:  fork MODEL */
#define _POSIX_C_SOURCE 200809L
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "flowstress.h"

static int32_t find(const char *name, const char *path) {
  const double units[] = {FLOWSTRESS_MPA, FLOWSTRESS_CELSIUS, FLOWSTRESS_SECOND, 1};
  const FlowstressModel *model;
  return flowstress_find_material(name, 1, path, units, 4, &model, NULL, NULL, 0);
}

/* Reading from a pipe keeps this thread within the call until the pipe is closed. */
static void *load_from_pipe(void *path) {
  assert(find("A", path) == FLOWSTRESS_ERROR_DAMAGED);
  return NULL;
}

int main(int argc, char **argv) {
  char pipe_path[] = "pipe";
  pthread_t loader;
  assert(argc == 2 && !mkfifo(pipe_path, 0600));
  assert(!pthread_create(&loader, NULL, load_from_pipe, pipe_path));
  /* Returns once the loader has opened the other end. */
  int writer = open(pipe_path, O_WRONLY), status;
  pid_t child = fork();
  if (!child) {
    alarm(60); /* Turns a hang into a failure. */
    _exit(find("B", argv[1]) != FLOWSTRESS_OK);
  }
  assert(waitpid(child, &status, 0) == child && WIFEXITED(status) && !WEXITSTATUS(status));
  assert(!close(writer) && !pthread_join(loader, NULL) && !find("B", argv[1]));
  puts("all held");
}
