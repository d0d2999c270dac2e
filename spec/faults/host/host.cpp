// Forks, signals and further Lua states.
#include "host.hpp"

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <dlfcn.h>
#include <initializer_list>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

namespace {

int fork_call(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  fflush(nullptr);
  pid_t child = fork();
  if (child < 0) return luaL_error(L, "cannot fork");
  if (child == 0) {
    bool failed = lua_pcall(L, 0, 0, 0) != LUA_OK;
    if (failed) fprintf(stderr, "%s\n", lua_isstring(L, -1) ? lua_tostring(L, -1) : "an error");
    fflush(nullptr);
    _exit(failed);
  }
  lua_pushinteger(L, child);
  return 1;
}

int wait_for(lua_State *L) {
  int status = 0;
  while (waitpid(pid_t(luaL_checkinteger(L, 1)), &status, 0) < 0)
    if (errno != EINTR) return luaL_error(L, "no such child");
  lua_pushinteger(L, WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
  return 1;
}

void reap_children(int) {
  int saved = errno;
  while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
  errno = saved;
}

// Without SA_RESTART, so that system calls are interrupted.
void handle(int number, void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  sigaction(number, &action, nullptr);
}

int take_signals(lua_State *L) {
  enum { catching, ignoring_children, reaping_children, ticking };
  static const char *const habits[] = {"catching", "ignoring children", "reaping children",
                                       "ticking", nullptr};
  const itimerval often = {{0, 500}, {0, 500}};
  switch (luaL_checkoption(L, 1, nullptr, habits)) {
  case catching:
    for (int number : {SIGINT, SIGTERM, SIGSEGV, SIGFPE, SIGILL, SIGPIPE, SIGCHLD})
      handle(number, number == SIGCHLD ? [](int) {} : _exit);
    break;
  case ignoring_children: handle(SIGCHLD, SIG_IGN); break;
  case reaping_children: handle(SIGCHLD, reap_children); break;
  default: handle(SIGALRM, [](int) {}); setitimer(ITIMER_REAL, &often, nullptr);
  }
  return 0;
}

int signal_state(lua_State *L) {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  lua_newtable(L);
  for (int number = 1; number <= SIGSYS; number++) {
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    lua_pushfstring(L, "%p, %s", reinterpret_cast<void *>(action.sa_handler),
                    sigismember(&blocked, number) ? "blocked" : "open");
    lua_rawseti(L, -2, number);
  }
  rlimit stack;
  getrlimit(RLIMIT_STACK, &stack);
  lua_pushinteger(L, lua_Integer(stack.rlim_cur));
  lua_setfield(L, -2, "stack_limit");
  return 1;
}

int float_mode(lua_State *L) {
  constexpr unsigned flags = 0x3f;
  if (!lua_isnone(L, 1)) __builtin_ia32_ldmxcsr(unsigned(luaL_checkinteger(L, 1)));
  lua_pushinteger(L, __builtin_ia32_stmxcsr() & ~flags);
  return 1;
}

int in_new_state(lua_State *L) {
  const char *source = luaL_checkstring(L, 1);
  lua_State *other = luaL_newstate();
  luaL_openlibs(other);
  bool failed = luaL_dostring(other, source);
  if (failed) lua_pushstring(L, lua_tostring(other, -1));
  lua_close(other);
  return failed ? lua_error(L) : 0;
}

} // namespace

extern "C" int luaopen_host(lua_State *L) {
  const luaL_Reg functions[] = {{"allocations", host::allocations},
                                {"starve", host::starve},
                                {"break_writes", host::break_writes},
                                {"fork", fork_call},
                                {"wait", wait_for},
                                {"take_signals", take_signals},
                                {"signal_state", signal_state},
                                {"float_mode", float_mode},
                                {"in_new_state", in_new_state},
                                {nullptr, nullptr}};
  luaL_newlib(L, functions);
  lua_pushboolean(L, dlsym(RTLD_DEFAULT, "__asan_init") != nullptr);
  lua_setfield(L, -2, "sanitized");
  return 1;
}
