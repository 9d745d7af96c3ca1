package dev.nestedvm;

import java.util.Objects;

/** What Java knows about the memory behind a pointer. */
final class Block {
  /** The content of a value that Java holds, such as a returned struct; otherwise null. */
  final byte[] javaBytes;

  private final int start;
  private final long size;
  private final Scope scope;

  Block(int start, long size, Scope scope, byte[] javaBytes) {
    this.start = start;
    this.size = size;
    this.scope = scope;
    this.javaBytes = javaBytes;
  }

  static Block heldByJava(byte[] bytes) {
    return new Block(0, bytes.length, null, bytes);
  }

  /** Returns a part of {@code outer}, which may be null. */
  static Block within(Block outer, int start, int size) {
    if (outer == null) {
      return new Block(start, size, null, null);
    }
    outer.check(start, size);
    return new Block(start, size, outer.scope, outer.javaBytes);
  }

  /** Returns the number of bytes from an address to the end. */
  long after(int address) {
    return size - (address - start);
  }

  void requireLive() {
    if (scope != null) {
      scope.requireOpen();
    }
  }

  void check(int address, long length) {
    requireLive();
    Objects.checkFromIndexSize(address - start, length, size);
  }
}
