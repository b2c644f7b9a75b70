// Writes the fault layer's script for the Java tests: `set_fault FUNCTION segfault|hang`. With no
// arguments it clears the script.
#include "support/script.hpp"

int main(int count, char** words) {
  using namespace locum::test;
  Script::shared().reset();
  if (count < 3) return 0;
  Rule rule{.action = std::string_view(words[2]) == "hang" ? Action::hang : Action::segfault};
  std::string_view(words[1]).copy(rule.point, sizeof rule.point - 1);
  Script::shared().add(rule);
}
