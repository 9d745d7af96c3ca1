package dev.nestedvm.kernel.fs;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.SeekableByteChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.util.Set;

/** A file of any file system: Windows, or one in memory. */
final class ChannelContents implements Contents {
  private final SeekableByteChannel channel;
  private final boolean lockable;

  ChannelContents(Path path, Set<OpenOption> options, FileAttribute<?>... attributes)
      throws IOException {
    lockable = path.getFileSystem() == FileSystems.getDefault();
    channel = Files.newByteChannel(path, options, attributes);
  }

  @Override
  public synchronized int read(ByteBuffer target, long position) throws IOException {
    return position >= channel.size() ? 0 : channel.position(position).read(target);
  }

  @Override
  public synchronized int write(ByteBuffer source, long position) throws IOException {
    return channel.position(position).write(source);
  }

  @Override
  public long size() throws IOException {
    return channel.size();
  }

  @Override
  public synchronized void shrink(long size) throws IOException {
    channel.truncate(size);
  }

  @Override
  public void force(boolean metadata) throws IOException {
    if (channel instanceof FileChannel file) {
      file.force(metadata);
    }
  }

  @Override
  public boolean lockable() {
    return lockable;
  }

  @Override
  public FileLock tryLock(long position, long size, boolean shared) throws IOException {
    return ((FileChannel) channel).tryLock(position, size, shared);
  }

  @Override
  public void close() throws IOException {
    channel.close();
  }
}
