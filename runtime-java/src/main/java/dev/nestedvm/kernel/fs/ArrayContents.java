package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EFBIG;
import static dev.nestedvm.kernel.Errno.ENOSPC;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.memory.MemoryPool;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** A file on the Java heap, which counts against its instance's memory limit if it can grow. */
final class ArrayContents implements Contents {
  private static final int LARGEST = Integer.MAX_VALUE - 8;

  private final MemoryPool pool;
  private byte[] bytes;
  private int size;

  /** Contents that are only read. */
  ArrayContents(byte[] bytes) {
    this.pool = null;
    this.bytes = bytes;
    size = bytes.length;
  }

  /** Empty contents. */
  ArrayContents(MemoryPool pool) {
    this.pool = pool;
    bytes = new byte[0];
  }

  @Override
  public int read(ByteBuffer target, long position) {
    int count = (int) Math.max(0, Math.min(target.remaining(), size - position));
    target.put(bytes, count == 0 ? 0 : (int) position, count);
    return count;
  }

  @Override
  public int write(ByteBuffer source, long position) {
    int count = source.remaining();
    Errno.require(position <= LARGEST - count, EFBIG);
    int end = (int) position + count;
    if (end > size) {
      Errno.require(end - size <= pool.available(), ENOSPC);
      if (end > bytes.length) {
        bytes = Arrays.copyOf(bytes, (int) Math.max(end, Math.min(LARGEST, bytes.length * 3L / 2)));
      }
      pool.charge(end - size);
      size = end;
    }
    source.get(bytes, (int) position, count);
    return count;
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public void shrink(long newSize) {
    pool.charge(newSize - size);
    size = (int) newSize;
    bytes = Arrays.copyOf(bytes, size);
  }

  @Override
  public void force(boolean metadata) {}

  @Override
  public void close() {
    if (pool != null) {
      shrink(0);
    }
  }
}
