#include "signals.hpp"

#include <csignal>
#include <cstdlib>
#include <thread>

#include "context.hpp"

namespace locum::cli {
namespace {

constexpr int wake_signal = SIGURG;

[[noreturn]] void watch_signals(sigset_t signals, const std::stop_source& source,
                                pthread_t writer) {
  int number = 0;
  sigwait(&signals, &number);
  source.request_stop();
  const timespec no_wait{};
  for (int tenths = 1;; ++tenths) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    pthread_kill(writer, wake_signal);  // Again and again, since the next write may block too.
    // One Ctrl-C can arrive twice, from the terminal and from a wrapper that passes it on.
    if (tenths >= 20 && sigtimedwait(&signals, nullptr, &no_wait) > 0) std::_Exit(interrupted);
  }
}

}  // namespace

std::stop_token stop_on_signals() {
  // A closed pipe, or a file that grows too large, is then an ordinary error.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  struct sigaction wake {};  // Without SA_RESTART, so that a blocked call returns.
  wake.sa_handler = [](int) {};
  sigaction(wake_signal, &wake, nullptr);

  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // nohup ignores it.
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  const std::stop_source source;
  std::thread(watch_signals, signals, source, pthread_self()).detach();
  return source.get_token();
}

}  // namespace locum::cli
