package dev.nestedvm.loader;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Implements a generated interface, which did not exist when the application was compiled. */
final class Imports implements InvocationHandler {
  private final Object target;
  private final Map<Method, Method> implementations = new HashMap<>();

  private Imports(Object target) {
    this.target = target;
  }

  static Object adapt(Object target, Class<?> generated) {
    Imports imports = new Imports(target);
    for (Method wanted : generated.getMethods()) {
      imports.implementations.put(wanted, find(target.getClass(), wanted));
    }
    return Proxy.newProxyInstance(generated.getClassLoader(), new Class<?>[] {generated}, imports);
  }

  /** Prefers the same types. A generated struct can only be taken as a supertype. */
  private static Method find(Class<?> type, Method wanted) {
    Method found = null;
    for (Method method : type.getMethods()) {
      if (fits(method, wanted)
          && (found == null
              || Arrays.equals(method.getParameterTypes(), wanted.getParameterTypes()))) {
        found = method;
      }
    }
    if (found == null) {
      throw new IllegalArgumentException(type.getName() + " has no public method for " + wanted);
    }
    found.setAccessible(true);
    return found;
  }

  private static boolean fits(Method method, Method wanted) {
    Class<?> result = method.getReturnType();
    boolean fits =
        method.getName().equals(wanted.getName())
            && method.getParameterCount() == wanted.getParameterCount()
            && (wanted.getReturnType() == void.class
                || result.isAssignableFrom(wanted.getReturnType()));
    for (int i = 0; fits && i < wanted.getParameterCount(); i++) {
      fits = method.getParameterTypes()[i].isAssignableFrom(wanted.getParameterTypes()[i]);
    }
    return fits;
  }

  @Override
  public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    try {
      return implementations.getOrDefault(method, method).invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }
}
