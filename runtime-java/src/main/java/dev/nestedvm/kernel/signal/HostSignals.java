package dev.nestedvm.kernel.signal;

import static dev.nestedvm.kernel.signal.Signal.SIGALRM;
import static dev.nestedvm.kernel.signal.Signal.SIGHUP;
import static dev.nestedvm.kernel.signal.Signal.SIGINT;
import static dev.nestedvm.kernel.signal.Signal.SIGTERM;
import static dev.nestedvm.kernel.signal.Signal.SIGUSR1;
import static dev.nestedvm.kernel.signal.Signal.SIGWINCH;

import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Instance;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Passes the JVM's signals on to a launched program. Until the program asks for one, the JVM's own
 * response, which is to exit with 128 plus its number, stands for the default action.
 */
public final class HostSignals implements InvocationHandler {
  private static final Map<Integer, String> NAMES =
      Map.of(
          SIGHUP, "HUP", SIGINT, "INT", SIGALRM, "ALRM", SIGTERM, "TERM", SIGUSR1, "USR1", SIGWINCH,
          "WINCH");

  private final Instance instance;

  /** Guest signal numbers, by the JVM's object for each. */
  private final Map<Object, Integer> forwarded = new ConcurrentHashMap<>();

  private final BitSet tried = new BitSet();
  private Object handler;

  public HostSignals(Instance instance) {
    this.instance = instance;
  }

  /** Takes a signal over from the JVM, if it is one that can be had. */
  public void forward(int signal) {
    if (tried.get(signal) || !NAMES.containsKey(signal)) {
      return;
    }
    tried.set(signal);
    try {
      Class<?> signalType = Class.forName("sun.misc.Signal");
      Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
      if (handler == null) {
        handler =
            Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {handlerType}, this);
      }
      Object hostSignal = signalType.getConstructor(String.class).newInstance(NAMES.get(signal));
      forwarded.put(hostSignal, signal);
      signalType.getMethod("handle", signalType, handlerType).invoke(null, hostSignal, handler);
    } catch (ReflectiveOperationException e) {
      // This JVM or system has no such signal to give, so its own response stands.
    }
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments)
      throws ReflectiveOperationException {
    if (method.getDeclaringClass() == Object.class) {
      return method.invoke(this, arguments);
    }
    int signal = forwarded.get(arguments[0]);
    // A terminal signals its whole foreground group; kill(1) means one process.
    boolean fromTerminal = signal == SIGINT || signal == SIGHUP || signal == SIGWINCH;
    instance.lock();
    try {
      GuestProcess first = instance.first;
      for (GuestProcess process : new ArrayList<>(instance.processes)) {
        if (first.ended || process == first || (fromTerminal && process.group == first.group)) {
          process.signals().send(new SignalInfo(signal, SignalInfo.KERNEL));
        }
      }
    } finally {
      instance.unlock();
    }
    return null;
  }
}
