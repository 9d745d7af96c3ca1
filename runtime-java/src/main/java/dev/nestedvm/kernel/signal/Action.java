package dev.nestedvm.kernel.signal;

/** An immutable struct sigaction. */
final class Action {
  static final int DEFAULT = 0;
  static final int IGNORE = 1;
  static final int SA_NOCLDSTOP = 0x1;
  static final int SA_NOCLDWAIT = 0x10000;
  static final int SA_ONSTACK = 0x08000000;
  static final int SA_RESTART = 0x10000000;
  static final int SA_NODEFER = 0x40000000;
  static final int SA_RESETHAND = 0x80000000;
  static final Action INITIAL = new Action(0, DEFAULT, SignalSet.EMPTY);

  final int flags;
  final int handler;
  final SignalSet mask;

  Action(int flags, int handler, SignalSet mask) {
    this.flags = flags;
    this.handler = handler;
    this.mask = mask;
  }

  boolean has(int flag) {
    return (flags & flag) != 0;
  }

  boolean hasHandler() {
    return handler != DEFAULT && handler != IGNORE;
  }

  boolean ignores(int signal) {
    return handler == IGNORE || (handler == DEFAULT && Signal.ignoredByDefault(signal));
  }
}
