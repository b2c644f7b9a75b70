/* A DLL that a plugin depends on. */
__declspec(dllexport) int needed(void) { return 1; }
