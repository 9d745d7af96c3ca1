package dev.nestedvm.kernel.io;

import static dev.nestedvm.kernel.Errno.EBADF;
import static dev.nestedvm.kernel.Errno.EFBIG;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.ENOTTY;
import static dev.nestedvm.kernel.Errno.EOPNOTSUPP;
import static dev.nestedvm.kernel.Errno.EOVERFLOW;
import static dev.nestedvm.kernel.Errno.EXDEV;
import static dev.nestedvm.kernel.io.OpenFlags.O_APPEND;
import static dev.nestedvm.kernel.io.OpenFlags.O_NONBLOCK;
import static dev.nestedvm.kernel.io.OpenFlags.O_PATH;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** read(2), write(2) and the other calls on the contents of an open file. */
public final class IoCalls {
  private static final int COPY_CHUNK = 64 << 10;
  private static final int LARGEST_COPY = 1 << 20;
  private static final int SYNC_FILE_RANGE_WAIT_AFTER = 4;
  private static final int TCGETS = 0x540d;
  private static final int TCSETS = 0x540e;
  private static final int TCSETSW = 0x540f;
  private static final int TCSETSF = 0x5410;
  private static final int TIOCGWINSZ = 0x40087468;
  private static final int FIONREAD = 0x467f;
  private static final int FIOCLEX = 0x6601;
  private static final int FIONCLEX = 0x6602;
  private static final int FIONBIO = 0x667e;

  private IoCalls() {}

  public static int serve(Call call) throws IOException {
    OpenFile file = call.file(call.a0);
    Errno.require((file.flags & O_PATH) == 0, EBADF);
    boolean writing = call.name.startsWith("write") || call.name.startsWith("pwrite");
    switch (call.name) {
      case "read", "write":
        return new Transfer(call, file, writing, Transfer.STREAM).range(call.a1, call.a2);
      case "readv", "writev":
        return new Transfer(call, file, writing, Transfer.STREAM).vector(call.a1, call.a2);
      case "pread64", "pwrite64":
        return new Transfer(call, file, writing, size(call.longArg(4))).range(call.a1, call.a2);
      case "preadv", "pwritev":
        long position = size(Call.join(call.arg(4), call.a3));
        return new Transfer(call, file, writing, position).vector(call.a1, call.a2);
      case "lseek":
        long target = file.seek(call.a1, call.a2);
        return target > Integer.MAX_VALUE ? -EOVERFLOW : (int) target;
      case "_llseek":
        call.memory.putLong(call.a3, file.seek(Call.join(call.a1, call.a2), call.arg(4)));
        return 0;
      case "ftruncate", "ftruncate64":
        Errno.require(file.writable(), EINVAL);
        file.truncate(size(call.name.equals("ftruncate") ? call.a1 : call.longArg(2)));
        return 0;
      case "fallocate":
        return allocate(call, file, size(call.longArg(2)), size(call.longArg(4)));
      case "fsync", "fdatasync":
        file.sync(call.name.equals("fsync"));
        return 0;
      case "sync_file_range":
        if ((call.arg(6) & SYNC_FILE_RANGE_WAIT_AFTER) != 0) {
          file.sync(false);
        }
        return 0;
      case "copy_file_range":
        return copyRange(call, file, call.file(call.a2));
      case "fadvise64", "readahead":
        return 0;
      case "fstat64":
        file.stat().putStat64(call, call.a1);
        return 0;
      case "sendfile", "sendfile64":
        return send(call, file, call.file(call.a1), call.name.equals("sendfile64"));
      case "ioctl":
        return control(call, file);
      default:
        throw call.unserved();
    }
  }

  private static long size(long value) {
    Errno.require(value >= 0, EINVAL);
    return value;
  }

  /** Java cannot reserve blocks, so this writes zeroes past the end. */
  private static int allocate(Call call, OpenFile file, long start, long length)
      throws IOException {
    Errno.require(file.writable(), EBADF);
    Errno.require(length > 0, EINVAL);
    Errno.require(call.a1 == 0, EOPNOTSUPP);
    Errno.require(start + length > 0, EFBIG);
    byte[] zeroes = new byte[COPY_CHUNK];
    long at = Math.max(start, file.stat().size);
    while (at < start + length) {
      call.task.checkAlive();
      at += file.writeAt(at, zeroes, 0, (int) Math.min(COPY_CHUNK, start + length - at));
    }
    return 0;
  }

