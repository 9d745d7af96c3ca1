/** The baseline for start-up time. */
final class Hello {
  private Hello() {}

  public static void main(String[] args) {
    System.out.println("1");
  }
}
