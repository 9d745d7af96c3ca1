import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Runs each public method of the named classes, on a new instance, and holds the assertions. */
public class Checks {
  public static void main(String[] classes) throws Exception {
    Thread main = Thread.currentThread();
    CompletableFuture.delayedExecutor(5, TimeUnit.MINUTES).execute(() -> giveUp(main));
    int failures = 0;
    for (String name : classes) {
      Method[] methods = Class.forName(name).getDeclaredMethods();
      Arrays.sort(methods, Comparator.comparing(Method::getName));
      for (Method method : methods) {
        if (Modifier.isPublic(method.getModifiers())) {
          failures += passes(method) ? 0 : 1;
        }
      }
    }
    System.exit(failures == 0 ? 0 : 1);
  }

  private static void giveUp(Thread stuck) {
    System.err.println("FAILED: stuck at " + Arrays.toString(stuck.getStackTrace()));
    System.exit(1);
  }

  private static boolean passes(Method method) throws Exception {
    Checks checks = (Checks) method.getDeclaringClass().getDeclaredConstructor().newInstance();
    try {
      method.invoke(checks);
      System.out.println("ok " + method.getName());
      return true;
    } catch (InvocationTargetException e) {
      System.err.println("FAILED " + method.getName());
      e.getCause().printStackTrace();
      return false;
    } finally {
      checks.finish();
    }
  }

  void finish() {}

  static void same(Object expected, Object actual) {
    if (!Objects.deepEquals(expected, actual)) {
      throw new AssertionError(
          "expected, got: " + Arrays.deepToString(new Object[] {expected, actual}));
    }
  }

  static void check(boolean truth) {
    same(true, truth);
  }

  static <T extends Throwable> T fails(Class<T> type, Runnable action) {
    try {
      action.run();
    } catch (Throwable thrown) {
      if (type.isInstance(thrown)) {
        return type.cast(thrown);
      }
      throw new AssertionError("expected " + type.getName(), thrown);
    }
    throw new AssertionError("expected " + type.getName());
  }
}
