package dev.nestedvm.kernel.io;

/** The events of poll(2) and epoll(7). */
public final class PollEvents {
  public static final int POLLIN = 0x1;
  public static final int POLLPRI = 0x2;
  public static final int POLLOUT = 0x4;
  public static final int POLLERR = 0x8;
  public static final int POLLHUP = 0x10;
  public static final int POLLNVAL = 0x20;
  public static final int POLLRDNORM = 0x40;
  public static final int POLLRDHUP = 0x2000;

  private PollEvents() {}
}
