package dev.nestedvm.machine;

import dev.nestedvm.GuestFault;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/**
 * Rewrites Java stack traces in the guest's terms, from the {@code .frames} resource.
 *
 * <p>The resource is UTF-8, with rows of five fields between tabs: the suffix of a generated class
 * (such as {@code _3}), a line number in that class, and the C function, file and line. The last
 * two are empty without {@code -g}. Several rows for one place are inlined calls, innermost first.
 * A backslash escapes a tab, a line ending or itself.
 *
 * <p>Generated methods whose names start with {@code $} are plumbing. A function that was split has
 * pieces {@code name$1}, {@code name$2} and so on, called by the method {@code name}.
 */
final class FrameTable {
  private static final String RUNTIME = GuestFault.class.getPackageName();
  private static final Pattern PIECE = Pattern.compile("\\$\\d+$");

  private final String entryClass;
  private final Supplier<InputStream> resource;

  /** The last three fields of the rows that traces have needed, by the first two. */
  private final Map<String, List<String>> rows = new HashMap<>();

  /** The supplier opens the resource, or gives null if there is none. */
  FrameTable(String entryClass, Supplier<InputStream> resource) {
    this.entryClass = entryClass;
    this.resource = resource;
  }

  /**
   * Puts C frames in place of generated methods and one frame in place of each run of the
   * interpreter, and hides the machine and the kernel. A fault's trace starts in the guest.
   *
   * @param interpretedAt where the interpreters were, innermost first, as far as is known
   */
  synchronized void rewrite(Throwable thrown, List<Integer> interpretedAt) {
    StackTraceElement[] trace = thrown.getStackTrace();
    readRowsFor(trace);
    List<StackTraceElement> frames = new ArrayList<>();
    Iterator<Integer> addresses = interpretedAt.iterator();
    boolean aboveGuest = thrown instanceof GuestFault;
    String splitFunction = null;
    for (StackTraceElement frame : trace) {
      String method = frame.getMethodName();
      if (aboveGuest && (Activation.isFrame(frame) || isGenerated(frame))) {
        aboveGuest = false;
        frames.clear();
      }
      if (Activation.isFrame(frame)) {
        String place = addresses.hasNext() ? String.format("0x%08x", addresses.next()) : "?";
        frames.add(new StackTraceElement(entryClass, place, "interpreted", -1));
      } else if (!isGenerated(frame)) {
        if (!isRuntime(frame)) {
          frames.add(frame);
        }
      } else if (!method.startsWith("$") && !frame.getClassName().endsWith("_Code")) {
        String function = PIECE.matcher(method).replaceFirst("");
        // Below a piece come the rest of its function: maybe other pieces, then the root.
        if (!function.equals(splitFunction)) {
          addSourceFrames(frame, function, frames);
        }
        splitFunction = function.equals(method) ? null : function;
      }
    }
    thrown.setStackTrace(frames.toArray(new StackTraceElement[0]));
  }

  /** The resource can run to megabytes, so it is scanned for new places rather than kept. */
  private void readRowsFor(StackTraceElement[] trace) {
    Map<String, List<String>> wanted = new HashMap<>();
    for (StackTraceElement frame : trace) {
      if (isGenerated(frame) && !rows.containsKey(key(frame))) {
        wanted.put(key(frame), new ArrayList<>());
      }
    }
    InputStream input = wanted.isEmpty() ? null : resource.get();
    if (input == null) {
      return;
    }
    try (var lines = new BufferedReader(new InputStreamReader(input, StandardCharsets.UTF_8))) {
      for (String row = lines.readLine(); row != null; row = lines.readLine()) {
        int keyEnd = row.indexOf('\t', row.indexOf('\t') + 1);
        List<String> places = keyEnd < 0 ? null : wanted.get(row.substring(0, keyEnd));
        if (places != null) {
          places.add(row.substring(keyEnd + 1));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read the frames of " + entryClass, e);
    }
    rows.putAll(wanted);
  }

  private String key(StackTraceElement frame) {
    return frame.getClassName().substring(entryClass.length()) + "\t" + frame.getLineNumber();
  }

  private static boolean isRuntime(StackTraceElement frame) {
    String name = frame.getClassName();
    return name.startsWith(RUNTIME + ".machine.") || name.startsWith(RUNTIME + ".kernel.");
  }

  private boolean isGenerated(StackTraceElement frame) {
    return frame.getClassName().startsWith(entryClass + "_");
  }

  private void addSourceFrames(
      StackTraceElement frame, String function, List<StackTraceElement> frames) {
    List<String> places = rows.getOrDefault(key(frame), List.of());
    if (places.isEmpty()) {
      frames.add(new StackTraceElement(entryClass, function, null, -1));
      return;
    }
    for (String place : places) {
      String[] fields = Arrays.copyOf(place.split("\t"), 3);
      String file = fields[1] == null || fields[1].isEmpty() ? null : fields[1].translateEscapes();
      int line = fields[2] == null ? -1 : Integer.parseInt(fields[2]);
      frames.add(new StackTraceElement(entryClass, fields[0].translateEscapes(), file, line));
    }
  }
}
