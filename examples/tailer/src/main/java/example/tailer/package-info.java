/** Follows a Headrace journal with Chronicle Queue and zstd alone. It only reads, so it is safe beside a running server. */
@NullMarked
package example.tailer;

import org.jspecify.annotations.NullMarked;
