/** Reads streams for consumers, on threads of its own, and waits for records where there are none yet. */
@NullMarked
package io.headrace.broker.fetch;

import org.jspecify.annotations.NullMarked;
