package com.acme.app;

import com.acme.generated.First;
import com.acme.library.Answers;

public final class App {
  private App() {}

  public static void main(String[] args) {
    try (First first = new First()) {
      System.out.println(Answers.both() + ", " + first.answer() + " from " + First.class.getName());
    }
    System.out.println("in module " + First.class.getModule().getName());
  }
}
