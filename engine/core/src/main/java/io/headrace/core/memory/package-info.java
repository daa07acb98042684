/** Off-heap memory for request bodies in flight, under one byte budget. */
@NullMarked
package io.headrace.core.memory;

import org.jspecify.annotations.NullMarked;
