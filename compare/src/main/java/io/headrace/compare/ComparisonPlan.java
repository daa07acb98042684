package io.headrace.compare;

import java.time.Duration;

/** How much is run. A round ends after {@code duration} or {@code maxBytes} of records. */
record ComparisonPlan(int warmUps, int rounds, Duration duration, long maxBytes) {}
