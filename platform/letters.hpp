// Letter case for all of Unicode, whatever the user's locale.
#pragma once

namespace locum::os {

char32_t to_upper(char32_t letter);

}  // namespace locum::os
