/** Off-heap memory for request bodies and flows, and the budgets that bound it. */
@NullMarked
package io.headrace.core.memory;

import org.jspecify.annotations.NullMarked;
