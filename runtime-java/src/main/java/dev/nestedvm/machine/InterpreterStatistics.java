package dev.nestedvm.machine;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** How much a program, with its threads and children, has run in the interpreter, and where. */
public final class InterpreterStatistics {
  private static final int REGION_BYTES = 256;
  private static final int REGIONS_SHOWN = 5;

  private final Map<Integer, Long> instructionsByRegion = new HashMap<>();
  private long instructions;

  InterpreterStatistics() {}

  /** Adds a batch of instructions, all of which are put down to one sampled address. */
  synchronized void record(int pc, int count) {
    instructions += count;
    Integer region = pc & -REGION_BYTES;
    instructionsByRegion.put(region, instructionsByRegion.getOrDefault(region, 0L) + count);
  }

  /** Returns the number of instructions interpreted. Running threads report in batches. */
  public synchronized long instructions() {
    return instructions;
  }

  /** Returns a report of a few lines: the total, then the busiest addresses. */
  @Override
  public synchronized String toString() {
    StringBuilder report = new StringBuilder("interpreted instructions: " + instructions);
    instructionsByRegion.entrySet().stream()
        .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
        .limit(REGIONS_SHOWN)
        .forEach(
            region ->
                report.append(
                    String.format(
                        Locale.ROOT,
                        "%n  %3.0f%% near 0x%08x",
                        100.0 * region.getValue() / instructions,
                        region.getKey())));
    return report.toString();
  }
}
