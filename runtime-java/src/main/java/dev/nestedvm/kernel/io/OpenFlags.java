package dev.nestedvm.kernel.io;

/** The flags of open(2) on MIPS. */
public final class OpenFlags {
  public static final int O_RDONLY = 0;
  public static final int O_WRONLY = 1;
  public static final int O_RDWR = 2;
  public static final int O_ACCMODE = 3;
  public static final int O_APPEND = 0x8;
  public static final int O_DSYNC = 0x10;
  public static final int O_NONBLOCK = 0x80;
  public static final int O_CREAT = 0x100;
  public static final int O_TRUNC = 0x200;
  public static final int O_EXCL = 0x400;
  public static final int O_NOCTTY = 0x800;
  public static final int O_LARGEFILE = 0x2000;

  /** O_SYNC is this and O_DSYNC. */
  public static final int O_SYNC_METADATA = 0x4000;

  public static final int O_DIRECTORY = 0x10000;
  public static final int O_NOFOLLOW = 0x20000;
  public static final int O_CLOEXEC = 0x80000;
  public static final int O_PATH = 0x200000;
  public static final int O_TMPFILE = 0x400000;

  private OpenFlags() {}
}
