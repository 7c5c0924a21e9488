package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MoneyTest {
  @Test
  void addsThePercentage() {
    assertEquals(1200, Money.withTax(1000, 20));
  }

  @ParameterizedTest
  @CsvSource({"99, 104", "9, 9"})
  void roundsToTheNearestCent(int cents, int expected) {
    assertEquals(expected, Money.withTax(cents, 5));
  }
}
