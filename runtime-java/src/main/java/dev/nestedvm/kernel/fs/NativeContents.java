package dev.nestedvm.kernel.fs;

import dev.nestedvm.kernel.memory.AddressSpace;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.LinkOption;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileAttribute;
import java.util.List;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A file of a Unix host. Interrupting a library's caller would close a FileChannel, and so drop
 * every lock that the JVM has on the file. An asynchronous channel whose work is done at once, on
 * the calling thread, makes the same system calls and has no such trap.
 */
final class NativeContents implements Contents {
  private static final ExecutorService AT_ONCE = new AtOnce();

  private final AsynchronousFileChannel channel;

  /** Only the host's O_APPEND is atomic among the host's processes. */
  private FileChannel appender;

  NativeContents(Path path, Set<OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    channel = AsynchronousFileChannel.open(path, options, AT_ONCE, attributes);
  }

  /** Opens the file again for atomic appends, if its mode allows that. */
  void prepareAppends(Path path) {
    try {
      appender = FileChannel.open(path, StandardOpenOption.APPEND, LinkOption.NOFOLLOW_LINKS);
    } catch (IOException e) {
      appender = null;
    }
  }

  private static int result(Future<Integer> done) throws IOException {
    try {
      return done.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
    } catch (InterruptedException e) {
      throw new IllegalStateException("a finished operation was awaited", e);
    }
  }

  @Override
  public int read(ByteBuffer target, long position) throws IOException {
    boolean whole = target.remaining() == RegularFile.CHUNK;
    ByteBuffer aligned = whole ? Staging.SPARE.getAndSet(null) : null;
    if (aligned == null) {
      return result(channel.read(target, position));
    }
    try {
      int count = result(channel.read(aligned.clear(), position));
      target.put(aligned.flip());
      return count;
    } finally {
      Staging.SPARE.set(aligned);
    }
  }

  @Override
  public int write(ByteBuffer source, long position) throws IOException {
    return result(channel.write(source, position));
  }

  @Override
  public void append(ByteBuffer source) throws IOException {
    while (appender != null
        && appender.isOpen()
        && source.hasRemaining()
        && !Thread.currentThread().isInterrupted()) {
      appender.write(source);
    }
    Contents.super.append(source);
  }

  @Override
  public long size() throws IOException {
    return channel.size();
  }

  @Override
  public void shrink(long size) throws IOException {
    channel.truncate(size);
  }

  @Override
  public void force(boolean metadata) throws IOException {
    channel.force(metadata);
  }

  @Override
  public boolean lockable() {
    return true;
  }

  @Override
  public FileLock tryLock(long position, long size, boolean shared) throws IOException {
    return channel.tryLock(position, size, shared);
  }

  @Override
  public void close() throws IOException {
    try (channel) {
      if (appender != null) {
        appender.close();
      }
    }
  }

  /** The host fills a page-aligned buffer faster than Java's own. One thread has it at a time. */
  private static final class Staging {
    static final AtomicReference<ByteBuffer> SPARE =
        new AtomicReference<>(
            ByteBuffer.allocateDirect(RegularFile.CHUNK + AddressSpace.PAGE)
                .alignedSlice(AddressSpace.PAGE)
                .slice(0, RegularFile.CHUNK));
  }

  private static final class AtOnce extends AbstractExecutorService {
    @Override
    public void execute(Runnable work) {
      work.run();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<Runnable> shutdownNow() {
      return List.of();
    }

    @Override
    public boolean isShutdown() {
      return false;
    }

    @Override
    public boolean isTerminated() {
      return false;
    }

    @Override
    public boolean awaitTermination(long timeout, TimeUnit unit) {
      return false;
    }
  }
}
