// Opened with RTLD_GLOBAL, for the plug-in, which does not name it.
int from_provider(void) { return 3; }
