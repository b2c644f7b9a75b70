/* How this system marks a function or class that a shared library exports. */
#ifndef LOCUM_VISIBILITY_H
#define LOCUM_VISIBILITY_H

#define LOCUM_VISIBLE __attribute__((visibility("default")))

#endif /* LOCUM_VISIBILITY_H */
