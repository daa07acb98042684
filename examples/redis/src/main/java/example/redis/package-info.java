/** A source and a target for Redis streams. Each stream entry holds a record's JSON in its field {@code value}. */
@NullMarked
package example.redis;

import org.jspecify.annotations.NullMarked;
