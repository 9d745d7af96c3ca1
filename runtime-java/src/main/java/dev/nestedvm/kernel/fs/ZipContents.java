package dev.nestedvm.kernel.fs;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.ClosedFileSystemException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * An open entry of a zip file. The JDK gives each channel a copy of its own and stores that under
 * the old name on closing, which loses writes and revives removed files. So all guests in the JVM
 * share one copy, which follows its name.
 */
final class ZipContents implements Contents {
  /** Its monitor guards every {@link #entry} and {@link #users}. */
  private static final Map<Path, ZipContents> OPEN = new HashMap<>();

  private static final int CHUNK = 64 << 10;

  /** Null once it has been removed. */
  private Path entry;

  private int users;

  /** The entry as it was, or from the first change a scratch file. */
  private Contents copy;

  private boolean writable;
  private boolean changed;

  private ZipContents(Path entry) throws IOException {
    this.entry = entry;
    copy = new ChannelContents(entry, Set.of(StandardOpenOption.READ));
  }

  static Contents open(Path entry, Set<OpenOption> options) throws IOException {
    synchronized (OPEN) {
      if (options.contains(StandardOpenOption.CREATE_NEW)) {
        Files.newOutputStream(entry, StandardOpenOption.CREATE_NEW).close();
        moved(entry, null);
      }
      ZipContents contents = OPEN.containsKey(entry) ? OPEN.get(entry) : new ZipContents(entry);
      if (options.contains(StandardOpenOption.TRUNCATE_EXISTING)) {
        contents.shrink(0);
      }
      OPEN.put(entry, contents);
      contents.users++;
      return contents;
    }
  }

  /** Follows the renaming of an entry, or if {@code to} is null its removal. */
  static void moved(Path from, Path to) {
    synchronized (OPEN) {
      ZipContents contents = OPEN.remove(from);
      if (to != null) {
        moved(to, null);
      }
      if (contents != null) {
        contents.entry = to;
        if (to != null) {
          OPEN.put(to, contents);
        }
      }
    }
  }

  /** The size of an entry, given the one that the zip file has for it. */
  static long sizeOf(Path entry, long stored) throws IOException {
    synchronized (OPEN) {
      return OPEN.containsKey(entry) ? OPEN.get(entry).size() : stored;
    }
  }

  /** Brings the zip file's own entry up to date. */
  static void store(Path entry) throws IOException {
    synchronized (OPEN) {
      if (OPEN.containsKey(entry)) {
        OPEN.get(entry).store();
      }
    }
  }

  private synchronized void store() throws IOException {
    if (changed && entry != null) {
      try (OutputStream out = Files.newOutputStream(entry)) {
        copyTo(out, copy.size());
      } catch (ClosedFileSystemException e) {
        throw new IOException(e);
      }
      changed = false;
    }
  }

  private void copyTo(OutputStream out, long size) throws IOException {
    byte[] buffer = new byte[CHUNK];
    int count;
    for (long at = 0; at < size; at += count) {
      count = copy.read(ByteBuffer.wrap(buffer, 0, (int) Math.min(CHUNK, size - at)), at);
      out.write(buffer, 0, count);
    }
  }

  /** Precedes a change that keeps the first {@code kept} bytes. */
  private void change(long kept) throws IOException {
    if (!writable) {
      Path scratch = Files.createTempFile("nestedvm", null);
      try (OutputStream out = Files.newOutputStream(scratch)) {
        copyTo(out, Math.min(kept, copy.size()));
      } catch (IOException e) {
        Files.delete(scratch);
        throw e;
      }
      copy.close();
      copy =
          new ChannelContents(
              scratch,
              Set.of(
                  StandardOpenOption.READ,
                  StandardOpenOption.WRITE,
                  StandardOpenOption.DELETE_ON_CLOSE));
      writable = true;
    }
    changed = true;
  }

  @Override
  public synchronized int read(ByteBuffer target, long position) throws IOException {
    return copy.read(target, position);
  }

  @Override
  public synchronized int write(ByteBuffer source, long position) throws IOException {
    change(Long.MAX_VALUE);
    return copy.write(source, position);
  }

  @Override
  public synchronized void append(ByteBuffer source) throws IOException {
    Contents.super.append(source);
  }

  @Override
  public synchronized long size() throws IOException {
    return copy.size();
  }

  @Override
  public synchronized void shrink(long size) throws IOException {
    change(size);
    copy.shrink(size);
  }

  @Override
  public void force(boolean metadata) throws IOException {
    synchronized (OPEN) {
      store();
    }
  }

  @Override
  public void close() throws IOException {
    synchronized (OPEN) {
      if (--users == 0) {
        OPEN.remove(entry);
        Contents last = copy;
        try (last) {
          store();
        }
      }
    }
  }
}