  private static int send(Call call, OpenFile target, OpenFile source, boolean wide)
      throws IOException {
    Errno.require(source.readable(), EBADF);
    Errno.require(source.stat().type() == Stat.REGULAR && (target.flags & O_APPEND) == 0, EINVAL);
    int offset = call.a2;
    long start =
        offset == 0 || wide ? offset(call, source, offset) : size(call.memory.getInt(offset));
    Transfer out = new Transfer(call, target, true, Transfer.STREAM);
    int wanted = call.a3 < 0 ? Integer.MAX_VALUE : call.a3;
    byte[] buffer = new byte[Math.min(wanted, COPY_CHUNK)];
    int done = 0;
    int count;
    int sent;
    do {
      call.task.checkAlive();
      count = source.readFully(start + done, buffer, 0, Math.min(buffer.length, wanted - done));
      sent = out.array(buffer, count);
      done += Math.max(sent, 0);
    } while (sent == count && count == COPY_CHUNK);
    if (offset == 0 || wide) {
      setOffset(call, source, offset, start + done);
    } else {
      call.memory.putInt(offset, (int) (start + done));
    }
    return done > 0 ? done : sent;
  }

  /** copy_file_range(2), which may copy less than was asked for. */
  private static int copyRange(Call call, OpenFile source, OpenFile target) throws IOException {
    Errno.require(source.readable() && target.writable() && (target.flags & O_APPEND) == 0, EBADF);
    Stat from = source.stat();
    Stat to = target.stat();
    Errno.require(
        call.arg(5) == 0 && from.type() == Stat.REGULAR && to.type() == Stat.REGULAR, EINVAL);
    long start = offset(call, source, call.a1);
    long destination = offset(call, target, call.a3);
    long length = Math.max(0, Math.min(Integer.toUnsignedLong(call.arg(4)), from.size - start));
    boolean sameFile = from.device == to.device && from.inode == to.inode;
    Errno.require(!sameFile || Math.abs(start - destination) >= length, EINVAL);
    // A file in /proc claims to be empty, and callers fall back on read(2) after this error.
    Errno.require(from.size > 0 || source.readAt(0, new byte[1], 0, 1) == 0, EXDEV);
    byte[] buffer = new byte[(int) Math.min(length, LARGEST_COPY)];
    int count = source.readFully(start, buffer, 0, buffer.length);
    int copied =
        count == 0 ? 0 : new Transfer(call, target, true, destination).array(buffer, count);
    if (copied > 0) {
      setOffset(call, source, call.a1, start + copied);
      setOffset(call, target, call.a3, destination + copied);
    }
    return copied;
  }

  /** The offset at an address, or if that is null the file's own. */
  private static long offset(Call call, OpenFile file, int address) throws IOException {
    return address == 0 ? file.seek(0, 1) : size(call.memory.getLong(address));
  }

  private static void setOffset(Call call, OpenFile file, int address, long offset)
      throws IOException {
    if (address == 0) {
      file.seek(offset, 0);
    } else {
      call.memory.putLong(address, offset);
    }
  }

  private static int control(Call call, OpenFile file) throws IOException {
    switch (call.a1) {
      case FIONREAD -> call.memory.putInt(call.a2, file.available());
      case FIOCLEX, FIONCLEX ->
          call.process.descriptors.setCloseOnExec(call.a0, call.a1 == FIOCLEX);
      case FIONBIO ->
          file.flags =
              file.flags & ~O_NONBLOCK | (call.memory.getInt(call.a2) != 0 ? O_NONBLOCK : 0);
      case TIOCGWINSZ -> {
        Errno.require(file.isTerminal(), ENOTTY);
        call.clear(call.a2, 8);
      }
      case TCGETS -> {
        Errno.require(file.isTerminal(), ENOTTY);
        call.memory.put(call.a2, cookedMode(call));
      }
      case TCSETS, TCSETSW, TCSETSF -> {
        Errno.require(file.isTerminal(), ENOTTY);
        // Java cannot change a terminal's mode, so only the one it has can be set.
        Errno.require(
            Arrays.equals(call.memory.getBytes(call.a2, 16), 0, 16, cookedMode(call), 0, 16),
            EINVAL);
      }
      default -> throw new Errno(ENOTTY);
    }
    return 0;
  }

  /** The struct termios of a terminal that edits lines and echoes. */
  private static byte[] cookedMode(Call call) {
    ByteBuffer mode = ByteBuffer.allocate(40);
    mode.order(call.memory.bigEndian() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    // ICRNL IXON; OPOST ONLCR; B38400 CS8 CREAD; ISIG ICANON ECHO ECHOE ECHOK IEXTEN.
    mode.putInt(0x500).putInt(0x5).putInt(0xbf).putInt(0x13b).put((byte) 0);
    return mode.put(new byte[] {3, 28, 127, 21, 1, 0, 0, 0, 17, 19, 26, 0, 18, 15, 23, 22, 4})
        .array();
  }
}
