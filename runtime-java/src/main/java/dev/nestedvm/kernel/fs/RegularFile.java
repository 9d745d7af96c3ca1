package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.EFBIG;
import static dev.nestedvm.kernel.io.OpenFlags.O_ACCMODE;
import static dev.nestedvm.kernel.io.OpenFlags.O_APPEND;
import static dev.nestedvm.kernel.io.OpenFlags.O_DSYNC;
import static dev.nestedvm.kernel.io.OpenFlags.O_LARGEFILE;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDWR;
import static dev.nestedvm.kernel.io.OpenFlags.O_SYNC_METADATA;
import static dev.nestedvm.kernel.io.OpenFlags.O_TRUNC;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import dev.nestedvm.kernel.memory.SharedFile;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open regular file: a position in some {@link Contents}, kept in step with its mappings. */
public class RegularFile extends OpenFile {
  /** Java copies through a native buffer of the size asked for; this much stays in the cache. */
  static final int CHUNK = 256 << 10;

  /** Appends up to this size are one write to the host, so are never interleaved with others. */
  private static final int APPEND_CHUNK = 16 << 20;

  /** What identifies the file to every instance in the JVM. */
  public final Object key;

  final Contents contents;

  /** The metadata as last seen. */
  Stat known;

  /** The description whose contents this one borrows, or null. */
  private RegularFile original;

  private long position;

  /** A null key stands for a file that nothing else can open. */
  RegularFile(int flags, Contents contents, Object key, Stat known) {
    super(flags);
    this.contents = contents;
    this.key = key != null ? key : contents;
    this.known = known;
  }

  /** A new file that lives in memory, for memfd_create(2) and anonymous shared mappings. */
  public static RegularFile inMemory(Instance instance) {
    Contents contents = new ArrayContents(instance.memory);
    Stat stat = new Stat(Stat.REGULAR | 0777, System.identityHashCode(contents));
    stat.links = 0;
    return new RegularFile(O_RDWR | O_LARGEFILE, contents, null, stat);
  }

  @Override
  public int read(Task task, byte[] buffer, int offset, int length) throws IOException {
    int count = readAt(position, buffer, offset, length);
    position += count;
    return count;
  }

  @Override
  public int write(Task task, byte[] buffer, int offset, int length) throws IOException {
    int count = writeAt(position, buffer, offset, length);
    position = (flags & O_APPEND) != 0 ? contents.size() : position + count;
    return count;
  }

  @Override
  public int readAt(long at, byte[] buffer, int offset, int length) throws IOException {
    SharedFile.collect(key, at, at + length);
    return load(at, buffer, offset, length);
  }

  @Override
  public int writeAt(long at, byte[] buffer, int offset, int length) throws IOException {
    int count;
    if ((flags & O_APPEND) != 0) {
      count = Math.min(length, APPEND_CHUNK);
      at = SharedFile.isMapped(key) ? contents.size() : 0;
      contents.append(ByteBuffer.wrap(buffer, offset, count));
      SharedFile.invalidate(key, at, Long.MAX_VALUE);
    } else {
      Errno.require(at + length >= 0, EFBIG);
      SharedFile.collect(key, at, at + length);
      count = store(at, buffer, offset, length);
      SharedFile.invalidate(key, at, at + count);
    }
    if ((flags & O_DSYNC) != 0) {
      contents.force((flags & O_SYNC_METADATA) != 0);
    }
    return count;
  }

  /** Reads, with no regard for mappings. The count is short only at the end of the file. */
  public final int load(long at, byte[] buffer, int offset, int length) throws IOException {
    int done = 0;
    while (done < length) {
      int wanted = Math.min(length - done, CHUNK);
      int count = contents.read(ByteBuffer.wrap(buffer, offset + done, wanted), at + done);
      done += Math.max(count, 0);
      if (count < wanted) {
        break;
      }
    }
    return done;
  }

  /** Writes some of a range, with no regard for mappings. */
  public final int store(long at, byte[] buffer, int offset, int length) throws IOException {
    return contents.write(ByteBuffer.wrap(buffer, offset, Math.min(length, CHUNK)), at);
  }

  public final long size() throws IOException {
    return contents.size();
  }

  @Override
  public long seek(long offset, int whence) throws IOException {
    position = seekTarget(offset, whence, position, whence > 1 ? contents.size() : 0);
    return position;
  }

  @Override
  public int available() throws IOException {
    return (int) Math.min(Integer.MAX_VALUE, Math.max(0, contents.size() - position));
  }

  @Override
  public void truncate(long size) throws IOException {
    long old = contents.size();
    SharedFile.collect(key, 0, Long.MAX_VALUE);
    if (size > old) {
      contents.write(ByteBuffer.allocate(1), size - 1);
    } else {
      contents.shrink(size);
    }
    SharedFile.invalidate(key, Math.min(size, old), Math.max(size, old));
  }

  @Override
  public void sync(boolean metadata) throws IOException {
    SharedFile.collect(key, 0, Long.MAX_VALUE);
    contents.force(metadata);
  }

  @Override
  public Stat stat() throws IOException {
    known.size = contents.size();
    return known;
  }

  @Override
  public OpenFile mappable() {
    return this;
  }

  @Override
  public OpenFile reopen(int newFlags) throws IOException {
    RegularFile other = new RegularFile(newFlags, contents, key, stat());
    boolean truncates = (newFlags & O_TRUNC) != 0;
    Errno.require(
        (readable() || !other.readable()) && (writable() || !(other.writable() || truncates)),
        EACCES);
    if (truncates) {
      truncate(0);
    }
    other.original = this;
    retain();
    return other;
  }

  /** The contents through which the host can be asked for an exclusive lock, or null. */
  Contents writableContents() {
    return writable() ? contents : null;
  }

  @Override
  public void closedBy(GuestProcess process) throws IOException {
    FileLocks.releaseAll(key, process);
  }

  @Override
  protected void close() throws IOException {
    FileLocks.releaseAll(key, this);
    if (original != null) {
      original.release();
    } else {
      FileLocks.close(key, contents, flags & (O_ACCMODE | O_APPEND));
    }
  }
}
