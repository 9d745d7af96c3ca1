package dev.nestedvm;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Allocates guest memory for Java: with C's {@code malloc}, or by mapping where that is missing.
 */
final class Heap {
  private static final int MUNMAP = 4091;
  private static final int MMAP2 = 4210;
  private static final int READ_WRITE = 0x3;
  private static final int PRIVATE_ANONYMOUS = 0x802;

  /** A mapping starts with its length. */
  private static final int HEADER = 16;

  private final Instance instance;

  Heap(Instance instance) {
    this.instance = instance;
  }

  /** Returns the address of zeroed memory. */
  int allocate(long size) {
    try (Context context = instance.enter()) {
      int address = reserve(size);
      ByteBuffer memory = context.window(address, size);
      Arrays.fill(memory.array(), memory.position(), memory.limit(), (byte) 0);
      return address;
    }
  }

  /** Returns the address of memory with any content. */
  int reserve(long size) {
    int address = 0;
    Downcall call = instance.beginCall();
    try {
      if (size > Integer.MAX_VALUE - HEADER) {
        throw new GuestOutOfMemoryException(size);
      } else if (instance.binding.malloc != 0) {
        address =
            call.argumentInt(Math.max((int) size, 1)).run(instance.binding.malloc).resultInt();
      } else {
        int length = (int) size + HEADER;
        int mapping = call.syscall(MMAP2, 0, length, READ_WRITE, PRIVATE_ANONYMOUS, -1, 0);
        if (mapping > 0) {
          call.context.window(mapping, 4).putInt(length);
          address = mapping + HEADER;
        }
      }
    } finally {
      call.end();
    }
    if (address == 0) {
      throw new GuestOutOfMemoryException(size);
    }
    return address;
  }

  void free(int address) {
    Downcall call = instance.beginCall();
    try {
      if (instance.binding.free != 0) {
        call.argumentInt(address).run(instance.binding.free);
      } else {
        int mapping = address - HEADER;
        call.syscall(MUNMAP, mapping, call.context.window(mapping, 4).getInt(), 0, 0);
      }
    } finally {
      call.end();
    }
  }
}
