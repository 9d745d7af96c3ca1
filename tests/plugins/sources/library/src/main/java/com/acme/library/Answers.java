package com.acme.library;

import com.acme.generated.First;
import nestedvm.second.Second;

/** Calls two translated files. */
public final class Answers {
  private Answers() {}

  /** Returns the answers of both. */
  public static String both() {
    try (First first = new First();
        Second second = new Second()) {
      return first.answer() + " and " + second.answer();
    }
  }
}
