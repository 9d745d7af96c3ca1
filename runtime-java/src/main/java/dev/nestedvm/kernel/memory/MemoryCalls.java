package dev.nestedvm.kernel.memory;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.EEXIST;
import static dev.nestedvm.kernel.Errno.EFAULT;
import static dev.nestedvm.kernel.Errno.EINVAL;
import static dev.nestedvm.kernel.Errno.ENOMEM;
import static dev.nestedvm.kernel.Errno.EPERM;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.exec.Libraries;
import dev.nestedvm.kernel.io.OpenFile;
import java.io.IOException;

/** brk(2), mmap(2) and their relatives. */
public final class MemoryCalls {
  private static final int PAGE = AddressSpace.PAGE;
  private static final int PROT_WRITE = 2;
  private static final int PROT_EXEC = 4;
  private static final int MAP_SHARED = 1;
  private static final int MAP_PRIVATE = 2;
  private static final int MAP_SHARED_VALIDATE = 3;
  private static final int MAP_TYPE = 0xf;
  private static final int MAP_FIXED = 0x10;
  private static final int MAP_ANONYMOUS = 0x800;
  private static final int MAP_FIXED_NOREPLACE = 0x100000;
  private static final int ANY_FIXED = MAP_FIXED | MAP_FIXED_NOREPLACE;
  private static final int MREMAP_MAYMOVE = 1;
  private static final int MS_SYNC = 4;
  private static final int MADV_DONTNEED = 4;
  private static final int MADV_REMOVE = 9;
  private static final int MADV_DONTFORK = 10;
  private static final int MADV_WIPEONFORK = 18;

  private MemoryCalls() {}

  public static int serve(Call call) throws IOException {
    AddressSpace space = call.process.space;
    return switch (call.name) {
      case "brk" -> space.moveBreak(call.a0);
      case "mmap" -> map(call, space, Integer.toUnsignedLong(call.arg(5)));
      case "mmap2" -> map(call, space, Integer.toUnsignedLong(call.arg(5)) * PAGE);
      case "munmap" -> {
        Errno.require(call.a1 != 0, EINVAL);
        space.unmap(call.a0, end(call.a0, call.a1, EINVAL));
        yield 0;
      }
      case "mremap" -> remap(space, call.a0, call.a1, call.a2, call.a3);
      case "mprotect" -> protect(space, call.a0, mappedEnd(space, call), call.a2);
      case "madvise" -> advise(space, call.a0, mappedEnd(space, call), call.a2);
      case "msync" -> {
        space.shared().flush(call.a0, mappedEnd(space, call), (call.a2 & MS_SYNC) != 0);
        yield 0;
      }
      case "mincore" -> {
        call.memory.fill(call.a2, (mappedEnd(space, call) - call.a0) / PAGE, (byte) 1);
        yield 0;
      }
      case "cacheflush", "munlock", "munlockall" -> 0;
      case "mlock", "mlock2", "mlockall" -> -EPERM;
      default -> throw call.unserved();
    };
  }

  /** The end of the pages from {@code start}, failing with {@code error} if there are none such. */
  private static int end(int start, int length, int error) {
    Errno.require(start % PAGE == 0, EINVAL);
    long end = Integer.toUnsignedLong(start) + AddressSpace.pageUp(length);
    Errno.require(end <= AddressSpace.END, error);
    return (int) end;
  }

  private static int mappedEnd(AddressSpace space, Call call) {
    int end = end(call.a0, call.a1, ENOMEM);
    Errno.require(call.a1 == 0 || space.isMapped(call.a0, end), ENOMEM);
    return end;
  }

