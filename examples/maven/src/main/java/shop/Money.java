package shop;

final class Money {
  static int withTax(int cents, int percent) {
    return (cents * (100 + percent) + 50) / 100;
  }
}
