package dev.nestedvm.kernel.io;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.machine.Memory;

/** A file's metadata, and its layouts in guest memory. Times are nanoseconds since 1970. */
public final class Stat {
  public static final int TYPE = 0170000;
  public static final int FIFO = 0010000;
  public static final int CHARACTER_DEVICE = 0020000;
  public static final int DIRECTORY = 0040000;
  public static final int BLOCK_DEVICE = 0060000;
  public static final int REGULAR = 0100000;
  public static final int LINK = 0120000;
  public static final int SOCKET = 0140000;

  /** The device of all that exists only inside the JVM. */
  private static final long VIRTUAL_DEVICE = 0xfff0fffeL;

  private static final long SECOND = 1_000_000_000;
  private static final int BLOCK_SIZE = 4096;
  private static final int STATX_BASIC_STATS = 0x7ff;

  public long device = VIRTUAL_DEVICE;
  public long inode;
  public int mode;
  public int links = 1;
  public int user;
  public int group;
  public long specialDevice;
  public long size;
  public long accessed;
  public long modified;
  public long changed;

  public Stat(int mode, long inode) {
    this.mode = mode;
    this.inode = inode;
  }

  /** An inode number for something that has none but its name. Never zero. */
  public static long inodeOf(String name) {
    long hash = 0;
    for (int i = 0; i < name.length(); i++) {
      hash = (hash ^ name.charAt(i)) * 0x100000001b3L + 1;
    }
    return (hash ^ hash >>> 32) & Integer.MAX_VALUE | 1L << 31;
  }

  public int type() {
    return mode & TYPE;
  }

  private long blocks() {
    return (size + BLOCK_SIZE - 1) / BLOCK_SIZE * (BLOCK_SIZE / 512);
  }

  /** Stores a struct stat64. */
  public void putStat64(Call call, int address) {
    call.clear(address, 104);
    call.memory.putInt(address, (int) device);
    call.memory.putLong(address + 16, inode);
    call.putInts(address + 24, mode, links, user, group, (int) specialDevice);
    call.memory.putLong(address + 56, size);
    long[] times = {accessed, modified, changed};
    for (int i = 0; i < times.length; i++) {
      call.putInts(address + 64 + 8 * i, (int) Math.floorDiv(times[i], SECOND), nanos(times[i]));
    }
    call.memory.putInt(address + 88, BLOCK_SIZE);
    call.memory.putLong(address + 96, blocks());
  }

  /** Stores a struct statx. */
  public void putStatx(Call call, int address) {
    Memory memory = call.memory;
    call.clear(address, 256);
    call.putInts(address, STATX_BASIC_STATS, BLOCK_SIZE, 0, 0, links, user, group);
    memory.putShort(address + 28, (short) mode);
    memory.putLong(address + 32, inode);
    memory.putLong(address + 40, size);
    memory.putLong(address + 48, blocks());
    putTimestamp(memory, address + 64, accessed);
    putTimestamp(memory, address + 96, changed);
    putTimestamp(memory, address + 112, modified);
    call.putInts(
        address + 128, major(specialDevice), minor(specialDevice), major(device), minor(device));
  }

  private static void putTimestamp(Memory memory, int address, long time) {
    memory.putLong(address, Math.floorDiv(time, SECOND));
    memory.putInt(address + 8, nanos(time));
  }

  private static int nanos(long time) {
    return (int) Math.floorMod(time, SECOND);
  }

  private static int major(long device) {
    return (int) (device >> 8 & 0xfff | device >> 32 & ~0xfff);
  }

  private static int minor(long device) {
    return (int) (device & 0xff | device >> 12 & 0xffffff00L);
  }
}
