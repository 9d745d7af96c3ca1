package dev.nestedvm.kernel.fs;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileLock;

/** The bytes of a regular file. Any thread may read and write them. */
interface Contents extends Closeable {
  /** Returns how many bytes were read; zero or less at the end. */
  int read(ByteBuffer target, long position) throws IOException;

  int write(ByteBuffer source, long position) throws IOException;

  /** Writes all of a buffer at the end. */
  default void append(ByteBuffer source) throws IOException {
    while (source.hasRemaining()) {
      write(source, size());
    }
  }

  long size() throws IOException;

  /** Cuts the file short. It never grows this way. */
  void shrink(long size) throws IOException;

  void force(boolean metadata) throws IOException;

  /** Whether other processes of the host can lock the file. */
  default boolean lockable() {
    return false;
  }

  /** Takes a lock of the host's, or returns null if another process is in the way. */
  default FileLock tryLock(long position, long size, boolean shared) throws IOException {
    throw new UnsupportedOperationException();
  }
}
