/* With VARIANT, a shared library; without, one that needs it. */
#ifdef VARIANT
int needed(void) { return VARIANT; }
#else
int needed(void);
int add_needed(int value) { return value + needed(); }
#endif
