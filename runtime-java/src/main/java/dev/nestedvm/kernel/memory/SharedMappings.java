package dev.nestedvm.kernel.memory;

import static dev.nestedvm.kernel.Errno.EACCES;
import static dev.nestedvm.kernel.Errno.ENODEV;
import static dev.nestedvm.kernel.Errno.ENOMEM;
import static dev.nestedvm.kernel.signal.Signal.SIGHUP;
import static dev.nestedvm.kernel.signal.Signal.SIGINT;
import static dev.nestedvm.kernel.signal.Signal.SIGTERM;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.HostErrors;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.fs.FileLocks;
import dev.nestedvm.kernel.fs.RegularFile;
import dev.nestedvm.kernel.fs.WriteAheadLogs;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.machine.Memory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The MAP_SHARED mappings of one address space. */
final class SharedMappings {
  private final Memory memory;
  private final List<Mapping> mappings = new ArrayList<>();

  SharedMappings(Memory memory) {
    this.memory = memory;
  }

  boolean isEmpty() {
    return mappings.isEmpty();
  }

  /** Maps a file, or if that is null fresh memory that children will share. */
  void map(Task task, int start, int size, OpenFile file, long offset, boolean writable)
      throws IOException {
    if (file == null) {
      RegularFile fresh = RegularFile.inMemory(task.instance);
      fresh.retain();
      try {
        Errno.require(size <= task.instance.memory.available(), ENOMEM);
        fresh.truncate(size);
        add(new Mapping(task.instance, memory, fresh, start, size, 0), writable);
      } finally {
        fresh.release();
      }
    } else if (file instanceof RegularFile regular) {
      add(new Mapping(task.instance, memory, regular, start, size, offset), writable);
      if (writable) {
        WriteAheadLogs.noteMapped(task, regular);
        // The JVM's own way of dying would leave the stores unwritten.
        task.instance.catchHostSignal(SIGHUP);
        task.instance.catchHostSignal(SIGINT);
        task.instance.catchHostSignal(SIGTERM);
      }
    } else {
      Errno.require(!writable, ENODEV);
      file.readFully(offset, memory.bytes(), memory.index(start, size), size);
    }
  }

  private void add(Mapping mapping, boolean writable) throws IOException {
    SharedFile.add(mapping, writable);
    mappings.add(mapping);
  }

  /** Maps, at {@code start}, what {@code model} has from its address {@code from} on. */
  private void addLike(Mapping model, int from, int start, int size) {
    long offset = model.offset + from - model.start;
    try {
      add(new Mapping(model.instance, memory, model.file, start, size, offset), model.twin != null);
    } catch (IOException e) {
      throw new Errno(HostErrors.errno(e));
    }
  }

  void inherit(SharedMappings parent) {
    for (Mapping mapping : parent.mappings) {
      addLike(mapping, mapping.start, mapping.start, mapping.size);
    }
  }

  private List<Mapping> overlapping(int start, int end) {
    List<Mapping> found = new ArrayList<>();
    for (Mapping mapping : mappings) {
      if (mapping.start < end && start < mapping.end()) {
        found.add(mapping);
      }
    }
    return found;
  }

  void unmap(int start, int end) {
    for (Mapping mapping : overlapping(start, end)) {
      if (mapping.start < start) {
        addLike(mapping, mapping.start, mapping.start, start - mapping.start);
      }
      if (mapping.end() > end) {
        addLike(mapping, end, end, mapping.end() - end);
      }
      mappings.remove(mapping);
      mapping.shared.remove(mapping);
    }
  }

  /** Maps more of the file that is at {@code start}, for mremap(2). */
  void extend(int start, int oldSize, int target, int size) {
    int kept = target == start ? oldSize : 0;
    addLike(overlapping(start, start + 1).get(0), start + kept, target + kept, size - kept);
  }

  void makeWritable(int start, int end) throws IOException {
    for (Mapping mapping : overlapping(start, end)) {
      if (mapping.twin == null) {
        Errno.require(mapping.file.writable(), EACCES);
        FileLocks.excludeOthers(mapping.file, mapping, true);
        mapping.shared.makeWritable(mapping);
      }
    }
  }

  void flush(int start, int end, boolean durably) throws IOException {
    for (Mapping mapping : overlapping(start, end)) {
      mapping.shared.flush(mapping);
      if (durably) {
        mapping.file.sync(false);
      }
    }
  }

  void publish() {
    for (Mapping mapping : mappings) {
      mapping.shared.publishAll(0, Long.MAX_VALUE);
    }
  }

  void exchange(boolean handingOver) {
    for (Mapping mapping : mappings) {
      mapping.shared.exchange(mapping, handingOver);
    }
  }

  void refresh() {
    for (Mapping mapping : mappings) {
      mapping.shared.refresh(mapping);
    }
  }

  /** The file and offset behind an address, or null if it is private. */
  Object identify(int address) {
    for (Mapping mapping : mappings) {
      if (address >= mapping.start && address < mapping.end()) {
        return List.of(mapping.file.key, mapping.offset + address - mapping.start);
      }
    }
    return null;
  }
}
