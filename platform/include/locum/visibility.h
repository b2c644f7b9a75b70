/* How this system marks a function or class that a shared library exports. */
#ifndef LOCUM_VISIBILITY_H
#define LOCUM_VISIBILITY_H

/* LOCUM_VISIBLE is for the library that defines it, and LOCUM_IMPORTED for those that use it. */
#ifdef _WIN32
#define LOCUM_VISIBLE __declspec(dllexport)
#define LOCUM_IMPORTED
#else
#define LOCUM_VISIBLE __attribute__((visibility("default")))
#define LOCUM_IMPORTED LOCUM_VISIBLE
#endif

#endif /* LOCUM_VISIBILITY_H */
