// Interruption, by signal handlers and a timer.
#include "platform/interrupts.hpp"

#include <pthread.h>
#include <sys/time.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

namespace locum::os {
namespace {

constexpr int tick_microseconds = 100'000;
constexpr int ticks_to_stop_cleanly = 20;

struct Interruption {
  std::stop_source source{};
  pthread_t writer{};
  int exit_status = 0;
  std::atomic<int> requests = 0;
  std::atomic<int> ticks = 0;
};

Interruption* interruption = nullptr;  // Never freed, since a signal may come during the exit.

void set_handler(int number, void (*handler)(int), int flags) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(number, &action, nullptr);
}

/// Ends whatever call the writer is blocked in. It repeats, since the next write may block too.
void on_tick(int number) {
  if (pthread_equal(pthread_self(), interruption->writer) == 0) {
    pthread_kill(interruption->writer, number);
    return;
  }
  // One Ctrl-C can arrive twice, from the terminal and from a wrapper that passes it on.
  if (++interruption->ticks >= ticks_to_stop_cleanly && interruption->requests > 1) {
    _exit(interruption->exit_status);
  }
}

void on_interrupt(int) {
  if (interruption->requests++ > 0) return;
  const int saved_errno = errno;
  interruption->source.request_stop();  // Without callbacks, this only sets an atomic.
  set_handler(SIGALRM, on_tick, 0);
  const itimerval ticking{{0, tick_microseconds}, {0, tick_microseconds}};
  setitimer(ITIMER_REAL, &ticking, nullptr);
  errno = saved_errno;
}

}  // namespace

std::stop_token stop_on_interrupt(int status) {
  interruption = new Interruption{.writer = pthread_self(), .exit_status = status};
  set_handler(SIGPIPE, SIG_IGN, 0);
  set_handler(SIGXFSZ, SIG_IGN, 0);
  sigset_t handled;
  sigemptyset(&handled);
  sigaddset(&handled, SIGALRM);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (number == SIGHUP && hangup.sa_handler == SIG_IGN) continue;  // As under nohup.
    set_handler(number, on_interrupt, SA_RESTART);
    sigaddset(&handled, number);
  }
  pthread_sigmask(SIG_UNBLOCK, &handled, nullptr);  // A blocked signal is inherited.
  return interruption->source.get_token();
}

}  // namespace locum::os
