// Packages: libhowardhinnant-date-dev
#include <date/date.h>
#include <date/iso_week.h>

#include "../driver.h"

enum { kCount = 3000 };
static date::sys_days days[kCount];
static date::year_month_day dates[kCount];
static unsigned weeks[kCount];

TASK to_civil() {
  for (int i = 0, n = opaque(kCount); i < n; i++) dates[i] = days[i];
  keep(static_cast<unsigned>(dates[99].day()));
}

TASK from_civil() {
  for (int i = 0, n = opaque(kCount); i < n; i++) days[i] = dates[i];
  keep(days[99].time_since_epoch().count());
}

TASK to_weeks() {
  for (int i = 0, n = opaque(kCount); i < n; i++)
    weeks[i] = static_cast<unsigned>(iso_week::year_weeknum_weekday(days[i]).weeknum());
  keep(weeks[99]);
}

TASK count_valid() {
  int valid = 0;
  for (int i = 0, n = opaque(kCount); i < n; i++) valid += (dates[i] + date::months(1)).ok();
  keep(valid);
}

static void work() {
  for (auto& day : days) day += date::days(next_random() % 30000);
  REPEAT(600, to_civil);
  REPEAT(1100, from_civil);
  REPEAT(140, to_weeks);
  REPEAT(1800, count_valid);
}
