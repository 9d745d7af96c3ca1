package com.acme;

public class Main {
  public static void main(String[] args) {
    Lib.main(new String[] {"Maven"});
  }
}
