package dev.nestedvm.machine;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;

/**
 * Tells compiled code where guest memory is: in {@link Cpu#mem} while the target of {@link #STATE}
 * is {@link #LOOSE}, and otherwise also in {@link Pinned#BYTES}. The target is never called. It is
 * the one value that HotSpot treats as a constant and yet lets change, by compiling again.
 */
public final class Pin {
  /** The usual state. */
  public static final MethodHandle LOOSE = marker();

  /** Holds the state. */
  public static final MutableCallSite STATE = new MutableCallSite(LOOSE);

  /** The array for {@link Pinned} to take. */
  static byte[] chosen;

  private Pin() {}

  /** The kind of handle that is quickest to make. */
  private static MethodHandle marker() {
    try {
      return MethodHandles.lookup()
          .findStatic(Pin.class, "loosen", MethodType.methodType(void.class));
    } catch (ReflectiveOperationException e) {
      throw new AssertionError(e);
    }
  }

  /** Works once in a JVM. */
  static void fasten(byte[] array) {
    chosen = array;
    if (Pinned.BYTES == array) {
      set(marker());
    }
  }

  static void loosen() {
    set(LOOSE);
  }

  private static void set(MethodHandle state) {
    STATE.setTarget(state);
    MutableCallSite.syncAll(new MutableCallSite[] {STATE});
  }
}
