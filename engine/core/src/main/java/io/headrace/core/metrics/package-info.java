/** The counters and gauges that a server exposes to Prometheus. */
@NullMarked
package io.headrace.core.metrics;

import org.jspecify.annotations.NullMarked;