  private static int map(Call call, AddressSpace space, long offset) throws IOException {
    int flags = call.a3;
    int type = flags & MAP_TYPE;
    boolean shared = type == MAP_SHARED || type == MAP_SHARED_VALIDATE;
    boolean writable = (call.a2 & PROT_WRITE) != 0;
    Errno.require(call.a1 != 0 && offset % PAGE == 0 && (shared || type == MAP_PRIVATE), EINVAL);
    int size = end(0, call.a1, ENOMEM);
    OpenFile file = (flags & MAP_ANONYMOUS) != 0 ? null : call.file(call.arg(4));
    if (file != null) {
      Errno.require(file.readable() && (file.writable() || !(shared && writable)), EACCES);
      file = file.mappable();
    }
    Libraries libraries = call.process.executable.libraries;
    boolean steered = libraries != null && (flags & ANY_FIXED) == 0 && !shared;
    int home = steered ? libraries.place(call.process, file, size, call.a2 != 0) : 0;
    int start =
        home != 0 ? place(space, home, size, MAP_FIXED) : place(space, call.a0, size, flags);
    boolean filled = false;
    try {
      if (shared) {
        space.shared().map(call.task, start, size, file, offset, writable);
      } else if (file != null) {
        file.readFully(offset, space.memory.bytes(), space.memory.index(start, size), size);
      }
      filled = true;
    } finally {
      if (!filled) {
        space.unmap(start, start + size);
      }
    }
    if (shared || file != null) {
      space.fromFiles.add(start, start + size);
    }
    if (call.a2 == 0) {
      space.guards.add(start, start + size);
    }
    // Below the stack are the program and the libraries that were translated with it.
    boolean isNewCode = (call.a2 & PROT_EXEC) != 0 && !writable && start >= space.stackTop;
    if (isNewCode && file != null && !shared && call.task.instance.settings.loader != null) {
      call.task.instance.translations().noteMapped(call.task, file, offset, start, size);
    }
    return start;
  }

  private static int place(AddressSpace space, int start, int size, int flags) {
    if ((flags & ANY_FIXED) == 0) {
      return space.allocate(size);
    }
    int end = end(start, size, ENOMEM);
    Errno.require(start >= space.memory.base(), EPERM);
    Errno.require((flags & MAP_FIXED_NOREPLACE) == 0 || space.isFree(start, end), EEXIST);
    Errno.require(space.claim(start, end), ENOMEM);
    return start;
  }

  private static int remap(AddressSpace space, int start, int oldLength, int newLength, int flags)
      throws IOException {
    Errno.requireFlags(flags, MREMAP_MAYMOVE);
    Errno.require(oldLength != 0 && newLength != 0, EINVAL);
    int oldEnd = end(start, oldLength, EFAULT);
    int oldSize = oldEnd - start;
    int size = end(0, newLength, ENOMEM);
    Errno.require(space.isMapped(start, oldEnd), EFAULT);
    if (size <= oldSize) {
      if (size < oldSize) {
        space.unmap(start + size, oldEnd);
      }
      return start;
    }
    boolean fromFile = space.fromFiles.overlaps(start, oldEnd);
    // A private mapping has forgotten its file, so cannot be extended from it.
    Errno.require(!fromFile || space.shared().identify(start) != null, ENOMEM);
    int target = start;
    boolean fits = size <= AddressSpace.END - start && space.isFree(oldEnd, start + size);
    if (!fits || !space.claim(oldEnd, start + size)) {
      Errno.require(flags == MREMAP_MAYMOVE, ENOMEM);
      target = space.allocate(size);
      space.memory.move(target, start, oldSize);
    }
    if (fromFile) {
      space.shared().extend(start, oldSize, target, size);
      space.fromFiles.add(target, target + size);
    }
    if (target != start) {
      space.unmap(start, oldEnd);
    }
    return target;
  }

  private static int protect(AddressSpace space, int start, int end, int protection)
      throws IOException {
    if (start == end) {
      return 0;
    } else if ((protection & PROT_WRITE) != 0) {
      space.forgetCode(start, end);
      if (space.sharesMemory()) {
        space.shared().makeWritable(start, end);
      }
    }
    if (protection == 0) {
      space.guards.add(start, end);
    } else {
      space.guards.remove(start, end);
    }
    return 0;
  }

  private static int advise(AddressSpace space, int start, int end, int advice) {
    if (advice == MADV_DONTNEED) {
      for (int page = Math.max(start, space.stackBottom); page < end; page += PAGE) {
        if (!space.fromFiles.overlaps(page, page + PAGE)) {
          space.memory.fill(page, PAGE, (byte) 0);
        }
      }
    }
    // These three change what a program sees. The rest are hints.
    return advice == MADV_REMOVE || advice == MADV_DONTFORK || advice == MADV_WIPEONFORK
        ? -EINVAL
        : 0;
  }
}
