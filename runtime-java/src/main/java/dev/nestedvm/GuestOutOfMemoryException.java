package dev.nestedvm;

/**
 * Java asked for more of a library's memory than its limit leaves. The instance is unharmed. C code
 * that runs out sees {@code malloc} return null instead.
 */
public final class GuestOutOfMemoryException extends GuestException {
  private static final long serialVersionUID = 1;

  GuestOutOfMemoryException(long size) {
    super("the instance has no room for " + size + " more bytes; free some, or raise memoryLimit");
  }
}
