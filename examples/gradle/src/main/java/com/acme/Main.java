package com.acme;

import nestedvm.lib.Lib;

public class Main {
  public static void main(String[] args) {
    Lib.main(new String[] {"Gradle"});
  }
}
