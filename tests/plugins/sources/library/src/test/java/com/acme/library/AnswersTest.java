package com.acme.library;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import com.acme.generated.First;
import nestedvm.third.Third;
import org.junit.Test;

public class AnswersTest {
  @Test
  public void mainAndTestSourcesAreCallable() {
    try (First first = new First();
        Third third = new Third()) {
      assertEquals(1, first.answer());
      assertEquals(3, third.answer());
    }
  }

  @Test
  public void exportsChooseTheMethods() throws NoSuchMethodException {
    assertEquals(int.class, Third.class.getMethod("unwanted").getReturnType());
    assertThrows(NoSuchMethodException.class, () -> First.class.getMethod("unwanted"));
  }
}
