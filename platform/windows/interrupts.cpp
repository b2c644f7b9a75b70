// Interruption, by a handler that Windows calls on a new thread for each console event.
#include "platform/interrupts.hpp"

#include <atomic>

#include "platform/windows/interruption.hpp"
#include "platform/windows/system.hpp"

namespace locum::os {
namespace {

constexpr DWORD milliseconds_to_stop_cleanly = 2000;

std::stop_source* interrupt_source = nullptr;  // Never freed, since an event may come at the exit.
std::atomic<int> interrupt_requests = 0;
int interrupt_status = 0;

// It never returns: if the console is being closed, that would end the process at once.
BOOL WINAPI on_console_event(DWORD) {
  if (interrupt_requests++ == 0) {
    interrupt_source->request_stop();
    Sleep(milliseconds_to_stop_cleanly);
    while (interrupt_requests == 1) Sleep(100);
    TerminateProcess(GetCurrentProcess(), interrupt_status);
  }
  Sleep(INFINITE);
  return TRUE;
}

}  // namespace

bool was_interrupted() { return interrupt_requests > 0; }

std::stop_token stop_on_interrupt(int status) {
  interrupt_source = new std::stop_source;
  interrupt_status = status;
  SetConsoleCtrlHandler(on_console_event, TRUE);
  SetConsoleCtrlHandler(nullptr, FALSE);  // Ignoring Ctrl-C is inherited.
  return interrupt_source->get_token();
}

}  // namespace locum::os
