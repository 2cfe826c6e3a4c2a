#include "base/error.hpp"
#include "exchange/csv/dates.hpp"
#include "exchange/csv/decimals.hpp"
#include "support/catch.hpp"

namespace gpusweep::test {
namespace {

TEST_CASE("every spelling of a date is one instant") {
  for (const char* text :
       {"2024-02-13T14:30:00Z", "2024-02-13 14:30", "2024/2/13 14:30:00 UTC",
        "2024-02-13T16:30:00+02:00", "2024-02-13T09:00:00.000-0530", "13.02.2024 14:30",
        "13/02/2024 14:30", "2/13/2024 2:30 PM", "Feb 13, 2024, 2:30:00 pm", "13-Feb-2024 14:30",
        "Tue, 13 Feb 2024 14:30:00 GMT", "Tue Feb 13 14:30:00 2024", "1707834600",
        "1707834600000"}) {
    CAPTURE(text);
    CHECK(parse_date(text) == "2024-02-13T14:30:00Z");
  }
  CHECK(parse_date("20240213") == "2024-02-13T00:00:00Z");
  CHECK(parse_date("01/02/2024", date_order::mdy) == "2024-01-02T00:00:00Z");
}

TEST_CASE("an ambiguous or impossible date is refused") {
  CHECK_THROWS_WITH(parse_date("01/02/2024"), has_text("--dates"));
  for (const char* text : {"", "yesterday", "2023-02-29", "2024-02-13 25:00", "13/02/24", "45335",
                           "2024-02-13 14:30 CET"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_date(text), input_error);
  }
}

TEST_CASE("a number shows its decimal mark unless it could be thousands") {
  CHECK(mark_shown_by("1,5") == decimal_mark::comma);
  CHECK(mark_shown_by("0.123") == decimal_mark::point);
  CHECK(mark_shown_by("1.234.567") == decimal_mark::comma);
  CHECK_FALSE(mark_shown_by("1,234"));
  CHECK(plain_number("-1 234,5e2", decimal_mark::comma) == "-1234.5e2");
  CHECK_FALSE(plain_number("1,23,4", decimal_mark::point));
}

}  // namespace
}  // namespace gpusweep::test
